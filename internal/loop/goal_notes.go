package loop

import (
	"cmp"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

func (m goalTransition) addNote(e AddNote) error {
	if m.State == Done {
		return m.cannot("leave a note for")
	}
	return m.note(Note{Text: e.Text, Question: m.g.Question})
}

// maxNotes bounds the prompt. Each session is fresh, so notes are repeated
// until newer ones push them out.
const maxNotes = 20

func (m goalTransition) note(n Note) error {
	g := m.g
	if err := spec.NeedText("note", n.Text, spec.MaxNote); err != nil {
		return err
	}
	if len(g.Notes) >= maxNotes {
		if g.Notes[0].Iteration == 0 {
			return fault.Refused("%d notes are waiting for the next iteration already; let it read them first", maxNotes)
		}
		g.Notes = g.Notes[1:]
	}
	g.Notes = append(g.Notes, n)
	m.say(Info, "Note: %s", n.Text)
	return nil
}

// markNotesRead records the iteration that is the first to be given the new notes.
func (m goalTransition) markNotesRead(iteration int) {
	for i, n := range m.g.Notes {
		m.g.Notes[i].Iteration = cmp.Or(n.Iteration, iteration)
	}
}

func (m goalTransition) askUser(e AskUser) error {
	if err := spec.NeedText("question", e.Question, spec.MaxNote); err != nil {
		return err
	}
	if m.ActiveStep.Question != "" && m.ActiveStep.Question != e.Question {
		e.Question = m.ActiveStep.Question + "\n\n" + e.Question
	}
	m.ActiveStep.Question = e.Question
	return spec.CheckLength("question", e.Question, spec.MaxNote)
}
