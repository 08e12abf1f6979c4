package loop

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
)

var loopSeeds = flag.Int("loop-seeds", 200, "how many loops of each kind to simulate")

// goalSim throws events at the rules, likely and unlikely, and keeps its own
// ledger of what was really shown, to hold the rules to.
type goalSim struct {
	t *testing.T
	*rand.Rand
	Loop
	now    time.Time
	limits map[string]time.Time
	story  []string

	// flying is the step that an executor would be running.
	flying string
	// stopped is set from a stop until the person next asks for something.
	stopped bool
	past    []Event
	// shown holds what rounds and judges have passed, by what it was shown on.
	shown map[string]bool
	// orderedWith is the check list that the running step was given.
	orderedWith string
	commands    []Check

	project simProject
	tests   TestLists
	// red holds the commands that have failed on the originals.
	red map[string]bool
	// waived is set while the person has accepted the work's test changes, or lands it unverified.
	waived bool
}

func TestGoalSimulation(t *testing.T) {
	reached := map[string]int{}
	for seed := range uint64(*loopSeeds) {
		s := &goalSim{t: t, Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0).UTC(), limits: map[string]time.Time{},
			shown: map[string]bool{}}
		s.project, s.red = newSimProject(seed), map[string]bool{}
		s.story = []string{fmt.Sprint("seed ", seed)}
		s.Loop = New("id", "sim", "/project", s.spec(oneOf(s, spec.KindGoal, spec.KindGoal, spec.KindPipeline)), s.now)
		for range 300 {
			s.apply(s.event())
			reached[string(s.State)]++
			reached[string(s.Reason)]++
			if s.ActiveStep != nil {
				reached[s.ActiveStep.Agent]++
			}
		}
		s.comeToRest()
	}
	// A simulation that never gets anywhere would prove nothing.
	for _, place := range []string{"review", "done", "flaky", "stalled", "already_green", "tests_changed", "budget", "proposal", "prepared",
		"usage_limit", "outage", "spare"} {
		if reached[place] == 0 {
			t.Errorf("no loop was ever %s", place)
		}
	}
}

func oneOf[T any](s *goalSim, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *goalSim) chance(percent int) bool { return s.IntN(100) < percent }

func (s *goalSim) spec(kind spec.Kind) spec.Spec {
	settings := spec.Defaults(kind)
	settings.Text, settings.Agent, settings.MaxIterations, settings.MaxStalls = "Goal", "agent", 1+s.IntN(12), 1+s.IntN(3)
	settings.Check = []spec.Command{{Run: "a"}, {Run: "b"}}[:oneOf(s, 0, 1, 1, 2)]
	settings.Judge, settings.Manual = oneOf(s, nil, []string{"Tidy"}), oneOf(s, nil, nil, []string{"Pretty"})
	settings.MaxCost = oneOf(s, nil, nil, new(3.0))
	settings.Fallback = oneOf(s, nil, []string{"spare"})
	if kind == spec.KindGoal {
		settings.AllowFailing, settings.NoJudge = s.chance(20), settings.Judge == nil && s.chance(15)
	}
	if kind == spec.KindGoal && s.chance(20) {
		settings.Minimize, settings.Target = "bench", oneOf(s, "", "-20%")
	}
	return settings
}

