package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// Following is what a goal loop knows of the pull request that it follows. A fix is
// built and checked like any other work, and then pushed instead of being reviewed.
type Following struct {
	Number int          `json:"number"`
	URL    string       `json:"url"`
	State  RequestState `json:"state"`
	// Head has as its tip the commit that the work holds. Tree is that commit's.
	Head RemoteBranch `json:"head"`
	Tree string       `json:"tree"`
	Base RemoteBranch `json:"base"`
	// NoGoal is set if the person gave only the request, so that there is no goal to judge.
	NoGoal bool `json:"no_goal,omitempty"`

	// Unread is set while the request must be read before anything else is done.
	Unread bool `json:"unread,omitempty"`
	// Behind is set while Head may have commits that the work lacks, and Conflicting while Base must be merged in.
	Behind      bool `json:"behind,omitempty"`
	Conflicting bool `json:"conflicting,omitempty"`
	// Merge is the commit of Base that the work holds and Head does not yet.
	Merge string `json:"merge,omitempty"`
	Fix   Fix    `json:"fix,omitzero"`
	// Asked is set while the work under way is something that the person asked for.
	Asked bool `json:"asked,omitempty"`
	// Approved is the commit of a fix that the person has approved.
	Approved string `json:"approved,omitempty"`

	// Chased names the jobs that failed on Head and for which the agent changed nothing.
	Chased []string `json:"chased,omitempty"`
	// Answered lists the comments that are dealt with, in case an answer is deleted or could not be posted.
	Answered []string `json:"answered,omitempty"`
	// Strangers lists those who were found not to have write access, so that it is not asked at every look.
	Strangers []string `json:"strangers,omitempty"`

	Watch Watch `json:"watch,omitzero"`
}

// Follow starts to follow a pull request whose head has a tree.
func Follow(r PullRequest, tree string) *Following {
	return &Following{Number: r.Number, URL: r.URL, State: r.State, Head: r.Head, Tree: tree, Base: r.Base, Unread: true}
}

// FollowFrom makes a new loop one for a pull request that exists. Its origin must be at the request's head.
func (g *Goal) FollowFrom(f *Following) {
	g.Following = f
	f.Asked = !f.NoGoal
	g.BuildRequired = f.Asked
	// A request whose tests do not even build is what such a loop is for.
	g.BuildAnyway = true
}

func (f *Following) clone() *Following {
	c := *f
	c.Fix.Reviews = slices.Clone(f.Fix.Reviews)
	return &c
}

// What the steps of a loop that follows a pull request report.
type (
	// Polled is the good end of a StepPoll step. A StepPush step that finds the request ended reports that too.
	Polled struct {
		About
		Request PullRequest
	}
	// CaughtUp is the good end of a StepCatchUp step. Commit is empty if there was nothing to take in.
	CaughtUp struct {
		Combined
		// Head is the branch's tip, with its tree, if someone has moved it. Otherwise it was the base that was merged in.
		Head, HeadTree string
		// SetAside is set if the fix so far could not be combined with their commits.
		SetAside bool
		// GoalTests lists the test files that the request changes.
		GoalTests []string
	}
	// Pushed is the good end of a StepPush step. Commit is empty if someone had moved the branch, so that nothing was pushed.
	Pushed struct {
		About
		Commit string
	}
	// Answered is the good end of a StepAnswer step. Refusals says why the forge would not take some answers.
	Answered struct {
		About
		Posted   int
		Refusals []string
	}
)

// mayFollow refuses an approval that asks to follow what cannot be followed.
func (m goalTransition) mayFollow(e Approve, way Way) error {
	switch {
	case e.Follow && way != ByPR:
		return fault.Invalid("follow", "only a pull request can be followed; choose pr for %s", fault.Setting("land"))
	case e.Follow && e.Unverified:
		return fault.Invalid("follow", "cannot be given with %s, since each fix must pass the loop's checks", fault.Setting("unverified"))
	case e.Follow && m.g.Adopted():
		return fault.Invalid("follow", "a scheduled loop keeps its own pull request up to date; to follow it too, make a loop with %s",
			fault.Setting("pr"))
	case e.Follow && m.g.List.HasOpenTask():
		return fault.Invalid("follow", "a list can be followed only once all of its tasks are finished or skipped")
	case !e.Follow && len(e.Bots) > 0:
		return fault.Invalid("trust-bot", "needs %s", fault.Setting("follow"))
	}
	return nil
}

