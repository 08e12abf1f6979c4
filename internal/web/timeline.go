package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

type iteration struct {
	number int
	steps  []loop.Record
	// results holds the latest result of each check, by its id.
	results map[int]loop.Status
}

func (it iteration) name() string {
	switch {
	case slices.ContainsFunc(it.steps, func(s loop.Record) bool { return s.Kind == loop.StepPlan }):
		return "Planning"
	case it.number == 0:
		return "Baseline"
	}
	return "Iteration " + strconv.Itoa(it.number)
}

// summaryLine gives what the builder said of an iteration, after its number and how its checks went.
func (it iteration) summaryLine(metric *loop.Metric) string {
	var words []string
	for _, a := range orElse(metric, loop.Metric{}).Attempts {
		if a.Iteration == it.number {
			words = append(words, capital(a.Outcome()))
		}
	}
	if n := len(it.results); n > 0 {
		passing := where(slices.Collect(maps.Values(it.results)), func(s loop.Status) bool { return s == loop.Passed })
		words = append(words, fmt.Sprintf("%d of %d passed", len(passing), n))
	}
	if s := it.steps[0]; s.Result != nil {
		words = append(words, plain(text.Title(s.Result.Reply, 160)))
	}
	return text.Facts(words...)
}

// iterations groups the steps since the loop last started, or started over.
func iterations(steps []loop.Record) (all []iteration) {
	for _, s := range steps {
		if s.Kind == loop.StepSeal || s.Kind == loop.StepPrepare {
			continue
		}
		if s.Kind == loop.StepBaseline {
			all = nil
		}
		if s.Kind.Role() == "" && s.Kind != loop.StepLand && s.Kind != loop.StepPush && iconOfStep(s) == passed && len(s.Result.Checks) == 0 {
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
		if s.Result != nil && s.Kind != loop.StepMeasure && s.Kind != loop.StepProof && s.Kind != loop.StepRebaseline {
			for _, c := range s.Result.Checks {
				it.results[c.ID] = statusOf(c.Holds())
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

// stepName is a step's heading. A kind that has no shorter name is called by what it does.
func stepName(kind loop.StepKind) string { return cmp.Or(stepNames[kind], kind.Doing()) }

var stepNames = map[loop.StepKind]string{
	loop.StepPrepare: "Preparation", loop.StepPlan: "Plan", loop.StepBuild: "Build", loop.StepJudge: "Verdicts",
	loop.StepBaseline: "Commands", loop.StepRound: "Commands", loop.StepOriginals: "With the locked files put back",
	loop.StepRebaseline: "The baseline again", loop.StepProof: "The new tests, without the change",
	loop.StepConfirm: "On a clean checkout", loop.StepMeasure: "Measurement", loop.StepCombine: "Combined with the base",
	loop.StepLand: "Landing", loop.StepPush: "Push to the pull request",
}

// stepFacts says how long a step took, what it cost, whose turn it was, and on which worker it ran.
func stepFacts(s loop.Record) string {
	facts := []string{text.Roughly(s.Ended.Sub(s.Started)), s.Result.Usage.Words()}
	if s.Agent != "" {
		facts = append(facts, "by "+s.Who())
	}
	if s.Result.Host != "" {
		facts = append(facts, "on "+s.Result.Host)
	}
	return text.Facts(facts...)
}
