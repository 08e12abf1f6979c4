package loop

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

func TestJudge(t *testing.T) {
	judged := func(t *testing.T) *goalStory {
		return building(t, func(s *spec.Spec) { s.Judge = []string{"Reads well"} }).build("a").green()
	}
	t.Run("a verdict stands for its tree", func(t *testing.T) {
		b := judged(t).judge(false).build("a").green()
		b.build("b").green().judge(true).rests(Review, "", ExitMet)
		if !strings.HasPrefix(Wording.Digest(b.Loop), "The judge's digest.") {
			t.Errorf("digest: %s", Wording.Digest(b.Loop))
		}
	})
	pass, fail := Verdict{Check: 2, Pass: true, Reason: "yes"}, Verdict{Check: 2, Reason: "no"}
	for name, c := range map[string]struct {
		said []Verdict
		end  End
	}{
		"says nothing":        {nil, EndFinished},
		"says both":           {[]Verdict{pass, fail}, EndFinished},
		"passes, and crashes": {[]Verdict{pass}, EndFailed},
	} {
		t.Run(name, func(t *testing.T) {
			b := judged(t)
			for range 3 {
				for _, v := range c.said {
					b.send(Submit{About: b.at(StepJudge), Verdicts: []Verdict{v}})
				}
				b.end(StepJudge, Result{End: c.end})
			}
			b.rests(Halted, ReasonFailing, ExitHalted)
		})
	}
	t.Run("cannot decide a command", func(t *testing.T) {
		b := judged(t)
		b.refuses(Submit{About: b.at(StepJudge), Verdicts: []Verdict{{Check: 1, Pass: true, Reason: "x"}}}, fault.KindInvalid, "2 (Reads well)")
	})
}

func TestManualChecks(t *testing.T) {
	b := building(t, func(s *spec.Spec) { s.Manual, s.MaxIterations = []string{"Looks right"}, 1 }).build("a").green()
	b.rests(Review, "", ExitWaiting, "Needs your check").refuses(Approve{}, fault.KindWaiting, "rondo tick fix 2")
	b.refuses(Tick{Check: 1}, fault.KindInvalid, "2 (Looks right)").send(Tick{Check: 2}).rests(Review, "", ExitMet)
	b.send(SendBack{Text: "Bluer"}).build("b").green().rests(Review, "", ExitWaiting)
}

func TestLanding(t *testing.T) {
	approved := func(t *testing.T) *goalStory {
		return building(t, func(s *spec.Spec) { s.MaxIterations = 1 }).build("a").green().send(Approve{})
	}
	moved := func(b *goalStory, conflicts ...string) *goalStory {
		return b.send(Combined{About: b.at(StepCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-both", Tree: "both", Conflicts: conflicts})
	}
	t.Run("a moved base is checked first", func(t *testing.T) {
		b := moved(approved(t)).resealed().green()
		b.send(Landed{About: b.at(StepLand), Landing: Landing{Branch: "main", Commit: "c-landed"}}).rests(Done, "", ExitMet, "Merged into main")
	})
	t.Run("a failure together goes back, and to review again", func(t *testing.T) {
		moved(approved(t)).resealed().round(StepRound, false).build("c").green().rests(Review, "", ExitMet).counted(2)
	})
	t.Run("conflict markers never reach review", func(t *testing.T) {
		b := moved(approved(t), "README")
		b.send(Finished{About: b.at(StepBuild), Result: Result{End: EndFinished, Commit: "c-c", Tree: "c"}, Conflicts: []string{"README"}})
		b.resealed().round(StepRound, true).rests(Halted, ReasonOutOfIterations, ExitHalted)
	})
	t.Run("a refused merge stays in review", func(t *testing.T) {
		b := approved(t)
		b.send(Combined{About: b.at(StepCombine)}).end(StepLand, Result{End: EndFailed, Error: "a.go has uncommitted changes"})
		b.rests(Review, "", ExitError, "a.go").send(Approve{Way: ByBranch}).at(StepCombine)
	})
}

func TestAConflictWithoutMarkersCanBeLeftAsItIs(t *testing.T) {
	b := building(t).build("a").green().send(Approve{})
	b.send(Combined{About: b.at(StepCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-both", Tree: "both", Conflicts: []string{"deleted"}})
	b.build("both").resealed().green().rests(Review, "", ExitMet)
}
