package loop

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
)

// MemoryFile is where a run finds its loop's memory, and MaxMemory its cap in bytes.
const (
	MemoryFile = ".rondo/MEMORY.md"
	MaxMemory  = 64 << 10
)

// MemoryVersion is a loop's memory as someone left it.
type MemoryVersion struct {
	Number int       `json:"version"`
	At     time.Time `json:"at,omitzero"`
	// Author is "person", the name of another person's token, or "run N".
	Author string `json:"author,omitempty"`
	Run    int    `json:"run,omitempty"`
	// Note says how it came about, if not by plain writing.
	Note string `json:"note,omitempty"`
	Text string `json:"text"`
}

// Memories is the texts that a change of the memory must be weighed against.
type Memories struct {
	// Base is what the writer started from, and Present what is stored now.
	Base, Present string
}

// Basis returns the version that the writer of an event started from, if the
// event changes the memory.
func (s *Scheduled) Basis(event Event) (version int, ok bool) {
	switch e := event.(type) {
	case SetMemory:
		if e.Base != nil {
			return *e.Base, true
		}
		return s.Memory, true
	case Finished:
		if e.Result.Notes != nil && s.ActiveRun != nil {
			return s.ActiveRun.Memory, true
		}
	}
	return 0, false
}

func (m scheduledTransition) setMemory(e SetMemory) error {
	switch {
	case len(e.Text) > MaxMemory:
		return fault.Invalid("memory", "is larger than the limit of %d KiB; shorten it, or point to a file in the project", MaxMemory>>10)
	case strings.ContainsRune(e.Text, 0):
		return fault.Invalid("memory", "holds a NUL byte; give plain text")
	}
	v, known := MemoryVersion{Author: "person", Text: e.Text}, m.in.Memories
	if m.by() != "" {
		v.Author = m.in.By
	}
	if e.Restores > 0 {
		v.Note = fmt.Sprintf("restores version %d", e.Restores)
	}
	if known.Base != known.Present {
		v.Text = withAdditions(e.Text, known.Base, known.Present)
		v.Note = "merged with what was added during the edit"
	}
	m.remember(v)
	return nil
}

// takeMemory keeps what the run wrote in its memory file.
func (m scheduledTransition) takeMemory(r Result) {
	p, known := m.s.ActiveRun, m.in.Memories
	for _, dropped := range r.Dropped {
		m.remark(dropped)
	}
	if r.NotesLost != "" {
		m.alertOfCutMemory(r.NotesLost)
	}
	if r.Notes == nil || !p.Remembers || m.Spec.NoMemory {
		return
	}
	v := MemoryVersion{Author: fmt.Sprintf("run %d", p.Number), Run: p.Number, Text: *r.Notes}
	if known.Base != known.Present {
		v.Text = withAdditions(known.Present, known.Base, v.Text)
		v.Note = "merged with an edit made during the run"
		m.remark("The memory was edited during the run. That edit stands, with the run's new lines after it.")
		if len(v.Text) > MaxMemory {
			m.alertOfCutMemory(fmt.Sprintf("Its last lines were not saved, since with your edit they passed the limit of %d KiB.", MaxMemory>>10))
		}
	}
	if strings.TrimSpace(v.Text) == "" && strings.TrimSpace(known.Present) != "" {
		m.remark("The run emptied the memory.")
		m.alert(AlertMemory, p.Number, fmt.Sprintf("Run %d emptied the memory", p.Number),
			"The version before it is kept.", next.MemoryRestore.To("Bring that back", strconv.Itoa(m.s.Memory)))
	}
	m.remember(v)
}

func (m scheduledTransition) alertOfCutMemory(why string) {
	run := m.s.ActiveRun.Number
	m.alert(AlertMemory, run, fmt.Sprintf("Run %d could not keep all its memory", run), why, next.MemoryLog.To("See its versions"))
}

func (m scheduledTransition) remember(v MemoryVersion) {
	if len(v.Text) > MaxMemory {
		v.Text = strings.ToValidUTF8(v.Text[:MaxMemory], "")
	}
	v.Text = withFinalNewline(v.Text)
	if v.Text != withFinalNewline(m.in.Memories.Present) {
		m.s.Memory++
		v.Number = m.s.Memory
		v.At = m.in.At
		m.do(Remember{Version: v})
	}
}

// withFinalNewline ends the last line, so that a run which appends to the memory starts a line of its own.
func withFinalNewline(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") || len(text) >= MaxMemory {
		return text
	}
	return text + "\n"
}

// withAdditions settles two edits of one text: the person's stands whole, and
// the lines that the other added follow it.
func withAdditions(persons, base, other string) string {
	had := map[string]bool{"": true}
	for line := range strings.Lines(base + "\n" + persons) {
		had[strings.TrimSpace(line)] = true
	}
	var added strings.Builder
	for line := range strings.Lines(other) {
		if !had[strings.TrimSpace(line)] {
			added.WriteString(line)
		}
	}
	return withFinalNewline(persons) + added.String()
}
