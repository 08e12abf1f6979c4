package loop

import (
	"slices"
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// View is a loop as scripts and faces see it. Its JSON is a contract.
type View struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Slug    string    `json:"slug"`
	Project string    `json:"project"`
	Kind    spec.Kind `json:"kind"`
	State   State     `json:"state"`
	Reason  Reason    `json:"reason,omitempty"`
	// Cause says more of the reason, and Next is what the person can do about it.
	// Detail is both, in the words of the terminal.
	Cause  string        `json:"cause,omitempty"`
	Next   []next.Action `json:"next,omitempty"`
	Detail string        `json:"detail,omitempty"`
	// Parent is the id of the loop that started this one, such as the guard of a repair.
	Parent string `json:"parent,omitempty"`
	// AdoptedRun is the number of the parent's run whose changes the loop lands, if that is what it is for.
	AdoptedRun int `json:"adopted_run,omitempty"`
	// Subject identifies the settings, plan, question or commit that a decision would be about.
	Subject string `json:"subject,omitempty"`
	// Hold is why a queued loop has not started.
	Hold Hold `json:"hold,omitempty"`
	// Error is why the last thing that the person asked for failed.
	Error string `json:"error,omitempty"`
	// NeedsPerson is set while the loop cannot go on without them.
	NeedsPerson bool `json:"needs_person,omitempty"`
	// Busy is set while the loop moves on by itself.
	Busy bool      `json:"busy,omitempty"`
	Step *StepView `json:"step,omitempty"`
	// Pausing is set while a goal loop is to halt after that step.
	Pausing bool `json:"pausing,omitempty"`

	Iteration     int         `json:"iteration"`
	MaxIterations int         `json:"max_iterations,omitempty"`
	Branch        string      `json:"branch"`
	Commit        string      `json:"commit"`
	Checks        []CheckView `json:"checks"`
	Question      string      `json:"question,omitempty"`
	Digest        string      `json:"digest,omitempty"`
	ResumeAt      time.Time   `json:"resume_at,omitzero"`
	// Evidence is set once the work has passed the command checks.
	Evidence *EvidenceView `json:"evidence,omitempty"`
	// PullRequest is set once the loop follows one.
	PullRequest *RequestView `json:"pull_request,omitempty"`

	// TaskFile and Tasks are those of a task list. Task is the id of the task that one of its loops does.
	TaskFile string     `json:"task_file,omitempty"`
	Tasks    []TaskView `json:"tasks,omitempty"`
	Task     string     `json:"task,omitempty"`

	// Scheduled loops. Their Iteration is the number of the latest run.
	Schedule      string `json:"schedule,omitempty"`
	ScheduleWords string `json:"schedule_words,omitempty"`
	TZ            string `json:"tz,omitempty"`
	Destination   string `json:"destination,omitempty"`
	// RequestURL is the pull request that holds the work of its runs, as far as it knows.
	RequestURL string `json:"request_url,omitempty"`
	// Manual is set if the loop has no times, and so nothing to pause.
	Manual  bool      `json:"manual,omitempty"`
	Memory  *bool     `json:"memory,omitempty"`
	NextRun time.Time `json:"next_run,omitzero"`
	// LastRun is the current run, or else the last that was begun, with its text cut short.
	LastRun *Run `json:"last_run,omitempty"`

	// Alerts is what it has in the inbox, the most important first. Alert is the
	// first of them, unless the loop's state is why it needs the person.
	Alerts []Alert `json:"alerts,omitempty"`
	Alert  *Alert  `json:"alert,omitempty"`

	spec.Profile
	Permission spec.Permission `json:"permission"`
	CostUSD    float64         `json:"cost_usd"`
	Tokens     int64           `json:"tokens"`
	CreatedAt  time.Time       `json:"created_at"`
	// Since is when the loop came into its state.
	Since time.Time `json:"since"`
}

// EvidenceLine is one of the few lines that every face, the pull request and
// the judge show of the evidence.
type EvidenceLine struct {
	Tone Tone   `json:"tone"`
	Text string `json:"text"`
}

// EvidenceView is the evidence, with the lines that say it.
type EvidenceView struct {
	Evidence
	Lines []EvidenceLine `json:"lines"`
}

