package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/view"
)

// homeLists is what the home page shows.
type homeLists struct {
	needing, running, next, idle listing
	spend                        spendChart
	// noService is set if schedules would stop at a restart.
	noService bool
}

const spendDays = 14

func home(r *request) pageContent {
	w := r.catalog()
	if len(w.loops)+len(w.chats) == 0 {
		return pageContent{"Home", welcome()}
	}
	g := homeLists{
		needing: w.needing(),
		running: w.pick(isRunning, func(c chat.View) bool { return iconOfChat(c) == working }),
		next:    w.pick(isUpNext, func(c chat.View) bool { return iconOfChat(c) == scheduled }),
		idle:    listing{loops: where(w.loops, isIdle)},
		spend:   chartSpend(ask(r, api.Spend, api.SpendQuery{Days: spendDays})),
	}
	g.noService = slices.ContainsFunc(w.loops, view.HasTimeToCome) && ask(r, api.ServerStatus, api.None{}).NeedsService()
	slices.SortStableFunc(g.next.loops, func(a, b loop.View) int { return moment(a).Compare(moment(b)) })
	return pageContent{"Home", homePage(g)}
}

func isRunning(v loop.View) bool { return iconOfLoop(v) == working }

func isUpNext(v loop.View) bool {
	return iconOfLoop(v) == queued || !v.NextRun.IsZero() && v.Step == nil && !v.NeedsPerson
}

// isIdle holds for every unfinished loop that no other list has.
func isIdle(v loop.View) bool {
	return v.State != loop.Done && !v.NeedsPerson && !isRunning(v) && !isUpNext(v)
}

// moment is the time that a list gives for a loop: when it moves next, or else when it last did.
func moment(v loop.View) time.Time {
	if v.Alert != nil {
		return v.Alert.At
	}
	return cmp.Or(view.NextStart(v), v.ResumeAt, v.Since)
}

func projectList(r *request) pageContent {
	p := r.catalog().project(r.dir())
	archived := where(ask(r, api.ListChats, chat.Filter{Archived: true}), func(c chat.View) bool { return c.Project == p.dir })
	return pageContent{projectName(p.dir), projectPage(p, archived)}
}
