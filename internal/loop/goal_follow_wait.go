package loop

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// Standing says whose turn it is on a pull request for which the agent has nothing to do.
type Standing string

// The standings.
const (
	StandingPending Standing = "pending" // the forge has yet to speak
	StandingReady   Standing = "ready"
	StandingStuck   Standing = "stuck" // something is wrong that only a person can put right
)

// Watch is what a loop remembers from one look at its pull request to the next.
type Watch struct {
	Standing Standing `json:"standing,omitempty"`
	// Digest changes when anything on the request does, and QuietSince is when it last did.
	Digest     string    `json:"digest,omitempty"`
	QuietSince time.Time `json:"quiet_since,omitzero"`
	// HeadSince is when the head was pushed, or first seen.
	HeadSince time.Time `json:"head_since,omitzero"`
	// Jobs counts the jobs of the head, and Expected those of the head before it.
	Jobs     int `json:"jobs,omitempty"`
	Expected int `json:"expected,omitempty"`
	// Unpassed holds the first few jobs that have not passed.
	Unpassed []Job `json:"unpassed,omitempty"`
	// ConflictsUnknown is the forge's, at the last look.
	ConflictsUnknown bool `json:"conflicts_unknown,omitempty"`
	// Told is the head and the words of the last notice, so that none is sent twice.
	Told string `json:"told,omitempty"`
	// Failures counts the steps of the kind Failing that have failed in a row.
	Failing  StepKind `json:"failing,omitempty"`
	Failures int      `json:"failures,omitempty"`
}

const (
	// The pause between two looks is a quarter of the time since anything changed, within these bounds.
	shortestPause, longestPause = 15 * time.Second, 15 * time.Minute
	// startTime is how long CI is given to report its jobs on a new head. A project that is known to have CI is given lateTime.
	startTime, lateTime = 2 * time.Minute, 30 * time.Minute
	// patience is how long jobs may be pending, with nothing changing, before the person is told.
	patience = 6 * time.Hour
	// maxForgeFailures is about six hours of tries. A push that is refused is seldom a passing trouble.
	maxForgeFailures, maxPushFailures = 30, 4
)

// waitOnRequest waits on a request for which the agent has nothing to do.
func (m goalTransition) waitOnRequest(r PullRequest) {
	w, now := &m.g.Following.Watch, m.in.At
	if w.HeadSince.IsZero() {
		w.HeadSince = now
	}
	w.Unpassed = nil
	for _, job := range r.Jobs {
		if job.State != JobPassed && len(w.Unpassed) < maxNamed {
			job.Log = ""
			w.Unpassed = append(w.Unpassed, job)
		}
	}
	pause := m.pauseAfter(fmt.Sprint(r.Head.Tip, r.Jobs, r.Threads))
	// GitHub works conflicts out only when it is asked, and so anew after each move of the base.
	if r.ConflictsUnknown && !w.ConflictsUnknown || now.Sub(w.HeadSince) < startTime {
		pause = shortestPause
	}
	w.ConflictsUnknown = r.ConflictsUnknown
	standing, detail := m.standing(r)
	m.waitFor(pause, standing, detail)
}

// waitForForge waits for the forge's account of the request to agree with what git says of it.
func (m goalTransition) waitForForge() {
	m.waitFor(m.pauseAfter(m.g.Following.Head.Tip), StandingPending, "GitHub has yet to take in the latest push.")
}

// pauseAfter notes what was seen, and returns how long to wait for the next look.
func (m goalTransition) pauseAfter(seen string) time.Duration {
	w := &m.g.Following.Watch
	if digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(seen))); digest != w.Digest {
		w.Digest, w.QuietSince = digest, m.in.At
	}
	return min(max(m.in.At.Sub(w.QuietSince)/4, shortestPause), longestPause)
}