// StepView is the running step.
type StepView struct {
	ID        string    `json:"id"`
	Kind      StepKind  `json:"purpose"`
	Number    int       `json:"number"`
	StartedAt time.Time `json:"started_at"`
}

// CheckView is a check and what is known of it.
type CheckView struct {
	ID     int       `json:"id"`
	Kind   CheckKind `json:"kind"`
	About  string    `json:"about"`
	Status Status    `json:"status"`
	Run    string    `json:"run,omitempty"`
	Reason string    `json:"reason,omitempty"`
	Source Source    `json:"source,omitempty"`
}

func (c Check) view() CheckView {
	v := CheckView{ID: c.ID, Kind: c.Kind, About: c.About, Status: c.Status, Run: c.Command.Run, Source: c.Source}
	if c.Status != Pending {
		v.Reason = c.Reason
	}
	return v
}

// View returns the facts that faces show of a loop. Package view adds the words.
func (l Loop) View() View {
	v := View{
		ID: l.ID, Name: l.Spec.Name, Slug: l.Slug, Project: l.Project, Kind: l.Spec.Kind,
		State: l.State, Reason: l.Reason, Cause: l.Detail, Next: l.Next, Busy: l.Busy(), MaxIterations: l.Spec.MaxIterations,
		Branch: l.Branch(), Commit: l.Commit, Checks: []CheckView{}, Profile: l.Spec.Profile, Permission: l.Spec.Permission,
		CostUSD: l.Usage.CostUSD, Tokens: l.Usage.Tokens, CreatedAt: l.Created, Since: l.Since,
	}
	if w := l.ActiveStep; w != nil {
		v.Step = &StepView{ID: w.ID, Kind: w.Kind, Number: w.Number, StartedAt: w.Started}
	}
	if l.Scheduled != nil {
		l.Scheduled.fill(&v, l)
	}
	if g := l.Goal; g != nil {
		v.Subject, v.Parent = l.Subject(), l.Parent
		v.AdoptedRun = g.Adoption.Run
		v.Iteration, v.Question, v.ResumeAt = g.Iteration, g.Question, l.WakeAt
		v.Pausing = g.Pausing && l.Busy()
		v.NeedsPerson = l.State == Review || l.State == Halted && l.Reason != ReasonPaused || l.Reason == ReasonPrepared
		if g.Proof.Originals {
			v.Evidence = &EvidenceView{Evidence: g.Proof.Evidence}
		}
		if l.State == Review || l.State == Planning {
			v.Error = g.LastError
		}
		for _, c := range g.Checks {
			v.Checks = append(v.Checks, c.view())
		}
		l.fillTasks(&v)
		if g.Following != nil {
			g.Following.fill(&v)
		}
	}
	l.Alerts.fill(&v)
	return v
}

// Spent returns what the loop has used in all.
func (v View) Spent() spec.Usage { return spec.Usage{Tokens: v.Tokens, CostUSD: v.CostUSD} }

// The exit codes of commands that follow a loop until it rests.
const (
	ExitMet     = 0
	ExitError   = 1
	ExitUsage   = 2
	ExitHalted  = 3
	ExitWaiting = 4
)

// ExitCode says how a loop that has come to rest ended.
func (v View) ExitCode() int {
	unmet := slices.ContainsFunc(v.Checks, func(c CheckView) bool { return c.Status != Passed })
	switch {
	case v.LastRun != nil:
		return v.LastRun.ExitCode()
	case v.Kind == spec.KindScheduled:
		return ExitMet
	case v.Error != "":
		return ExitError
	case v.Reason.AsksPerson(), v.State == Review && unmet, v.State == Planning:
		return ExitWaiting
	case v.PullRequest != nil && (v.PullRequest.Standing == StandingStuck || v.State == Review):
		return ExitWaiting
	case v.State == Halted, v.PullRequest != nil && v.PullRequest.State == RequestClosed:
		return ExitHalted
	}
	return ExitMet
}

// Line is one of a loop's events.
type Line struct {
	Seq  int64     `json:"seq"`
	At   time.Time `json:"at"`
	Tone Tone      `json:"tone"`
	Text string    `json:"text"`
	// By names the token of whoever caused it, if someone did.
	By string `json:"by,omitempty"`
}

// DaySpend is what all loops spent on one day.
type DaySpend struct {
	Day string `json:"day"`
	spec.Usage
}
