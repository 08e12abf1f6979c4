package loop

import (
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

func TestEdit(t *testing.T) {
	b := building(t)
	with := func(change func(*spec.Spec)) Edit {
		s := b.Spec
		change(&s)
		return Edit{Spec: s}
	}
	b.refuses(with(func(s *spec.Spec) { s.MaxStalls = 9 }), fault.KindRefused,
		"rondo pause").send(with(func(s *spec.Spec) { s.Name = "Another" }))
	b.build("a").green().refuses(with(func(s *spec.Spec) { s.Hide = []string{"x"} }), fault.KindInvalid, "start-over")
	b.send(with(func(s *spec.Spec) { s.MaxStalls = 9 })).rests(Review, "", ExitMet)
	b.send(with(func(s *spec.Spec) { s.Check = []spec.Command{{Run: "vet"}, {Run: "make test"}} })).rests(Halted, ReasonPaused, ExitHalted,
		"recheck")
	if checks := b.View().Checks; checks[0].ID != 2 || checks[1].ID != 1 {
		t.Errorf("ids moved: %+v", checks)
	}
	b.send(StartOver{}).counted(0).send(with(func(s *spec.Spec) { s.Hide = []string{"x"} })).send(Start{}).at(StepSeal)
}

func TestAnEditWithdrawsAnApproval(t *testing.T) {
	b := building(t).build("a").green().send(Approve{}).send(Pause{})
	b.send(Combined{About: b.at(StepCombine)}).rests(Halted, ReasonPaused, ExitHalted)
	b.edits(func(s *spec.Spec) { s.Manual = []string{"Looks right"} }).send(Resume{}).rests(Review, "", ExitWaiting)
}

func TestNoBaselineOnAnAgentsWork(t *testing.T) {
	t.Run("a check accepted during the first build", func(t *testing.T) {
		b := building(t)
		b.send(Propose{About: b.at(StepBuild), Command: spec.Command{Run: "lint", About: "Lints"}}).send(Decide{Check: 2, Accept: true})
		b.build("a").resealed().green().rests(Review, "", ExitMet)
	})
	t.Run("a check edited after it was stopped", func(t *testing.T) {
		b := building(t).send(Stop{}).build("a")
		b.edits(func(s *spec.Spec) { s.Check = []spec.Command{{Run: "other"}} }).send(Resume{}).resealed().round(StepRebaseline,
			false).at(StepBuild)
	})
}

func TestAMendedCheckNeedsNoFurtherIteration(t *testing.T) {
	b := building(t, func(s *spec.Spec) { s.MaxIterations = 1 }).build("a").round(StepRound, false)
	b.edits(func(s *spec.Spec) { s.Check = []spec.Command{{Run: "other"}} }).send(Resume{}).resealed().green().rests(Review, "", ExitMet)
}

func TestANewGoalNeedsANewPlan(t *testing.T) {
	s := spec.Defaults(spec.KindPipeline)
	s.Text = "Tidy the docs"
	b := draft(t, s).send(Start{Sealing: &baseSealing}).end(StepBaseline, Result{}).end(StepPlan, Result{Reply: "Plan A"})
	b.edits(func(s *spec.Spec) { s.Text = "Tidy the code" }).refuses(Approve{}, fault.KindRefused, "resume").send(Resume{}).at(StepPlan)
}
