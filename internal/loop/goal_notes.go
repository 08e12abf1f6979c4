package loop

func (m goalMove) addNote(e AddNote) error {
	if m.State == Done {
		return m.cannot("leave a note for")
	}
	return m.note(Note{Text: e.Text, Question: m.g.Question})
}

// maxNotes bounds the prompt. Each session is fresh, so notes are repeated
// until newer ones push them out.
const maxNotes = 20

func (m goalMove) note(n Note) error {
	g := m.g
	if err := needText("note", n.Text, MaxNote); err != nil {
		return err
	}
	if len(g.Notes) >= maxNotes {
		if g.Notes[0].Iteration == 0 {
			return Refused("%d notes are waiting for the next iteration already; let it read them first", maxNotes)
		}
		g.Notes = g.Notes[1:]
	}
	g.Notes = append(g.Notes, n)
	m.say(Info, "Note: %s", n.Text)
	return nil
}

func (m goalMove) askUser(e AskUser) error {
	if err := needText("question", e.Question, MaxNote); err != nil {
		return err
	}
	if m.Work.Question != "" && m.Work.Question != e.Question {
		e.Question = m.Work.Question + "\n\n" + e.Question
	}
	m.Work.Question = e.Question
	return tooLong("question", e.Question, MaxNote)
}