// gateWords ends the sentence which says that a request is ready.
var gateWords = map[MergeGate]string{
	"":                   "so it is ready to merge.",
	GateDraft:            "but it is still a draft.",
	GateChangesRequested: "but a reviewer who asked for changes has yet to approve.",
	GateReview:           "but it still needs an approving review.",
	GateBehind:           "but GitHub wants it brought up to date with its base first.",
	GateRules:            "but the rules of its base branch still block the merge.",
}

// standing says how a request stands, and why.
func (m goalTransition) standing(r PullRequest) (Standing, string) {
	f, now := m.g.Following, m.in.At
	var faults []string
	report := func(format string, pick func(Job) bool) {
		if names := jobNames(r.Jobs, pick); len(names) > 0 {
			faults = append(faults, fmt.Sprintf(format, text.List(names)))
		}
	}
	report("Failing on the base too, and so left alone: %s.", func(j Job) bool { return j.FailsOnBase })
	report("Failing, and the agent found nothing to change: %s.", func(j Job) bool { return j.State == JobFailed && !j.FailsOnBase })
	report("Cancelled, or waiting for a person to allow it: %s.", func(j Job) bool { return j.State == JobStopped })

	pending := jobNames(r.Jobs, func(j Job) bool { return j.State == JobPending })
	// A required job that has not reported yet shows only as the branch's rules blocking the merge.
	mayStart := len(r.Jobs) < max(f.Watch.Expected, 1) || r.Gate == GateRules
	overdue := len(r.Jobs) == 0 && (f.Watch.Expected > 0 || r.BaseHasJobs)
	standing, said, headAge := StandingPending, "", now.Sub(f.Watch.HeadSince)
	switch {
	case len(pending) > 0 && now.Sub(f.Watch.QuietSince) >= patience:
		standing, said = StandingStuck, fmt.Sprintf("Pending for more than %s: %s.", spec.Duration(patience), text.List(pending))
	case len(pending) > 0:
		said = "Waiting for " + text.List(pending) + "."
	case mayStart && headAge < startTime, overdue && headAge < lateTime:
		said = "Waiting for CI to start."
	case overdue:
		standing, said = StandingStuck, "No CI job has started on it, although the project has CI."
	case r.ConflictsUnknown:
		said = "GitHub is working out whether it conflicts."
	case len(faults) > 0:
		standing = StandingStuck
	case len(r.Jobs) == 0:
		standing, said = StandingReady, "It has no CI job, no comment is open and nothing conflicts"
	default:
		standing, said = StandingReady, "CI is green, no comment is open and nothing conflicts"
	}
	if standing == StandingReady {
		said += ", " + gateWords[r.Gate]
	}
	sentences := slices.Concat(text.Filled(said), faults)
	if ignored := f.authors(r, func(c Comment) bool { return !m.trusts(c) }); len(ignored) > 0 && standing != StandingPending {
		sentences = append(sentences, "Comments by "+text.List(ignored)+" were left out, since only those of people "+
			"who are known to have write access, and of trusted bots, count.")
	}
	return standing, strings.Join(sentences, " ")
}

func jobNames(jobs []Job, pick func(Job) bool) (names []string) {
	for _, job := range jobs {
		if pick(job) {
			names = append(names, job.Name)
		}
	}
	return slices.Compact(names)
}

// waitFor has the loop look at its request again after a pause, and tells the person if it is their turn.
func (m goalTransition) waitFor(pause time.Duration, standing Standing, detail string) {
	f := m.g.Following
	if m.g.Pausing {
		m.haltPaused()
		return
	}
	m.g.CheckOnly = false
	m.WakeAt = m.in.At.Add(pause)
	f.Unread = true
	f.Watch.Standing = standing
	news := detail != m.Detail
	m.setState(Waiting, ReasonPullRequest, detail, next.Resume.To("Look at it again now"))
	told := f.Head.Tip + detail
	switch {
	case standing == StandingPending && news:
		m.say(Info, "%s", detail)
	case standing == StandingPending, told == f.Watch.Told:
	case standing == StandingReady:
		m.say(Good, "%s", detail)
		m.do(Notify{Kind: "ready_to_merge", Text: detail + "\n" + f.URL})
	default:
		m.say(Warn, "%s", detail)
		m.do(Notify{Text: detail + "\n" + f.URL})
	}
	if standing != StandingPending {
		f.Watch.Told = told
	}
}

