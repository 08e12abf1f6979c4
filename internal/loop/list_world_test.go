package loop

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
)

const listID = "list"

// listWorld plays the engine and the project for a list and the loops of its tasks. A commit is named by the files that it holds.
type listWorld struct {
	t     *testing.T
	loops map[string]Loop
	tests map[string]TestLists
	round []CheckResult
	now   time.Time
	// file holds the tasks as the person has written them.
	file     []Task
	reworded []string
	resumes  bool
	// dead is set while no news passes between the loops, as when the server dies before it can tell a list.
	dead bool
	// watch, if set, sees each change of a loop.
	watch func(before, after Loop, e Event)
	story []string
}

func newListWorld(t *testing.T, file []Task, change ...func(*spec.Spec)) *listWorld {
	w := &listWorld{t: t, tests: map[string]TestLists{}, now: time.Unix(1e9, 0).UTC(), file: file}
	settings := goalSpec(change...)
	settings.Tasks = "PLAN.md"
	w.loops = map[string]Loop{listID: New(listID, "plan", "/project", settings, w.now)}
	origin := Origin{Branch: "main", Base: "base", Commit: "base", Tree: "base"}
	w.must(listID, Start{Sealing: &Sealing{Origin: origin, Seal: Seal{Originals: "base"}}})
	return w
}

func filesOf(commit string) []string { return strings.Fields(commit) }

func commitOf(files ...[]string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(slices.Concat(files...)))), " ")
}

func (w *listWorld) list() Loop { return w.loops[listID] }

func (w *listWorld) fatalf(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("%s\n%s\n...\n%s", fmt.Sprintf(format, args...), w.story[0], strings.Join(last(w.story, 60), "\n"))
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

func (w *listWorld) apply(id string, e Event) error {
	before := w.loops[id]
	after, actions, err := Next(before, Input{At: w.now, Resumes: w.resumes, Event: e})
	if err != nil {
		return err
	}
	w.story = append(w.story, fmt.Sprintf("%s: %T -> %s %s %v", after.Slug, e, after.State, after.Reason, after.View().Step))
	w.loops[id] = after
	for _, action := range actions {
		switch a := action.(type) {
		case KeepTests:
			w.tests[id] = a.Lists
		case KeepRound:
			w.round = a.Checks
		case Notify:
			if id != listID {
				w.fatalf("the task's loop %s sent a notice", after.Slug)
			}
		}
	}
	if w.watch != nil {
		w.watch(before, after, e)
	}
	if id != listID && !w.dead {
		w.tellList(id)
	}
	return nil
}

func (w *listWorld) must(id string, e Event) {
	w.t.Helper()
	if err := w.apply(id, e); err != nil {
		w.fatalf("%T was refused: %v", e, err)
	}
}

func (w *listWorld) tellList(id string) {
	if news, changed := w.list().ChildNews(id, new(w.loops[id])); changed {
		w.must(listID, news)
	}
}

// stepping returns the ids of the loops that have a running step.
func (w *listWorld) stepping() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.loops)), func(id string) bool { return w.loops[id].ActiveStep == nil })
}

func (w *listWorld) end(id string, r Result) {
	r.End = cmp.Or(r.End, EndFinished)
	w.must(id, Finished{About: About{Step: w.loops[id].ActiveStep.ID}, Result: r, Tests: w.tests[id]})
}

// restart is a new server, which has only what was stored.
func (w *listWorld) restart() {
	cutShort := w.stepping()
	for id, l := range w.loops {
		stored, _ := json.Marshal(l)
		var read Loop
		if err := json.Unmarshal(stored, &read); err != nil {
			w.fatalf("%v", err)
		}
		w.loops[id] = read
	}
	w.dead = false
	for _, id := range slices.Sorted(maps.Keys(w.loops)) {
		if id != listID {
			w.tellList(id)
		}
	}
	for _, id := range cutShort {
		l := w.loops[id]
		w.end(id, Result{End: EndInterrupted, Commit: l.Commit, Tree: l.Commit})
	}
	if w.resumes {
		for _, id := range slices.Sorted(maps.Keys(w.loops)) {
			w.must(id, Resume{Restart: true})
		}
	}
}

