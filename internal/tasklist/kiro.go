package tasklist

import (
	"regexp"
	"strings"
)

var kiroLabel = regexp.MustCompile(`^(\d+(?:\.\d+)*[a-z]?)(\.?)(\*?)\s+(.+)`)

// A kiroItem is a numbered box. One with numbered items under it only groups them.
type kiroItem struct {
	entry
	isGroup bool
}

// kiro reads a list numbered 1., 2., 2.1 and so on. The numbers give the nesting, since the indentation often does not.
func (o outline) kiro() (draft, bool) {
	var items []*kiroItem
	byNumber := map[string]*kiroItem{}
	numbered := 0
	var read func(boxes []*box, nested bool)
	read = func(boxes []*box, nested bool) {
		for _, b := range boxes {
			item := &kiroItem{entry: o.entry(b)}
			item.left = b.starred
			m := kiroLabel.FindStringSubmatch(item.Title)
			// "3 retries at most" starts with a number, but not with a label.
			if m == nil || !strings.Contains(m[1]+m[2], ".") {
				if !nested {
					items = append(items, item)
				}
				continue
			}
			if !nested {
				numbered++
			}
			item.ID = m[1]
			item.Title = m[4]
			item.left = item.left || m[3] != ""
			if parent := byNumber[item.ID[:max(strings.LastIndex(item.ID, "."), 0)]]; parent != nil {
				parent.adopt(item)
			}
			byNumber[item.ID] = item
			items = append(items, item)
			if len(b.nested) > 0 && strings.HasPrefix(plain(b.nested[0].label), item.ID+".") {
				item.marks = marksOf(b)
				read(b.nested, true)
			}
		}
	}
	read(o.boxes, false)
	d := draft{format: Kiro}
	for _, item := range items {
		if !item.isGroup {
			d.entries = append(d.entries, item.entry)
		}
	}
	return d, numbered > 0 && 2*numbered >= len(o.boxes)
}

// adopt puts an item under a parent. A parent whose items are all optional remains a task, since it holds the work.
func (parent *kiroItem) adopt(item *kiroItem) {
	item.Section = parent.Title
	item.left = item.left || parent.left
	item.marks.group = &parent.marks
	parent.isGroup = parent.isGroup || !item.left || parent.left
}
