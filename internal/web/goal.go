package web

import (
	"cmp"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
)

// goal is a goal loop or a pipeline that has started.
type goal struct {
	ops.Detail
	// iterations has the oldest first, and the baseline as number 0.
	iterations []iteration
	// live is the end of the transcript of the running step.
	live  []item
	spent spec.Usage
}

func overview(r *request) pageContent {
	d := ask(r, api.Show, r.ref())
	if d.Kind == spec.KindScheduled {
		return schedule(r, d)
	}
	if unstarted(d.View) {
		return pageContent{d.Name, editPage(openEditor(r, d))}
	}
	g := goal{Detail: d, iterations: iterations(ask(r, api.History, r.ref()).Steps), spent: d.Spent()}
	if d.Step != nil {
		g.live = items(ask(r, api.Log, ops.LogQuery{Ref: r.ref(), Step: d.Step.ID, Backward: true}).Entries)
		g.spent = g.spent.Plus(ask(r, api.Watch, ops.Watch{Ref: r.ref(), After: d.LastLine}).Live.Usage)
	}
	return pageContent{d.Name, goalPage(g)}
}

func isProposed(c loop.CheckView) bool { return c.Status == loop.Proposed }
func isAccepted(c loop.CheckView) bool { return c.Status != loop.Proposed }
func isManual(c loop.CheckView) bool   { return c.Kind == loop.CheckManual }
func isUnticked(c loop.CheckView) bool { return isManual(c) && c.Status != loop.Passed }

func (r *request) pausing() api.Pausing { return api.Pausing{Target: r.target()} }

func (r *request) message() api.Message { return api.Message{Target: r.target(), Text: r.text("text")} }

func (r *request) onCheck() api.OnCheck {
	return api.OnCheck{Target: r.target(), Check: r.index("check")}
}

// requestURL is the address of the loop's pull request, if it has one.
func (g goal) requestURL() string {
	return cmp.Or(orElse(g.PullRequest, loop.RequestView{}).URL, orElse(g.Landing, loop.Landing{}).URL)
}

// followedRequest is the form's choice for a pull request that the loop then follows.
const followedRequest = "pr-follow"

func (r *request) approval() api.Approval {
	way, follow := loop.Way(r.text("land")), r.text("land") == followedRequest
	return api.Approval{
		Target: r.target(), Land: either(follow, loop.ByPR, way), Follow: follow, NoSquash: r.on("no-squash"),
		Message: r.text("message"), AcceptTests: r.on("accept-tests"), Unverified: r.on("unverified"),
	}
}

func (r *request) rejection() api.Rejection {
	return api.Rejection{Message: r.message(), RestoreTests: r.on("restore-tests"), Task: r.text("task")}
}

func (r *request) resumption() api.Resumption {
	return api.Resumption{
		Target: r.target(), Note: r.text("text"), MaxIterations: optional(r, "max-iterations", spec.ParseCount[int]),
	}
}