func (s *goalSim) event() Event {
	switch {
	case s.ActiveStep != nil && s.chance(85):
		return s.fromStep()
	case len(s.past) > 0 && s.chance(10):
		return oneOf(s, s.past...) // Late, or a duplicate.
	case s.chance(10):
		s.now = s.now.Add(oneOf(s, time.Minute, 8*time.Hour, -time.Hour))
		return Wake{}
	}
	id, edited := 1+s.IntN(s.Goal.LastCheck+1), s.spec(s.Spec.Kind)
	edited.Minimize, edited.Target = s.Spec.Minimize, s.Spec.Target
	tree := fmt.Sprint("mended", s.IntN(3))
	return oneOf[Event](s,
		Start{}, Start{Sealing: &baseSealing}, Start{FromQueue: true}, Enqueue{}, Prepare{Origin: baseSealing.Origin},
		Pause{}, Stop{}, Resume{}, Resume{}, Resume{Restart: true}, Resume{Note: "Hint"}, Resume{MaxIterations: new(s.Goal.Iteration + 2)},
		Resume{Unlock: []string{"x"}}, AddNote{Text: "Note"}, Edit{Spec: edited}, Recheck{},
		Recheck{On: s.Commit, Commit: "c-" + tree, Tree: tree}, oneOf[Event](s, StartOver{}, Wake{}, Wake{}),
		Tick{Check: id}, Tick{Check: id}, Decide{Check: id, Accept: s.chance(50)}, Approve{}, Approve{}, SendBack{Text: "Again"},
		Approve{AcceptTests: s.chance(70), Unverified: s.chance(5)},
		SendBack{Text: "No", RestoreTests: &Restoration{On: s.Commit, Commit: "c-" + tree, Tree: tree}})
}

// fromStep is something that the running step says, or its end.
func (s *goalSim) fromStep() Event {
	w, about := s.ActiveStep, About{Step: s.ActiveStep.ID}
	r := Result{End: EndFinished, Reply: "Said"}
	if w.Kind.Role() != "" {
		r.Usage.CostUSD = 0.5
	}
	if s.chance(12) {
		r.End = oneOf(s, EndFailed, EndInterrupted, EndSetup, EndLost)
		if w.Kind.Role() != "" {
			r.End = oneOf(s, r.End, EndUsageLimit, EndOutage, EndLogin, EndTimedOut, EndOverBudget, EndAsked, EndUnavailable)
		}
	}
	well := r.End == EndFinished
	switch w.Kind {
	case StepSeal:
		if well {
			sealing := baseSealing
			if len(s.Spec.Check) == 0 && s.Spec.Kind == spec.KindGoal && s.project.hasTestCommand {
				sealing.TestCommand = "found"
			}
			return Sealed{About: about, Sealing: sealing}
		}
	case StepCombine:
		if tree := fmt.Sprint("both", s.IntN(3)); well {
			moved := Combined{About: about, Base: "c-tip", BaseTree: "tip", Commit: "c-" + tree, Tree: tree,
				Conflicts: oneOf(s, nil, nil, []string{"f"})}
			return oneOf(s, Combined{About: about}, moved)
		}
	case StepLand:
		if well {
			return Landed{About: about, BaseMoved: s.chance(60)}
		}
	case StepBuild, StepPrepare:
		if s.chance(10) {
			return oneOf[Event](s, AskUser{About: about, Question: "Why?"},
				Propose{About: about, Command: spec.Command{Run: oneOf(s, "b", "c"), About: "More"}})
		}
		r.Tree = oneOf(s, s.Goal.Tree, "base", fmt.Sprint("t", s.IntN(4)), fmt.Sprint("t", s.IntN(99)), fmt.Sprint("t", s.IntN(99)))
		r.Commit = "c-" + r.Tree
	case StepJudge:
		if open := s.Goal.Where(CheckJudge, Pending); len(open) > 0 && len(w.Verdicts) < len(open) && s.chance(90) {
			return Submit{About: about, Verdicts: []Verdict{{Check: oneOf(s, open...).ID, Pass: s.chance(70), Reason: "So"}}}
		}
	case StepMeasure:
		r.Checks = []CheckResult{{Passed: s.chance(95), Values: slices.Repeat([]float64{float64(100 - len(s.Goal.Tree)*s.IntN(9))}, w.Samples)}}
	case StepPlan:
	default:
		s.runRound(&r)
	}
	return Finished{About: about, Result: r, Tests: s.tests}
}

func (s *goalSim) runRound(r *Result) {
	files := s.project.at(s.Goal.Tree)
	tests := files.edited
	switch s.ActiveStep.Kind {
	case StepBaseline, StepRebaseline, StepProof:
		tests = s.project.at("base").original
	case StepOriginals:
		if !files.touched {
			return
		}
		r.Touched, tests = []string{"x_test.go"}, files.original
	default: // The tests as the agent left them.
	}
	for _, c := range s.commands {
		result := tests.result(c.ID, c.Command.Run != uncounted)
		result.Reran = s.chance(50)
		if result.Passed && s.ActiveStep.Kind != StepBaseline && s.ActiveStep.Kind != StepRebaseline && s.chance(3) {
			result = CheckResult{ID: c.ID, Flaky: s.chance(30)}
		}
		r.Checks = append(r.Checks, result)
	}
}

