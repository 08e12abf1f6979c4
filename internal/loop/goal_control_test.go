package loop

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

func TestPause(t *testing.T) {
	t.Run("after this step", func(t *testing.T) {
		b := building(t).send(Pause{}).build("a").rests(Halted, ReasonPaused, ExitHalted).counted(1)
		b.send(Resume{}).green().rests(Review, "", ExitMet)
	})
	t.Run("now, whatever the agent answers", func(t *testing.T) {
		b := building(t).send(Pause{Now: true}).build("a").rests(Halted, ReasonPaused, ExitHalted).counted(0)
		b.send(Resume{}).at(StepBuild)
		if b.Commit != "c-a" || b.ActiveStep.Number != 1 {
			t.Errorf("resumed at %s as iteration %d", b.Commit, b.ActiveStep.Number)
		}
	})
	t.Run("a restart keeps the streaks and does not undo a pause", func(t *testing.T) {
		b := building(t).buildEnds("base", EndFailed).round(StepRound, false).buildEnds("base", EndInterrupted)
		b.rests(Halted, ReasonInterrupted, ExitHalted).send(Resume{Restart: true})
		if b.Goal.Streaks.Failures != 1 {
			t.Errorf("streaks: %+v", b.Goal.Streaks)
		}
		b.send(Pause{}).buildEnds("base", EndInterrupted).send(Resume{Restart: true}).rests(Halted, ReasonPaused, ExitHalted)
	})
}

func TestQuestion(t *testing.T) {
	b := building(t, func(s *spec.Spec) { s.MaxIterations = 1 })
	b.send(AskUser{About: b.at(StepBuild), Question: "Tabs?"}).build("a").rests(Halted, ReasonBlocked, ExitWaiting)
	b.send(Resume{Note: "Spaces"}).at(StepBuild)
	if want := []Note{{Text: "Spaces", Question: "Tabs?", Iteration: 2}}; !slices.Equal(b.Goal.Notes, want) {
		t.Errorf("notes: %+v", b.Goal.Notes)
	}
}

func TestANoteAnswersAQuestion(t *testing.T) {
	b := building(t)
	b.send(AskUser{About: b.at(StepBuild), Question: "Tabs?"}).build("a").send(AddNote{Text: "Spaces"}).send(Resume{})
	if want := []Note{{Text: "Spaces", Question: "Tabs?", Iteration: 2}}; !slices.Equal(b.Goal.Notes, want) {
		t.Errorf("notes: %+v", b.Goal.Notes)
	}
}

func TestProposals(t *testing.T) {
	b := building(t)
	propose := func(n int) Propose {
		return Propose{About: b.at(StepBuild), Command: spec.Command{Run: fmt.Sprint("lint ", n), About: "Lints"}}
	}
	b.send(propose(1)).refuses(propose(1), fault.KindRefused, "already").send(propose(2)).send(propose(3)).refuses(propose(4),
		fault.KindRefused, "3 proposals")
	b.build("a").green().rests(Halted, ReasonProposal, ExitWaiting)
	b.send(Decide{Check: 2}).send(Decide{Check: 3, Accept: true}).send(Decide{Check: 4})
	b.resealed().green().rests(Review, "", ExitMet)
	if checks := b.View().Checks; len(checks) != 2 || checks[1].ID != 3 {
		t.Errorf("checks: %+v", checks)
	}
}

func TestRecheckCostsNoIteration(t *testing.T) {
	b := building(t).send(Pause{}).build("a").send(Recheck{}).round(StepRound, false).rests(Halted, ReasonPaused, ExitHalted)
	b.send(Recheck{On: "c-a", Commit: "c-mended", Tree: "mended", Originals: "o"}).resealed().green().rests(Review, "", ExitMet).counted(1)
	if b.Goal.Seal.Originals != "o" {
		t.Errorf("originals: %q", b.Goal.Seal.Originals)
	}
}
