package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// run is one run of a scheduled loop, with the end of its transcript.
type run struct {
	loop.Run
	of ops.Detail
	// step is the one that output comes from.
	step   string
	output ops.Log

	followUps []chat.View
	// repair mends what a guard's run found. It has no ID if there is none, or if it has been removed.
	repair loop.View
}

// runRef names the run in the path.
func (r *request) runRef() ops.Ref {
	return ops.Ref{Name: r.PathValue("loop") + ":" + r.PathValue("run")}
}

func schedule(r *request, d ops.Detail) pageContent {
	var lostMemory int
	if slices.ContainsFunc(d.Alerts, func(a loop.Alert) bool { return a.Kind == loop.AlertMemory }) {
		q := ops.MemoryQuery{Ref: r.ref()}
		lostMemory = versionToRestore(ask(r, api.Memory, q), ask(r, api.MemoryLog, q))
	}
	return pageContent{d.Name, schedulePage(d, ask(r, api.Runs, r.ref()), lostMemory)}
}

func pausedItself(v loop.View) bool {
	return v.State == loop.Paused && v.Reason != "" && !lacksWorker(v)
}

func metUsageLimit(v loop.View) bool {
	return v.State == loop.Active && v.Step == nil && v.LastRun != nil && v.LastRun.Reason == loop.EndUsageLimit
}

// start starts a draft or a run. Resuming an active loop only makes Rondo forget its agent's usage limit.
func start(r *request) string {
	if r.on("despite-limit") {
		ask(r, api.Resume, api.Resumption{Target: r.target()})
	}
	started := ask(r, api.Run, r.target())
	if started.Created != nil {
		r.warn(started.Created.Warnings)
	}
	return ""
}

func showRun(r *request) pageContent {
	d := ask(r, api.Show, r.runRef())
	if d.Run == nil {
		return notFound(r)
	}
	v := run{Run: *d.Run, of: d, step: cmp.Or(d.Run.Step, d.Run.Red.Round), repair: r.catalog().loop(d.Run.Red.Repair)}
	v.followUps = ask(r, api.ListChats, chat.Filter{LoopID: d.ID, Run: v.Number})
	if v.Status == loop.RunRunning && d.Step != nil {
		v.step = d.Step.ID
	}
	v.step = cmp.Or(v.step, strings.Join(last(v.Steps, 1), ""))
	if v.step != "" {
		v.output = ask(r, api.Log, ops.LogQuery{Ref: r.ref(), Step: v.step, Backward: true})
	}
	return pageContent{d.Name, runPage(v)}
}

// upcoming previews the schedule that is being typed.
func upcoming(r *request) templ.Component {
	if r.text("schedule") == "" {
		return templ.NopComponent
	}
	return nextTimes(ask(r, api.Next, ops.TimesQuery{Schedule: r.text("schedule"), TZ: r.text("tz")}))
}

func destinations(r *request) templ.Component {
	var choices []string
	for _, provider := range ask(r, api.Choices, api.Folder{Dir: r.dir()}).Providers {
		choices = append(choices, provider)
		// A provider that cannot list is still a choice.
		existing, _ := api.Destinations.Call(r.Context(), r.server, api.Provider{Name: provider})
		for _, d := range existing {
			choices = append(choices, provider+":"+d.ID)
		}
	}
	return options(choices)
}

// approveRun leads to the loop that lands the run's changes.
func approveRun(r *request) string {
	approval := r.approval()
	approval.Ref, approval.Seen = r.runRef(), r.text("commit")
	return link(ask(r, api.Approve, approval).View)
}

func followUp(r *request) string {
	c := ask(r, api.OpenChat, chat.Opening{Run: r.runRef().Name})
	ask(r, api.SendChat, chat.Message{Ref: chat.Ref{ID: c.Chat.ID}, Text: r.text("text")})
	r.warn(c.Warnings)
	return chatLink(c.Chat)
}

// continueRun opens a chat on a run's files, or puts to the person what must be decided first.
func continueRun(r *request) string {
	c := ask(r, api.ContinueRun, chat.Continuation{Ref: r.runRef(), New: r.on("new"), FromSource: r.on("from-source")})
	switch {
	case c.Existing != nil:
		r.question = continueExisting(r.URL.Path, *c.Existing)
	case c.Gone != "":
		r.question = continueFromSource(r.URL.Path+"?"+url.Values{"new": {r.FormValue("new")}, "from-source": {"1"}}.Encode(), c.Gone)
	case c.Opened != nil:
		r.warn(c.Warnings)
		return chatLink(c.Chat)
	}
	return ""
}

func runFacts(r loop.Run) string {
	return capital(text.Facts(string(r.Trigger), r.Took(time.Now()), either(r.Usage == spec.Usage{}, "", usageLabel(r.Usage))))
}