func (s *goalSim) checkList() string {
	return fmt.Sprint(s.Spec.Check, s.Goal.TestCommand, s.Spec.Setup, s.Spec.Unlock, s.Spec.AllowFailing)
}

func (s *goalSim) apply(event Event) {
	s.story = append(s.story, fmt.Sprintf("%s %s: %T%+[3]v", s.State, s.Reason, event))
	before, stored := s.Loop, s.encode(s.Loop)
	after, actions, err := Next(before, Input{At: s.now, Limits: s.limits, Event: event})
	s.must(s.encode(before) == stored, "the rules changed their argument")
	if err != nil {
		s.must(s.encode(after) == stored && actions == nil, "a refusal changed the loop")
		return
	}
	s.keepLedger(before, event)

	// Every event is followed by a restart: only what is stored survives.
	s.Loop = Loop{}
	s.must(json.Unmarshal([]byte(s.encode(after)), &s.Loop) == nil, "the state does not read back")
	for _, action := range actions {
		switch a := action.(type) {
		case Limit:
			s.limits[a.Agent] = a.Until
		case KeepTests:
			s.tests = a.Lists
		case Begin:
			s.begun()
		}
	}
	if e, ok := event.(Finished); ok && (e.Result.End == EndOutage || e.Result.End == EndUsageLimit) {
		s.must(s.Goal.Iteration == before.Goal.Iteration && s.Goal.Streaks.Failures == before.Goal.Streaks.Failures, "a wait was counted")
	}
	s.must((s.ActiveStep == nil) == (s.flying == ""), "the rules and the executor disagree on what is running")
	s.must(s.State != Running || s.ActiveStep != nil, "running, with no step to end")
	s.must(s.State != Waiting || s.ActiveStep != nil || !s.WakeAt.IsZero(), "waiting for nothing")
	s.must(s.State != Halted || s.Reason != "" && s.Detail != "", "halted without saying why")
	landing := s.ActiveStep != nil && s.ActiveStep.Kind == StepLand
	if s.State == Review || landing && s.Goal.Approval.Unverified == nil {
		s.proven()
		if landing || s.View().ExitCode() == ExitMet {
			s.doneIsTrue()
		}
	}
}

func (s *goalSim) keepLedger(before Loop, event Event) {
	switch e := event.(type) {
	case Stop:
		s.stopped = before.State != Queued
	case Approve:
		s.stopped, s.waived = false, s.waived || e.AcceptTests && before.State == Review
	case Start, Resume, Recheck, SendBack, Prepare, Decide:
		s.stopped = false
	case Combined:
		s.flying, s.past = "", append(s.past, e)
		for _, sentence := range append([]string{GoalIsMet}, before.Spec.Judge...) {
			if e.Commit != "" && len(e.Conflicts) == 0 && s.shown[sentence+before.Goal.Tree] {
				s.shown[sentence+e.Tree] = true
			}
		}
	case Sealed, Landed:
		s.flying, s.past = "", append(s.past, e)
	case Finished:
		s.flying, s.past = "", append(s.past, e)
		w := before.ActiveStep
		if w.Kind == StepBuild && e.Result.Commit != before.Commit {
			s.waived = false
		}
		if e.Result.End != EndFinished || w.Stopped {
			return
		}
		if w.Clean && (w.Kind == StepRound || w.Kind == StepConfirm) {
			s.shown[fmt.Sprint("clean", w.Commit, s.orderedWith)] = true
		}
		for i, c := range e.Result.Checks {
			if (w.Kind == StepBaseline || w.Kind == StepRebaseline) && !c.Passed && !c.NoTests {
				s.red[s.commands[i].Command.Run] = true
			}
		}
		for _, v := range w.Verdicts {
			s.shown[v.Sentence+v.Tree] = v.Pass
		}
	}
}