// trustBots adds to the bots whose comments reach the agent.
func (m goalTransition) trustBots(names []string) error {
	if len(names) == 0 {
		return nil
	}
	m.Spec.TrustBot = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Spec.TrustBot, names))))
	m.Revision++
	return m.Spec.Validate()
}

// startFollowing goes on from a landing that opened a pull request.
func (m goalTransition) startFollowing(l Landing) {
	m.g.Following = Follow(PullRequest{URL: l.URL, State: RequestOpen, Head: RemoteBranch{Name: l.Branch, Tip: l.Commit}}, m.g.Tree)
	m.g.Following.Watch.HeadSince = m.in.At
	m.adoptTests()
	m.say(Good, "%s", l)
	m.advance()
}

// adoptTests makes the tests of work that the person has approved the originals, which later fixes are held to.
func (m goalTransition) adoptTests() {
	g := m.g
	g.Seal.Originals = m.Commit
	g.Sealed = false
	g.staleBaselines()
}

// asksOfRequest reports whether the next step is one on the pull request, and not one of a fix.
func (m goalTransition) asksOfRequest() bool {
	f := m.g.Following
	return f != nil && (f.Unread || f.Behind || f.Conflicting || m.allPushed())
}

// allPushed reports whether the request's head is the loop's work, and nothing is wanting in that.
func (m goalTransition) allPushed() bool {
	g, f := m.g, m.g.Following
	if g.Tree != f.Tree || f.Merge != "" || g.BuildRequired || f.Fix.wantsBuild() {
		return false
	}
	return !g.has(CheckCommand, Failed) && !m.objected() && !slices.ContainsFunc(g.Checks, func(c Check) bool { return c.Status == Pending })
}

// stepOnRequest takes the step that asksOfRequest has found wanting.
func (m goalTransition) stepOnRequest() {
	switch f := m.g.Following; {
	case f.Unread:
		m.begin(StepPoll)
	case f.Behind, f.Conflicting:
		m.begin(StepCatchUp)
	case len(f.Fix.Reviews) > 0:
		m.begin(StepAnswer)
	default:
		m.endFix()
		m.begin(StepPoll)
	}
}

// mayPush reports whether a fix that has passed its checks needs nothing of the person.
func (m goalTransition) mayPush() bool {
	g := m.g
	if g.Following == nil || g.testsNeedPerson() || g.has(CheckManual, Pending) {
		return false
	}
	return g.Following.Approved == m.Commit || !g.has(CheckJudge, Failed) && len(g.editsToCI()) == 0
}

// editsToCI returns the edits by which a fix could turn CI green and mend nothing. The round with the originals does not
// rule that out, since CI may run more than the loop's checks do. CI's own files also decide what runs with its secrets.
func (g *Goal) editsToCI() []string {
	if g.Following == nil || len(g.Following.Fix.Jobs) == 0 {
		return g.Proof.CIFiles
	}
	return latest(g.Proof.CIFiles, g.Proof.Edited)
}

// approveFix is the approval of a fix that waits for the person. However they ask for it to land, it is pushed.
func (m goalTransition) approveFix(e Approve) error {
	if m.State != Review {
		return fault.Refused("%s follows a pull request, and has no fix that waits for you. Rondo never merges one; do that at %s",
			m.Slug, m.g.Following.URL)
	}
	if err := m.mayApprove(e); err != nil {
		return err
	}
	m.g.Following.Approved = m.Commit
	m.g.Accepted = m.g.Proof.Evidence.Changes
	m.say(Info, "Approved%s", m.by())
	m.carryOn()
	return nil
}

// keepsRequest refuses settings under which the work would no longer be that of the pull request.
func (m goalTransition) keepsRequest(settings spec.Spec) error {
	old := m.Spec
	switch {
	case (settings.PR == nil) != (old.PR == nil) || old.PR != nil && *settings.PR != *old.PR:
		return fault.Invalid("pr", "this cannot change; make a new loop instead")
	case m.g.Following != nil && (settings.From != old.From || settings.Dirty != old.Dirty):
		return m.cannotLeaveRequest()
	}
	return nil
}

