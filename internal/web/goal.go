package web

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
)

// goal is a goal loop or a pipeline that has started.
type goal struct {
	engine.Detail
	// iterations has the oldest first, and the baseline as number 0.
	iterations []iteration
	// live is the end of the transcript of the step in hand.
	live  []item
	spent loop.Usage
}

type iteration struct {
	number int
	steps  []loop.Record
	// results holds the last word on each check, by its id.
	results map[int]loop.Status
}

func (it iteration) name() string {
	switch {
	case slices.ContainsFunc(it.steps, func(s loop.Record) bool { return s.Purpose == loop.ForPlan }):
		return "Planning"
	case it.number == 0:
		return "Baseline"
	}
	return "Iteration " + strconv.Itoa(it.number)
}

func overview(r *request) view {
	d := ask(r, api.Show, r.ref())
	if d.Kind == loop.KindScheduled {
		return schedule(r, d)
	}
	if d.State == loop.Planning || d.State == loop.Queued {
		return view{d.Name, editPage(openEditor(r, d))}
	}
	g := goal{Detail: d, iterations: iterations(ask(r, api.History, r.ref()).Steps), spent: d.Spent()}
	if d.Step != nil {
		g.live = items(ask(r, api.Log, engine.LogQuery{Ref: r.ref(), Step: d.Step.ID, Backward: true}).Entries)
		g.spent = g.spent.Plus(ask(r, api.Watch, engine.Watch{Ref: r.ref(), After: d.LastLine}).Live.Usage)
	}
	return view{d.Name, goalPage(g)}
}

// iterations groups the steps since the loop last started, or started over.
func iterations(steps []loop.Record) (all []iteration) {
	for _, s := range steps {
		if s.Purpose == loop.ForSeal || s.Purpose == loop.ForPrepare {
			continue
		}
		if s.Purpose == loop.ForBaseline {
			all = nil
		}
		if s.Purpose.Role() == "" && s.Purpose != loop.ForLand && stepMood(s) == passed && len(s.Result.Checks) == 0 {
			continue // A round with no command has nothing to show.
		}
		// A recheck after a stopped build has the number of the iteration before.
		if len(all) == 0 || s.Number > all[len(all)-1].number {
			all = append(all, iteration{number: s.Number, results: map[int]loop.Status{}})
		}
		it := &all[len(all)-1]
		it.steps = append(it.steps, s)
		for _, v := range s.Verdicts {
			it.results[v.Check] = statusOf(v.Pass)
		}
		if s.Result != nil && s.Purpose != loop.ForMeasure {
			for _, c := range s.Result.Checks {
				it.results[c.ID] = statusOf(c.Passed)
			}
		}
	}
	return all
}

func statusOf(passed bool) loop.Status {
	if passed {
		return loop.Passed
	}
	return loop.Failed
}

// stepMood says how a step went.
func stepMood(s loop.Record) mood {
	switch r := s.Result; {
	case r == nil:
		return working
	case r.End == loop.EndStopped, r.End == loop.EndInterrupted, r.End == loop.EndUsageLimit:
		return resting
	case r.End != loop.EndFinished, r.SetupFailure != nil,
		slices.ContainsFunc(r.Checks, func(c loop.CheckResult) bool { return !c.Passed }),
		slices.ContainsFunc(s.Verdicts, func(v loop.Verdict) bool { return !v.Pass }):
		return failed
	}
	return passed
}

var stepNames = map[loop.Purpose]string{
	loop.ForPrepare: "Preparation", loop.ForPlan: "Plan", loop.ForBuild: "Build", loop.ForJudge: "Verdicts",
	loop.ForBaseline: "Commands", loop.ForRound: "Commands", loop.ForOriginals: "With the locked files put back",
	loop.ForConfirm: "On a clean checkout", loop.ForMeasure: "Measurement", loop.ForCombine: "Combined with the base", loop.ForLand: "Landing",
}

func checksOf(v loop.View, keep func(loop.CheckView) bool) []loop.CheckView {
	return where(v.Checks, keep)
}

func isProposed(c loop.CheckView) bool { return c.Status == loop.Proposed }
func isAccepted(c loop.CheckView) bool { return c.Status != loop.Proposed }
func isManual(c loop.CheckView) bool   { return c.Kind == loop.CheckManual }
func isUnticked(c loop.CheckView) bool { return isManual(c) && c.Status != loop.Passed }

func (g goal) about(check int) string {
	for _, c := range g.Checks {
		if c.ID == check {
			return c.About
		}
	}
	return "A check that has since been removed"
}

func history(r *request) view {
	d, h := ask(r, api.Show, r.ref()), ask(r, api.History, r.ref())
	slices.Reverse(h.Lines)
	return view{d.Name, historyPage(d, h.Lines)}
}

// stepTranscript shows a stretch of one step's transcript: its end, unless a cursor is given.
func stepTranscript(r *request) view {
	d, before := ask(r, api.Show, r.ref()), r.index("before")
	log := ask(r, api.Log, engine.LogQuery{Ref: r.ref(), Step: r.PathValue("step"), Cursor: int64(before), Backward: true})
	return view{d.Name, stepPage(d, log, before > 0)}
}

func stepTail(r *request) templ.Component {
	log := ask(r, api.Log, engine.LogQuery{Ref: r.ref(), Step: r.PathValue("step"), Backward: true})
	return tail(items(log.Entries), false)
}

// gist gives what the builder said of an iteration, after how its checks went.
func (it iteration) gist() string {
	var words []string
	if n := len(it.results); n > 0 {
		passing := where(slices.Collect(maps.Values(it.results)), func(s loop.Status) bool { return s == loop.Passed })
		words = append(words, fmt.Sprintf("%d of %d passed", len(passing), n))
	}
	if s := it.steps[0]; s.Result != nil {
		words = append(words, plain(loop.Title(s.Result.Reply, 160)))
	}
	return joinFacts(words...)
}

// stepFacts says how long a step took, what it cost, and on which worker it ran.
func stepFacts(s loop.Record) string {
	facts := []string{loop.Roughly(s.Ended.Sub(s.Started)), s.Result.Usage.Words()}
	if s.Result.Host != "" {
		facts = append(facts, "on "+s.Result.Host)
	}
	return joinFacts(facts...)
}
