package tasklist

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/text"
)

const specKitID = `T\d+(?:\.\d+)*[A-Za-z]?\d*`

var (
	specKitLabel = regexp.MustCompile(`^\[?(` + specKitID + `)\]?[:.]?((?:\s*\[[\w ,+-]+\])*)[:.]?\s+(?:[-–—]\s+)?(.+)`)
	phaseHeading = regexp.MustCompile(`(?i)^\PL*phase\b`)
	dependsOn    = regexp.MustCompile(`(?i)\([^()]*?\bdepends on:?([^()]*)\)`)
	idOrRange    = regexp.MustCompile(`\b(` + specKitID + `)(?:\s*(?:[-–—]|\.\.|to|through)\s*(` + specKitID + `))?\b`)
)

// specKit reads a list whose tasks are labelled T001 and so on. Its other boxes are checklists for the list's author.
func (o outline) specKit() (draft, bool) {
	d := draft{format: SpecKit}
	labelled := 0
	for _, b := range o.boxes {
		e := o.entry(b)
		m := specKitLabel.FindStringSubmatch(e.Title)
		if m == nil {
			d.entries = append(d.entries, entry{Task: e.Task, left: true})
			continue
		}
		labelled++
		e.ID = m[1]
		e.Title = m[3]
		if strings.Contains(m[2], "[P]") {
			e.batch = phaseOf(b)
		}
		e.left = b.givenUp()
		d.entries = append(d.entries, e)
	}
	if len(d.entries) <= maxEntries {
		d.readDependencies()
	}
	return d, labelled > 0 && 2*labelled >= len(o.boxes)
}

// readDependencies takes "(depends on T002, T005-T008)" out of each title.
func (d draft) readDependencies() {
	index := map[string]int{}
	for i, e := range slices.Backward(d.entries) {
		if e.ID != "" {
			index[e.ID] = i
		}
	}
	for i := range d.entries {
		e := &d.entries[i]
		note := dependsOn.FindStringSubmatch(e.Title)
		if note == nil || e.left {
			continue
		}
		inRange := make([]bool, len(d.entries))
		for _, m := range idOrRange.FindAllStringSubmatch(note[1], -1) {
			e.After = append(e.After, text.Filled(m[1], m[2])...)
			for j, last := index[m[1]], index[m[2]]; j < last; j++ {
				inRange[j] = true
			}
		}
		for j, other := range d.entries {
			if inRange[j] && other.ID != "" {
				e.After = append(e.After, other.ID)
			}
		}
		if len(e.After) > 0 && strings.HasPrefix(strings.ToLower(note[0]), "(depends") {
			e.Title = plain(strings.Replace(e.Title, note[0], "", 1))
		}
	}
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