func (m goalTransition) cannotLeaveRequest() error {
	return fault.Refused("%s follows a pull request, so its work cannot start anywhere else", m.Slug).
		Then(next.Remove.To("To stop following, remove the loop"))
}

func (m goalTransition) polled(e Polled) {
	w, ok := m.endRequestStep("")
	f, r := m.g.Following, e.Request
	switch {
	case !ok:
		return
	case r.State != RequestOpen:
		m.requestEnded(r)
		return
	case w.Stale:
		m.begin(StepPoll)
		return
	}
	f.Number, f.Unread = r.Number, false
	f.Behind = f.Behind || r.Head.Tip != f.Head.Tip
	f.Head.Repo, f.Head.Name, f.Base = r.Head.Repo, r.Head.Name, r.Base
	f.Watch.Jobs = len(r.Jobs)
	f.Strangers = slices.Concat(f.Strangers, f.Unvetted(r))
	if !f.Behind && !f.Fix.Tried {
		m.takeTroubles(r)
	}
	if !f.Behind && !f.Conflicting && !f.Fix.Tried && m.allPushed() {
		m.waitOnRequest(r)
		return
	}
	f.Watch.Standing = StandingPending
	m.setState(Running, "", "")
	m.advance()
}

// caughtUp takes in what others have pushed, or else the base that the request conflicts with.
func (m goalTransition) caughtUp(e CaughtUp) {
	if _, ok := m.endRequestStep(e.Commit); !ok {
		return
	}
	g, f := m.g, m.g.Following
	f.Behind, f.Conflicting = false, false
	switch {
	case e.Commit == "":
		m.waitForForge()
		return
	case e.Head == "":
		f.Merge = e.Base
		g.BuildRequired = g.BuildRequired || len(e.Conflicts) > 0
	default:
		m.say(Info, "Took in the commits up to %.10s on %s", e.Head, f.Head.Name)
		f.moveHead(e.Head, e.HeadTree, m.in.At)
		f.Unread = true
	}
	if e.SetAside {
		m.say(Warn, "The fix so far does not fit them, so it is made again; it stays in the history as %.10s", m.Commit)
		f.Fix = Fix{}
		g.BuildRequired = f.Asked
	}
	g.GoalTests = e.GoalTests
	m.takeCombined(e.Combined)
	m.advance()
}

func (f *Following) moveHead(tip, tree string, now time.Time) {
	f.Head.Tip, f.Tree = tip, tree
	f.Merge, f.Chased = "", nil
	f.Watch.HeadSince = now
	f.Watch.Expected = cmp.Or(f.Watch.Jobs, f.Watch.Expected)
}

func (m goalTransition) pushed(e Pushed) {
	if _, ok := m.endRequestStep(e.Commit); !ok {
		return
	}
	f := m.g.Following
	if e.Commit == "" {
		f.Behind = true
		m.advance()
		return
	}
	f.moveHead(e.Commit, m.g.Tree, m.in.At)
	m.say(Good, "Pushed %.10s to %s", e.Commit, f.Head.Name)
	if f.Approved != "" && (f.Approved == m.Commit || len(m.g.Accepted) > 0) {
		m.adoptTests()
	}
	f.Approved = ""
	m.advance()
}

// requestEnded ends the loop. Work that was not pushed stays on its branch.
func (m goalTransition) requestEnded(r PullRequest) {
	g, f := m.g, m.g.Following
	f.State = r.State
	detail, tone, title := "The pull request was closed without being merged: "+f.URL, Warn, "Pull request closed"
	if r.State == RequestMerged {
		detail, tone, title = "The pull request was merged: "+f.URL, Good, "Pull request merged"
		g.Landing = &Landing{Way: ByPR, Branch: r.Base.Name, Commit: r.MergedAs, URL: f.URL, By: g.Asked.By, At: m.in.At}
	}
	if g.Tree != f.Tree {
		detail = fmt.Sprintf("A fix that was not pushed is on the branch %s. %s", m.Branch(), detail)
	}
	g.Pausing = false
	m.setState(Done, "", detail)
	m.say(tone, "%s", detail)
	m.do(Notify{Kind: string(r.State), Title: title, Text: detail})
	m.do(Discard{})
}