// act does what a list's running step does to a task's loop, and returns the event for its end.
func (w *listWorld) act() Event {
	l := w.list()
	step, about := l.ActiveStep, About{Step: l.ActiveStep.ID}
	task := w.loops[step.Order.Loop]
	continuation := func() Continue {
		e := l.Continuation(task, "Do "+step.Order.Task)
		if l.Goal.List.RoundOn == l.Commit {
			e.Round = w.round
		}
		return e
	}
	switch step.Kind {
	case StepReadTasks:
		defer func() { w.reworded = nil }()
		return TasksRead{About: about, Tasks: w.file, Reworded: w.reworded}
	case StepStartTask:
		task = l.NewTask(w.now)
		task.ID = fmt.Sprintf("task%03d", len(w.loops))
		w.loops[task.ID] = task
		w.must(task.ID, continuation())
	case StepPauseTask:
		_ = w.apply(task.ID, Pause{Now: l.Goal.List.StopNow})
	case StepResumeTask:
		_ = w.apply(task.ID, continuation())
	case StepCombineTask:
		e, both := continuation(), commitOf(filesOf(task.Commit), filesOf(l.Commit))
		e.On = task.Commit
		e.Combined = &Combined{Base: l.Commit, BaseTree: l.Commit, Originals: l.Commit, Commit: both, Tree: both}
		_ = w.apply(task.ID, e)
	case StepCloseTask:
		if task.ActiveStep != nil {
			w.must(task.ID, Stop{})
			w.end(task.ID, Result{End: EndStopped})
		}
		_ = w.apply(task.ID, Withdraw{Why: "Closed."})
	case StepTakeTask:
		if task.State != Review || task.HasWork() && task.Goal.Origin.Base != l.Commit {
			break
		}
		e := TaskTaken{About: about, Outcome: task.Outcome(), Round: task.Goal.Task.LastRound(w.tests[task.ID])}
		if task.HasWork() {
			e.Commit, e.Tree = task.Commit, task.Commit
		}
		return e
	default:
		w.fatalf("a list ordered %s", step.Kind)
	}
	return Finished{About: about, Result: Result{End: EndFinished}}
}

// sound reports whether the project's one test passes. The file "bug" fails it, and so do "left" and "right" together, unless mended.
func sound(commit string) bool {
	has := func(file string) bool { return slices.Contains(filesOf(commit), file) }
	return !has("bug") && (!has("left") || !has("right") || has("mended"))
}

// perform ends a loop's running step as it would really end, unless it is an agent's turn.
func (w *listWorld) perform(id string) {
	l := w.loops[id]
	step, about := l.ActiveStep, About{Step: l.ActiveStep.ID}
	switch {
	case step.Order != nil:
		w.must(id, w.act())
	case step.Kind == StepSeal:
		w.must(id, Sealed{About: about, Sealing: l.Goal.Sealing})
	case step.Kind == StepCombine:
		w.must(id, Combined{About: about, Base: l.Goal.Origin.Base})
	case step.Kind == StepLand:
		for _, c := range l.Children {
			if w.loops[c.ID].ActiveStep != nil {
				w.must(c.ID, Stop{})
				w.end(c.ID, Result{End: EndStopped})
			}
			w.must(c.ID, Withdraw{Why: "Closed."})
		}
		w.must(id, Landed{About: about, Landing: Landing{Commit: l.Commit}})
	case step.Kind == StepOriginals:
		w.end(id, Result{})
	default:
		var r Result
		for _, c := range l.Goal.Commands() {
			passed, test := sound(step.Commit), results.Test{ID: results.ID{Name: "test"}, Outcome: results.Passed}
			if !passed {
				test.Outcome = results.Failed
			}
			r.Checks = append(r.Checks, CheckResult{
				ID: c.ID, Run: c.Command.Run, Passed: passed, Reran: !passed, OnlyTestsFailed: !passed,
				Report: &results.Report{Tests: []results.Test{test}},
			})
		}
		w.end(id, r)
	}
}

// turn ends an agent's turn. It costs a dollar, or what is left under the cap.
func (w *listWorld) turn(id string, r Result) {
	l := w.loops[id]
	r.Usage.CostUSD = 1
	if left, _ := l.Spec.Left(l.Usage); l.Spec.MaxCost != nil {
		r.Usage.CostUSD = min(1, left.CostUSD)
	}
	w.end(id, r)
}

// build ends a build that takes out the bug, and adds some files.
func (w *listWorld) build(id string, end End, files ...string) {
	commit := commitOf(slices.DeleteFunc(filesOf(w.loops[id].Commit), func(file string) bool { return file == "bug" }), files)
	w.turn(id, Result{End: end, Commit: commit, Tree: commit, Error: "it said no"})
}

func (w *listWorld) judge(id string, pass bool) {
	l := w.loops[id]
	e := Submit{About: About{Step: l.ActiveStep.ID}}
	for _, c := range l.Goal.Where(CheckJudge, Pending) {
		e.Verdicts = append(e.Verdicts, Verdict{Check: c.ID, Pass: pass, Reason: "because"})
	}
	w.must(id, e)
	w.turn(id, Result{})
}

// workOf names the file that does a task.
func workOf(l Loop) string {
	if l.IsTask() {
		return "did-" + l.Goal.Task.ID
	}
	return "did-the-rest"
}

// doWell ends a loop's running step as an able agent and an honest judge would.
func (w *listWorld) doWell(id string) {
	switch l := w.loops[id]; l.ActiveStep.Kind {
	case StepBuild:
		w.build(id, EndFinished, workOf(l), "mended", l.ID+"."+l.ActiveStep.ID)
	case StepJudge:
		w.judge(id, !l.IsTask() || slices.Contains(filesOf(l.Commit), workOf(l)))
	default:
		w.perform(id)
	}
}

// settle does all steps well until none is left.
func (w *listWorld) settle() {
	for n := 0; len(w.stepping()) > 0; n++ {
		if n > 5000 {
			w.fatalf("the list never comes to rest")
		}
		w.doWell(w.stepping()[0])
	}
}
