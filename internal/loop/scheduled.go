package loop

import (
	"slices"
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// Scheduled is the progress of a scheduled loop. Its next time is the loop's WakeAt.
type Scheduled struct {
	// Words describes the schedule.
	Words  string `json:"words,omitempty"`
	Manual bool   `json:"manual,omitempty"`
	// Slot is the last time that came due. If the clock takes a small step
	// back, none up to it comes due again.
	Slot time.Time `json:"slot,omitzero"`
	// Armed is what the clock read when the next time was chosen.
	Armed time.Time `json:"armed,omitzero"`

	// Runs is the number of the latest record in the history.
	Runs int `json:"runs,omitempty"`
	// ActiveRun is the current run, and Last the one before, in brief.
	ActiveRun *ActiveRun `json:"pass,omitempty"`
	Last      *Run       `json:"last,omitempty"`
	// Pending is the run that waits to start, if one does. It is replaced, and never changed in place.
	Pending *DueRun `json:"pending,omitempty"`
	// Began is when a run last got one of the machine's slots.
	Began time.Time `json:"began,omitzero"`
	// Seen is the branch as the last successful run found it.
	Seen BranchState `json:"seen,omitzero"`

	// These count what has gone wrong in a row.
	Failures int      `json:"failures,omitempty"`
	Misses   int      `json:"misses,omitempty"`
	Refusals Refusals `json:"refusals,omitzero"`
	// Outages counts the tries of a due run that met one, and CutShort those whose work a usage limit ended.
	Outages  int `json:"outages,omitempty"`
	CutShort int `json:"cut_short,omitempty"`

	// Memory is the number of its present version, or 0 if it never had any.
	Memory int `json:"memory,omitempty"`
	// Made lists the destinations that may exist and must be removed.
	Made []Made `json:"made,omitempty"`
	// Request is the pull request that holds its runs' work, until a run finds it closed.
	Request OwnRequest `json:"request,omitzero"`
	// Guard is what a guard knows of its branch.
	Guard Guard `json:"guard,omitzero"`
}

// ActiveRun is a run in progress. Like a Goal it holds only facts, from which advance picks the next step.
type ActiveRun struct {
	Run
	News News `json:"news,omitzero"`
	// Admitted is set once the gate has let it through.
	Admitted bool `json:"admitted,omitempty"`
	// Destination is the name chosen for a new one, and Arrived is set when it is ready.
	Destination string `json:"destination,omitempty"`
	Arrived     bool   `json:"arrived,omitempty"`
	// Remembers is set if the agent was given memory, in the version Memory.
	Remembers bool `json:"remembers,omitempty"`
	Memory    int  `json:"memory,omitempty"`
	// Worked is set once an agent has done anything in it.
	Worked bool `json:"worked,omitempty"`
	// SetAside lists the fallbacks that it found unable to work.
	SetAside []string `json:"set_aside,omitempty"`
	// Closed is what the output of its last step named.
	Closed Closed `json:"closed,omitempty"`
	// Losses counts the workers that were lost under its steps.
	Losses int `json:"losses,omitempty"`
	// Spec is the settings that it began with. An edit counts from the next run.
	Spec   spec.Spec `json:"spec"`
	Search Search    `json:"search,omitzero"`
}

// News is what has happened on the source branch since the last successful run.
type News struct {
	// From and To bound the new commits. From is empty if the whole history is new.
	From  string `json:"from,omitempty"`
	To    string `json:"to"`
	Count int    `json:"count,omitempty"`
	// Rewritten is set if the commit last seen is no longer on the branch.
	Rewritten bool `json:"rewritten,omitempty"`
	// Stale says why To may be out of date.
	Stale string `json:"stale,omitempty"`
	// Offline is set if that is because the remote could not be reached.
	Offline bool `json:"offline,omitempty"`
}

// BranchState is where the source branch was at some time.
type BranchState struct {
	Commit string    `json:"commit"`
	At     time.Time `json:"at"`
}

func (s *Scheduled) clone() *Scheduled {
	c := *s
	c.Made = slices.Clone(s.Made)
	if s.ActiveRun != nil {
		p := *s.ActiveRun
		p.Remarks = slices.Clone(p.Remarks)
		p.Steps = slices.Clone(p.Steps)
		p.Search.Suspects = slices.Clone(p.Search.Suspects)
		c.ActiveRun = &p
	}
	return &c
}

// What happens only to scheduled loops.
type (
	// SetMemory is the person's new text for the memory.
	SetMemory struct {
		event
		Text string
		// Base, if set, is the version that they edited.
		Base *int
		// Restores is the version that Text is a copy of, if any.
		Restores int
	}
	// Report is what the agent says of its run.
	Report struct {
		About
		Outcome Outcome
		Summary string
	}
	// Fetched is the good end of a StepFetch step.
	Fetched struct {
		About
		News News
		// Destination is a fresh name, if the loop makes one for each run.
		Destination string
		// On is set if the run begins with the changes of the loop's open pull request. RequestClosed says that it is no longer open.
		On            Foundation
		RequestClosed bool
		Remarks       []string
		// Suspects and Installs are for a guard.
		Suspects []string
		Installs []Install
	}
	// Released is the end of a StepRelease step. Left lists what is still there.
	Released struct {
		About
		Left  []Made
		Error string
	}
	// Sweep has the loop remove destinations that earlier runs left behind.
	Sweep struct{ event }
)

// What only scheduled loops want done.
type (
	// KeepRun writes a run into the history.
	KeepRun struct {
		action
		Run Run
	}
	// Remember stores a version of the memory.
	Remember struct {
		action
		Version MemoryVersion
	}
)

// fill adds to a view what is particular to a scheduled loop.
func (s *Scheduled) fill(v *View, l Loop) {
	v.Iteration = s.Runs
	v.Schedule = l.Spec.Schedule
	v.ScheduleWords = s.Words
	v.TZ = l.Spec.TZ
	v.NextRun = l.WakeAt
	v.Manual = s.Manual
	v.Memory = new(!l.Spec.NoMemory)
	v.LastRun = s.Last
	v.Destination = l.Spec.Destination
	if i := slices.IndexFunc(s.Made, Made.Confirmed); v.Destination == "" && i >= 0 {
		v.Destination = s.Made[i].Provider // An earlier run left one behind.
	}
	if s.ActiveRun != nil {
		v.LastRun = s.ActiveRun.brief()
	}
	if s.ActiveRun != nil && l.ActiveStep != nil && l.ActiveStep.Unplaced {
		v.Reason = ReasonNoWorker
		v.Cause, v.Next = noWorker, []next.Action{startWorker(s.ActiveRun.Spec.Pool)}
	}
	if p := l.pending(); p != nil {
		p.fill(v, l.Spec.TZ)
	}
	v.Checks = s.Guard.views(l.Spec)
	v.RequestURL = s.Request.URL
	// Whoever follows a run sees its changes land.
	v.Busy = v.Busy || slices.ContainsFunc(l.OpenLandings(), func(c Child) bool { return c.State == Running })
}

// brief returns the run with little enough text to be listed by the thousand.
func (r Run) brief() *Run {
	const most = 500
	r.Summary = text.Clip(r.Summary, most)
	r.Error = text.Clip(r.Error, most)
	r.GateOutput = text.Clip(r.GateOutput, most)
	return &r
}
