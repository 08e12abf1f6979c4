package tasklist

import (
	"regexp"
	"slices"
	"strings"
)

const specKitID = `T\d+(?:\.\d+)*[A-Za-z]?\d*`

var (
	specKitLabel = regexp.MustCompile(`^\[?(` + specKitID + `)\]?[:.]?((?:\s*\[[\w ,+-]+\])*)[:.]?\s+(?:[-–—]\s+)?(.+)`)
	phaseHeading = regexp.MustCompile(`(?i)^\PL*phase\b`)
	dependsOn    = regexp.MustCompile(`(?i)\([^()]*?\bdepends on:?([^()]*)\)`)
	idOrRange    = regexp.MustCompile(`\b(` + specKitID + `)(?:\s*(?:[-–—]|\.\.|to|through)\s*(` + specKitID + `))?\b`)
)

// specKit reads a list whose tasks are labelled T001 and so on. Its other boxes are notes for the list's author.
func (o outline) specKit() (draft, bool) {
	d := draft{format: SpecKit}
	for _, b := range o.boxes {
		e := o.entry(b)
		m := specKitLabel.FindStringSubmatch(e.Title)
		if m == nil {
			continue
		}
		e.ID = m[1]
		e.Title = m[3]
		if strings.Contains(m[2], "[P]") {
			e.batch = phaseOf(b)
		}
		e.left = b.state == '-'
		d.entries = append(d.entries, e)
	}
	if 2*len(d.entries) < len(o.boxes) || len(d.entries) == 0 || len(d.entries) > 2*MaxTasks {
		return d, len(d.entries) > 2*MaxTasks
	}
	for i := range d.entries {
		e := &d.entries[i]
		for _, m := range dependsOn.FindAllStringSubmatch(e.Title, -1) {
			ids := d.idsIn(m[1])
			e.After = append(e.After, ids...)
			if len(ids) > 0 && strings.HasPrefix(strings.ToLower(m[0]), "(depends") {
				e.Title = plain(strings.Replace(e.Title, m[0], "", 1))
			}
		}
	}
	return d, true
}

// phaseOf returns a number that only the boxes of one phase share.
func phaseOf(b *box) int {
	if phase := b.section.enclosing(phaseHeading); phase != nil {
		return phase.from + 1
	}
	if b.section != nil {
		return b.section.from + 1
	}
	return -1
}

// idsIn returns the labels that a text names, such as "T002, T005-T008".
func (d draft) idsIn(text string) []string {
	var ids []string
	for _, m := range idOrRange.FindAllStringSubmatch(text, MaxTasks) {
		ids = append(ids, m[1])
		if m[2] == "" {
			continue
		}
		ids = append(ids, m[2])
		first := slices.IndexFunc(d.entries, func(e entry) bool { return e.ID == m[1] })
		last := slices.IndexFunc(d.entries, func(e entry) bool { return e.ID == m[2] })
		for i := first + 1; first >= 0 && i < last; i++ {
			ids = append(ids, d.entries[i].ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
