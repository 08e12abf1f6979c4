package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
)

// glance is what the home page shows.
type glance struct {
	needing, running, next listing
	spend                  spendChart
}

const spendDays = 14

func home(r *request) view {
	w := r.world()
	if len(w.loops)+len(w.chats) == 0 {
		return view{"Home", welcome()}
	}
	g := glance{
		needing: w.needing(),
		running: w.pick(
			func(v loop.View) bool { return moodOf(v) == working },
			func(c chat.View) bool { return chatMood(c) == working },
		),
		next: w.pick(
			func(v loop.View) bool {
				return moodOf(v) == queued || !v.NextRun.IsZero() && v.Step == nil && !v.NeedsPerson
			},
			func(c chat.View) bool { return chatMood(c) == scheduled },
		),
		spend: chartSpend(ask(r, api.Spend, api.SpendQuery{Days: spendDays})),
	}
	slices.SortStableFunc(g.next.loops, func(a, b loop.View) int { return moment(a).Compare(moment(b)) })
	return view{"Home", homePage(g)}
}

// moment is the time that a list gives for a loop: when it moves next, or else when it last did.
func moment(v loop.View) time.Time {
	if v.Alert != nil {
		return v.Alert.At
	}
	return cmp.Or(v.NextRun, v.ResumeAt, v.Since)
}

func projectList(r *request) view {
	p := r.world().project(r.dir())
	archived := where(ask(r, api.ListChats, chat.Filter{Archived: true}), func(c chat.View) bool { return c.Project == p.dir })
	return view{projectName(p.dir), projectPage(p, archived)}
}