func (s *goalSim) begun() {
	s.must(s.flying == "", "two steps at once")
	s.must(!s.stopped, "a step began after a stop")
	s.flying, s.orderedWith, s.commands = s.ActiveStep.ID, s.checkList(), s.Goal.Commands()
	if s.ActiveStep.Kind.Role() != "" {
		s.must(s.Spec.MaxCost == nil || s.Usage.CostUSD < *s.Spec.MaxCost, "an agent began with the budget spent")
		agent := s.ActiveStep.Agent
		s.must(!s.limits[agent].After(s.now), "an agent began at its usage limit")
		s.must(agent == "agent" || slices.Contains(s.Spec.Fallback, agent) && s.limits["agent"].After(s.now),
			"an agent began that is not named, or not needed")
		s.must(s.Goal.Streaks.Failures < 3, "an agent began after three failures")
	}
	if s.ActiveStep.Kind == StepBuild {
		s.must(s.ActiveStep.Number <= s.Spec.MaxIterations && s.Goal.Streaks.Stalls < s.Spec.MaxStalls, "a build began past a limit")
	}
}

// proven holds a loop that calls itself done to the ledger.
func (s *goalSim) proven() {
	if len(s.Goal.Commands()) > 0 {
		s.must(s.shown[fmt.Sprint("clean", s.Commit, s.checkList())], "no clean round on this commit and check list")
	}
	for _, sentence := range s.Spec.Judge {
		s.must(s.shown[sentence+s.Goal.Tree], "no judge passed this tree")
	}
	s.must(len(s.Goal.Conflicts) == 0 && !s.Goal.has(CheckCommand, Proposed), "a conflict or a proposal is open")
	s.must(s.Goal.Tree != s.Goal.Origin.Tree, "the diff is empty")
	s.must(s.State == Review || !s.Goal.has(CheckManual, Pending), "landing with a box unticked")
}

// doneIsTrue is the one rule that must always hold. Exit 0 means that something
// which could have failed has passed, and that every original test which passed
// before, or which counts toward the goal now, passes in its unedited form.
// It looks at the project itself, and not at what the rules have recorded.
func (s *goalSim) doneIsTrue() {
	before, now := s.project.at("base").original, s.project.at(s.Goal.Tree).original
	couldHaveFailed := s.Spec.Measures() || s.Spec.Kind == spec.KindPipeline || len(s.Spec.Judge) > 0 ||
		s.shown[GoalIsMet+s.Goal.Tree] || s.Goal.has(CheckManual, Passed)
	for _, c := range s.Goal.Commands() {
		lenient := s.Spec.AllowFailing || c.Command.Run == "found"
		couldHaveFailed = couldHaveFailed || !lenient && s.red[c.Command.Run]
		switch {
		case s.waived:
		case c.Command.Run == uncounted:
			s.must(now.result(0, false).Passed, "a check fails with the originals")
		default:
			for i, was := range before {
				mustPass := was == results.Passed || was == results.Failed && !lenient
				s.must(!mustPass || now[i] == results.Passed, fmt.Sprintf("the original of test %d was %s, and is now %q", i, was, now[i]))
			}
		}
	}
	s.must(couldHaveFailed, "nothing that could have failed has passed")
}

// comeToRest leaves the loop alone with its executor and its clock.
func (s *goalSim) comeToRest() {
	for n := 0; s.ActiveStep != nil || s.State == Waiting; n++ {
		s.must(n < 2000, "the loop never rests")
		if s.ActiveStep != nil {
			s.apply(s.fromStep())
		} else {
			s.now = s.WakeAt
			s.apply(Wake{})
		}
	}
}

func (s *goalSim) encode(l Loop) string {
	data, err := json.Marshal(l)
	s.must(err == nil, "the state cannot be stored")
	return string(data)
}

func (s *goalSim) must(holds bool, otherwise string) {
	if !holds {
		for _, line := range s.story[max(1, len(s.story)-25):] {
			s.t.Log(line)
		}
		s.t.Fatalf("%s: %s\n%s", s.story[0], otherwise, s.encode(s.Loop))
	}
}
