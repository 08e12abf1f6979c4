package loop

import (
	"cmp"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// goalStory plays the engine's part, so that a test reads as a story of events.
type goalStory struct {
	t *testing.T
	Loop
	now     time.Time
	limits  map[string]time.Time
	actions []Action
	tests   TestLists
}

func goalSpec(change ...func(*spec.Spec)) spec.Spec {
	s := spec.Defaults(spec.KindGoal)
	s.Name, s.Text, s.Agent, s.Check = "fix", "Fix it", "claude", []spec.Command{{Run: "make test"}}
	for _, f := range change {
		f(&s)
	}
	return s
}

var baseSealing = Sealing{Origin: Origin{Branch: "main", Base: "c-base", Commit: "c-base", Tree: "base"}}

func draft(t *testing.T, s spec.Spec) *goalStory {
	t.Helper()
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	return &goalStory{t: t, Loop: New("id", "fix", "/project", s, now), now: now, limits: map[string]time.Time{}}
}

// building returns a loop whose baseline has failed and whose first build is running.
func building(t *testing.T, change ...func(*spec.Spec)) *goalStory {
	t.Helper()
	return draft(t, goalSpec(change...)).send(Start{Sealing: &baseSealing}).round(StepBaseline, false)
}

func (b *goalStory) try(e Event) error {
	after, actions, err := Next(b.Loop, Input{At: b.now, Limits: b.limits, Event: e})
	b.Loop, b.actions = after, actions
	for _, a := range actions {
		if limit, ok := a.(Limit); ok {
			b.limits[limit.Agent] = limit.Until
		}
		if keep, ok := a.(KeepTests); ok {
			b.tests = keep.Lists
		}
	}
	return err
}

func (b *goalStory) send(e Event) *goalStory {
	b.t.Helper()
	if err := b.try(e); err != nil {
		b.t.Fatalf("%T: %v", e, err)
	}
	return b
}

func (b *goalStory) refuses(e Event, kind fault.Kind, text string) *goalStory {
	b.t.Helper()
	before := b.Loop
	err := b.try(e)
	if got, ok := errors.AsType[*fault.Error](err); !ok || got.Fault != kind || !strings.Contains(told(err.Error(), got.Next), text) {
		b.t.Fatalf("%T gave %v, want a fault %s that says %q", e, err, kind, text)
	}
	if !reflect.DeepEqual(before, b.Loop) {
		b.t.Fatalf("the refused %T changed the loop", e)
	}
	return b
}

// at asserts the purpose of the running step, and returns what ties an event to it.
func (b *goalStory) at(p StepKind) About {
	b.t.Helper()
	if b.ActiveStep == nil || b.ActiveStep.Kind != p {
		b.t.Fatalf("want a running %s step, have %+v (%s %s: %s)", p, b.ActiveStep, b.State, b.Reason, b.Detail)
	}
	return About{Step: b.ActiveStep.ID}
}

func (b *goalStory) end(p StepKind, r Result) *goalStory {
	b.t.Helper()
	r.End = cmp.Or(r.End, EndFinished)
	return b.send(Finished{About: b.at(p), Result: r, Tests: b.tests})
}

func (b *goalStory) resealed() *goalStory {
	b.t.Helper()
	return b.send(Sealed{About: b.at(StepSeal), Sealing: b.Goal.Sealing})
}

func (b *goalStory) edits(change func(*spec.Spec)) *goalStory {
	b.t.Helper()
	s := b.Spec
	change(&s)
	return b.send(Edit{Spec: s})
}

func snapshot(tree string) Result { return Result{Commit: "c-" + tree, Tree: tree} }

func (b *goalStory) build(tree string) *goalStory {
	b.t.Helper()
	return b.end(StepBuild, snapshot(tree))
}

func (b *goalStory) buildEnds(tree string, end End) *goalStory {
	b.t.Helper()
	r := snapshot(tree)
	r.End, r.Error = end, "it said no"
	return b.end(StepBuild, r)
}

func (b *goalStory) results(pass bool) (r Result) {
	for _, c := range b.Goal.Commands() {
		r.Checks = append(r.Checks, CheckResult{ID: c.ID, Run: c.Command.Run, Passed: pass, Reran: !pass})
	}
	return r
}

func (b *goalStory) round(p StepKind, pass bool) *goalStory {
	b.t.Helper()
	return b.end(p, b.results(pass))
}

// green takes a tree through every round, with no locked file touched.
func (b *goalStory) green() *goalStory {
	b.t.Helper()
	if b.ActiveStep != nil && b.ActiveStep.Kind == StepRebaseline {
		b.round(StepRebaseline, false)
	}
	b.at(StepRound)
	clean := b.ActiveStep.Clean
	b.round(StepRound, true).end(StepOriginals, Result{})
	if !clean {
		b.round(StepConfirm, true)
	}
	return b
}

func (b *goalStory) originalsFail(touched ...string) *goalStory {
	b.t.Helper()
	r := b.results(false)
	r.Touched = touched
	return b.end(StepOriginals, r)
}

func (b *goalStory) judge(pass bool) *goalStory {
	b.t.Helper()
	e := Submit{About: b.at(StepJudge), Digest: "The judge's digest."}
	for _, c := range b.Goal.Where(CheckJudge, Pending) {
		e.Verdicts = append(e.Verdicts, Verdict{Check: c.ID, Pass: pass, Reason: "because"})
	}
	return b.send(e).end(StepJudge, Result{})
}

func (b *goalStory) rests(state State, reason Reason, exit int, says ...string) *goalStory {
	b.t.Helper()
	if v := b.View(); b.State != state || b.Reason != reason || v.ExitCode() != exit || b.ActiveStep != nil {
		b.t.Fatalf("want %s %s (exit %d), have %s %s (exit %d) with %+v: %s", state, reason, exit, b.State, b.Reason, v.ExitCode(), b.ActiveStep,
			b.Detail)
	}
	for _, text := range says {
		if !strings.Contains(told(b.Detail, b.Next), text) {
			b.t.Fatalf("the detail %q does not say %q", told(b.Detail, b.Next), text)
		}
	}
	return b
}

func (b *goalStory) counted(iterations int) *goalStory {
	b.t.Helper()
	if b.Goal.Iteration != iterations {
		b.t.Fatalf("%d iterations are counted, want %d", b.Goal.Iteration, iterations)
	}
	return b
}

// told puts a cause and its next actions into one text, for a test to look for words in.
func told(cause string, actions []next.Action) string {
	for _, a := range actions {
		cause += " " + strings.Join(append([]string{"rondo", string(a.Kind), a.Target}, a.Args...), " ")
		for _, option := range a.Options {
			cause += " --" + option.Key
		}
	}
	return cause
}