// pollIfDue reads the request. The loop stays waiting meanwhile, so that it takes no slot and does not flicker.
func (m goalTransition) pollIfDue() {
	if m.ActiveStep == nil && !m.in.At.Before(m.WakeAt) {
		m.WakeAt = time.Time{}
		m.begin(StepPoll)
	}
}

// lookAgain is for a person who resumes the loop: they may have changed something that it has read already.
func (m goalTransition) lookAgain() {
	f := m.g.Following
	if f == nil {
		return
	}
	f.Strangers = nil
	f.Watch.Failures = 0
	if w := m.ActiveStep; w != nil && w.Kind == StepPoll {
		w.Stale = true
		m.setState(Running, "", "")
	}
}

// endRequestStep ends a step on the pull request that went well, and reports whether its result counts.
func (m goalTransition) endRequestStep(commit string) (ActiveStep, bool) {
	w, r := m.endStep(Result{End: EndFinished, Commit: commit})
	if watch := &m.g.Following.Watch; watch.Failing == w.Kind {
		watch.Failures = 0
	}
	return w, m.ran(w, r)
}

// requestStepFailed tries again after a growing pause, unless only the person can put it right. Every such step is safe to repeat.
func (m goalTransition) requestStepFailed(w ActiveStep, r Result) {
	watch, most := &m.g.Following.Watch, maxForgeFailures
	if w.Kind == StepPush {
		most = maxPushFailures
	}
	if watch.Failing != w.Kind {
		watch.Failing, watch.Failures = w.Kind, 0
	}
	switch r.End {
	case EndInterrupted:
		m.waitFor(0, StandingPending, "The server stopped during a step on the pull request.")
	case EndUsageLimit:
		m.waitFor(max(r.ResetAt.Sub(m.in.At), time.Minute), StandingPending, "Waiting for GitHub's rate limit to lift.")
	case EndFailed:
		watch.Failures++
		if watch.Failures >= most {
			m.haltOn(ReasonFailing, r)
			return
		}
		m.waitFor(min(shortestPause<<min(watch.Failures-1, 10), longestPause), StandingPending, text.Sentence(r.Error)+" It is tried again.")
	default:
		m.ran(w, r)
	}
}

// RequestView is the pull request that a loop follows.
type RequestView struct {
	Number int          `json:"number"`
	URL    string       `json:"url"`
	State  RequestState `json:"state"`
	Branch string       `json:"branch"`
	Head   string       `json:"head"`
	// Standing and Jobs, which holds those that have not passed, are set while the loop waits on the request.
	Standing Standing `json:"standing,omitempty"`
	Jobs     []Job    `json:"jobs,omitempty"`
}

// fill adds the request to a view. When it is the person's turn, commands that follow the loop return, though it goes on looking.
func (f *Following) fill(v *View) {
	v.PullRequest = &RequestView{Number: f.Number, URL: f.URL, State: f.State, Branch: f.Head.Name, Head: f.Head.Tip}
	if v.Reason != ReasonPullRequest {
		return
	}
	v.PullRequest.Standing, v.PullRequest.Jobs = f.Watch.Standing, f.Watch.Unpassed
	v.NeedsPerson = f.Watch.Standing != StandingPending
	v.Busy = !v.NeedsPerson || v.Step != nil
}

// ReadyToMerge reports whether the loop waits only for someone to merge its pull request.
func (v View) ReadyToMerge() bool {
	return v.PullRequest != nil && v.PullRequest.Standing == StandingReady
}
