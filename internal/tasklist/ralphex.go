package tasklist

import (
	"cmp"
	"regexp"
	"slices"
)

var taskHeading = regexp.MustCompile(`^\PL*(?:Task|Iteration)\s+(\d[\w.]*?|[A-Z]\d*)\s*:\s*(.*)`)

// ralphex reads a plan whose tasks are sections. One is done when all its boxes are ticked.
func (o outline) ralphex() (draft, bool) {
	boxes := map[*section][]*box{}
	for _, b := range flatten(o.boxes) {
		if s := b.section.enclosing(taskHeading); s != nil && s.node.Level > 1 {
			boxes[s] = append(boxes[s], b)
		}
	}
	d := draft{format: Ralphex}
	if len(boxes) == 0 {
		return d, false
	}
	for _, s := range o.sections {
		m := taskHeading.FindStringSubmatch(s.title)
		if m == nil || s.node.Level == 1 {
			continue
		}
		t := Task{
			ID: m[1], Title: cmp.Or(m[2], s.title), Text: withoutTicks(o.excerpt(s.from, s.to)), Criteria: labels(boxes[s]), Line: o.line(s.from),
			Done:  !slices.ContainsFunc(boxes[s], func(b *box) bool { return !b.ticked() }),
			marks: marksOf(boxes[s]...),
		}
		// A section without a box could never be shown as done.
		d.entries = append(d.entries, entry{Task: t, left: len(boxes[s]) == 0})
	}
	for _, b := range o.boxes {
		if boxes[b.section.enclosing(taskHeading)] == nil {
			d.entries = append(d.entries, entry{Task: o.entry(b).Task, left: true})
		}
	}
	return d, true
}
