package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// Way is how approved work lands.
type Way string

// The ways to land.
const (
	ByMerge  Way = "merge"
	ByPush   Way = "push"
	ByPR     Way = "pr"
	ByBranch Way = "branch"
)

// Ways lists the ways to land, the default first.
func Ways() []Way { return []Way{ByMerge, ByPush, ByPR, ByBranch} }

// Approval is a sign-off that has not landed yet.
type Approval struct {
	Way      Way    `json:"way"`
	NoSquash bool   `json:"no_squash,omitempty"`
	By       string `json:"by,omitempty"`
	// Message is the person's own for the commit, if they gave one.
	Message string `json:"message,omitempty"`
	// Follow is set if the loop is to follow the pull request that it opens.
	Follow bool `json:"follow,omitempty"`
	// Unverified is set when halted work lands as it is.
	Unverified *Halt `json:"unverified,omitempty"`
	// Unattended is set if no person gave it: a scheduled loop lands its runs' changes by itself.
	Unattended bool `json:"unattended,omitempty"`
	// Combined is set once the work contains the tip of its base.
	Combined bool `json:"combined,omitempty"`
	// Races counts the times that the base moved again before the landing.
	Races int `json:"races,omitempty"`
}

// Landing records how work landed.
type Landing struct {
	Way    Way       `json:"way"`
	Branch string    `json:"branch"`
	Commit string    `json:"commit"`
	URL    string    `json:"url,omitempty"`
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at"`

	// Unopened is set if the person must open the pull request, at URL.
	Unopened bool `json:"unopened,omitempty"`
	// Added is set if the pull request was open already.
	Added bool `json:"added,omitempty"`
	// Unverified is why the loop was halted, if its work landed without passing.
	Unverified Reason `json:"unverified,omitempty"`
}

// mayLand reports whether work that has passed its checks is approved, and needs nothing more of the person.
func (g *Goal) mayLand() bool {
	if g.Approval == nil || g.testsNeedPerson() || g.has(CheckManual, Pending) {
		return false
	}
	return !g.Approval.Unattended || len(g.editsToCI()) == 0
}

func (m goalTransition) review() {
	g := m.g
	g.Pausing, g.CheckOnly = false, false
	g.Approval, g.Question, g.LastError = nil, "", ""
	m.becomeReview()
	m.say(Good, "Ready for review")
	m.do(Notify{Text: m.Detail, Next: m.Next})
}

// becomeReview says what the person is to decide first.
func (m goalTransition) becomeReview() {
	var reason Reason
	if m.g.testsNeedPerson() {
		reason = ReasonTestsChanged
	}
	read, land := next.Diff.To("Read the change"), next.Approve.To("Land it")
	accept := next.Approve.To("Accept these changes and land it")
	if m.g.Following != nil {
		land, accept = next.Approve.To("Push it to the pull request"), next.Approve.To("Accept these changes and push them")
	}
	switch open := m.g.Where(CheckManual, Pending); {
	case len(open) > 0:
		m.setState(Review, reason, "Needs your check: "+text.Sentence(open[0].About), next.Tick.To("Tick it", strconv.Itoa(open[0].ID)))
	case reason == ReasonTestsChanged:
		m.setState(Review, reason, "The work changes the tests."+describeChanges(m.g.OpenChanges()), read,
			accept.WithSwitch("accept-tests"), m.g.refuseChanges())
	case len(m.g.editsToCI()) > 0:
		m.setState(Review, reason, "Every check passes, but the work edits what CI relies on: "+text.List(m.g.editsToCI())+".",
			read, land, next.SendBack.To("Or ask for changes", "TEXT"))
	case m.g.has(CheckJudge, Failed):
		m.setState(Review, reason, fmt.Sprintf("The self review still objects after %d tries.", maxObjections),
			land, next.SendBack.To("Or ask for changes", "TEXT"))
	default:
		m.setState(Review, reason, "Every check passes.", read, land)
	}
	if m.g.List.Partial != nil {
		m.Detail = "Only the finished tasks will land. " + m.Detail
	}
	m.Detail = strings.TrimSpace(m.g.Lapsed + " " + m.Detail)
}

func (m goalTransition) tick(e Tick) error {
	c, err := pick(e.Check, m.g.Where(CheckManual, Pending, Passed), "manual")
	if err != nil {
		return err
	}
	if m.State != Review {
		return m.cannot("tick a check of")
	}
	status, verb := Passed, "ticked"
	if e.Off {
		status, verb = Pending, "unticked"
	}
	m.g.check(c.ID).Status, m.g.LastError = status, ""
	m.becomeReview()
	m.say(Info, "Check %s %s%s", c.label(), verb, m.by())
	return nil
}

func (m goalTransition) approve(e Approve) error {
	g := m.g
	way := g.WayOf(e)
	switch {
	case !slices.Contains(Ways(), way):
		return fault.Invalid("land", "there is no way to land called %q", way).Among(text.Strings(Ways())...)
	case m.Reason == ReasonPlanApproval:
		g.Plan.Approved = true
		m.say(Info, "Plan approved%s", m.by())
		m.carryOn()
		return nil
	case g.Following != nil && m.State != Done:
		return m.approveFix(e)
	}
	if err := cmp.Or(m.mayFollow(e, way), m.trustBots(e.Bots)); err != nil {
		return err
	}
	if err := cmp.Or(m.approveFinishedTasks(e), m.mayApprove(e), spec.CheckLength("message", e.Message, spec.MaxNote)); err != nil {
		return err
	}
	g.Approval = &Approval{Way: way, NoSquash: e.NoSquash, Follow: e.Follow, By: m.in.By, Message: strings.TrimSpace(e.Message)}
	g.Asked = *g.Approval
	g.Adoption.AcceptTests = e.AcceptTests && g.Adoption.AsIs && !g.Proof.Originals
	g.LastError, g.Lapsed = "", ""
	switch {
	case m.State == Halted && (e.Unverified || g.List.Partial == nil):
		g.Approval.Unverified = &Halt{Reason: m.Reason, Detail: m.Detail, Next: m.Next}
		m.say(Warn, "Approved without passing its checks%s", m.by())
	case g.testsNeedPerson():
		m.say(Info, "Approved%s, with its test changes", m.by())
	default:
		m.say(Info, "Approved%s", m.by())
	}
	if m.State == Review {
		g.Accepted = g.Proof.Evidence.Changes
	}
	m.carryOn()
	return nil
}

func (m goalTransition) mayApprove(e Approve) error {
	g := m.g
	switch {
	case m.State == Done:
		return fault.Refused("%s has landed already. %s", m.Slug, m.Detail)
	case m.State == Halted && e.Unverified && (m.Commit == "" || g.Tree == g.Origin.Tree && !g.Origin.Pinned()):
		return fault.Refused("%s has no work to land", m.Slug)
	case m.State == Halted && e.Unverified && len(g.Conflicts) > 0:
		return fault.Refused("%s has conflict markers in %s", m.Slug, text.List(g.Conflicts)).Then(mendByHand()...)
	case m.State == Halted && (e.Unverified || g.List.Partial != nil && m.Reason != ReasonProposal):
		return nil
	case m.Reason == ReasonProposal, m.State == Review && (g.has(CheckManual, Pending) || g.testsNeedPerson() && !e.AcceptTests):
		return &fault.Error{Fault: fault.KindWaiting, Cause: "not approved. " + m.Detail, Next: m.Next}
	case m.State == Halted && (g.Iteration > 0 || g.Adopted()):
		return fault.Refused("cannot approve %s, which is halted", m.Slug).
			Then(next.Resume.To("Go on"), next.Approve.To("Or land its work as it is").WithSwitch("unverified"))
	case m.State != Review:
		return m.cannot("approve")
	}
	return nil
}

// testsRestored is what the agent is told when the person refuses its test changes.
const testsRestored = "I refused your changes to the tests, and the originals are back. Meet the goal without changing them."

func (m goalTransition) sendBack(e SendBack) error {
	g := m.g
	if err := spec.NeedText("text", e.Text, spec.MaxNote); err != nil {
		return err
	}
	switch {
	case e.Task != "" && g.Following != nil:
		return fault.Invalid("task", "the tasks are in a pull request already; leave this out, and say what should change")
	case e.Task != "":
		return m.sendBackTask(e)
	case g.List.HasOpenTask() && (m.State == Halted || m.State == Review):
		return m.sendBackOpenList(e)
	case e.RestoreTests != nil && (m.Reason == ReasonPlanApproval || e.RestoreTests.On != m.Commit):
		return fault.Refused("%s has no tests to restore, or has moved on; look at it again", m.Slug)
	case m.Reason == ReasonPlanApproval:
		g.Plan.Corrections = e.Text
		m.say(Info, "Plan sent back: %s", e.Text)
		m.carryOn()
		return nil
	case m.State != Review && (m.State != Halted || !g.Baselined && !g.Adopted()) && m.Reason != ReasonPullRequest:
		return m.cannot("send back")
	}
	if restored := e.RestoreTests; restored != nil {
		if err := m.note(Note{Text: text.Clip(testsRestored+describeChanges(g.Proof.Evidence.Changes), spec.MaxNote-1)}); err != nil {
			return err
		}
		g.Accepted = nil
		g.forgetRestoredChanges()
		m.moveTo(restored.Commit, restored.Tree)
	}
	if err := m.note(Note{Text: e.Text, Question: g.Question}); err != nil {
		return err
	}
	m.allowBuilds()
	g.BuildRequired = true
	g.Question, g.LastError, g.Lapsed = "", "", ""
	g.Approval, g.Plan.Objections = nil, 0
	m.allowOneMore()
	if g.Following != nil {
		g.Following.Asked = true
	}
	m.lookAgain()
	if m.ActiveStep == nil { // Otherwise it is reading its pull request, and goes on from there.
		m.carryOn()
	}
	return nil
}

// combined takes in the work as it is with the tip of its base, which must then
// pass the command checks again. Ticks, verdicts and accepted test changes stay:
// they were given to the change, and a clean combination has not altered it.
func (m goalTransition) combined(e Combined) {
	g := m.g
	if w, r := m.endStep(Result{End: EndFinished, Commit: e.Commit}); !m.ran(w, r) {
		return
	}
	if g.Approval.Unverified != nil && len(e.Conflicts) > 0 {
		m.notLanded(fmt.Sprintf("the work conflicts with %s in %s", g.Origin.Branch, text.List(e.Conflicts)))
		return
	}
	if g.List.Partial != nil && len(e.Conflicts) > 0 {
		m.haltPartial(fmt.Sprintf("conflict with %s in %s", g.Origin.Branch, text.List(e.Conflicts)))
		return
	}
	g.Approval.Combined = true
	if e.Commit != "" {
		m.takeBase(e)
	}
	if len(g.Conflicts) > 0 {
		m.say(Bad, "Conflicts with %s in %s", g.Origin.Branch, text.List(g.Conflicts))
		g.BuildRequired = true
		m.goalNotMet()
		return
	}
	m.advance()
}

// takeBase moves the work, and its originals, onto a newer base.
func (m goalTransition) takeBase(e Combined) {
	g := m.g
	moved := g.Origin.Branch
	if g.Adopted() && e.Base == g.Origin.Base {
		moved = "The pull request"
	}
	m.say(Info, "%s has moved; taking the work together with it", moved)
	g.Adoption.On = e.On
	m.takeCombined(e)
}

// takeCombined moves the work, and its originals, to where they were combined with newer commits.
func (m goalTransition) takeCombined(e Combined) {
	g := m.g
	g.Origin.Base, g.Origin.Tree = e.Base, e.BaseTree
	g.Seal.Originals, g.Conflicts = e.Originals, e.Conflicts
	g.Seen = append(g.Seen, Visit{Tree: e.Tree})
	if len(e.Conflicts) == 0 {
		g.carryVerdicts(g.Tree, e.Tree)
		g.carryProof(e.Tree)
	}
	ticked := !g.has(CheckManual, Pending)
	m.moveTo(e.Commit, e.Tree)
	if ticked {
		g.mark(CheckManual, Passed)
	}
	g.Sealed = false
	g.staleBaselines()
}

// whyLapsed tells the person why work that they had approved comes back to them changed.
func (g *Goal) whyLapsed() string {
	cause := "failed a check together with " + g.Origin.Branch
	if len(g.Conflicts) > 0 {
		cause = fmt.Sprintf("conflicted with %s in %s", g.Origin.Branch, text.List(g.Conflicts))
	}
	return fmt.Sprintf("The work that you approved %s, so it did not land, and the agent has changed it since.", cause)
}

// maxRaces bounds the chase of a base that moves faster than the checks run.
const maxRaces = 3

func (m goalTransition) landed(e Landed) {
	g := m.g
	m.endStep(Result{End: EndFinished, Commit: e.Landing.Commit})
	if e.BaseMoved {
		g.Approval.Combined = false
		g.Approval.Races++
		if g.Approval.Races >= maxRaces {
			m.notLanded(g.Origin.Branch + " keeps moving; wait until it is quieter")
			return
		}
		m.advance()
		return
	}
	landing := e.Landing
	landing.Way, landing.By, landing.At = g.Approval.Way, g.Approval.By, m.in.At
	if halt := g.Approval.Unverified; halt != nil {
		landing.Unverified = halt.Reason
	}
	if g.Approval.Follow && landing.URL != "" && !landing.Unopened {
		g.Landing, g.Approval = &landing, nil
		m.tasksLanded(e)
		m.startFollowing(landing)
		return
	}
	if g.Approval.Follow {
		m.say(Warn, "There is no pull request on GitHub to follow")
	}
	unattended := g.Approval.Unattended
	g.Landing, g.Approval, g.Pausing = &landing, nil, false
	m.setState(Done, "", landing.String())
	if landing.Commit == g.Origin.Base {
		m.Detail = fmt.Sprintf("%s has all of this work already, so no commit was made.", g.Origin.Branch)
	}
	m.tasksLanded(e)
	if landing.Unverified != "" {
		m.Detail = "Unverified. " + m.Detail
	}
	m.say(Good, "%s", m.Detail)
	if unattended && landing.Commit != g.Origin.Base {
		m.do(Notify{Text: m.Detail})
	}
	m.do(Discard{})
}

// notLanded returns the loop to where it was approved. Its proof still stands.
func (m goalTransition) notLanded(why string, actions ...next.Action) {
	g := m.g
	halt, unattended := g.Approval.Unverified, g.Approval.Unattended
	g.Approval, g.LastError, g.Pausing = nil, why, false
	if halt != nil {
		m.setState(Halted, halt.Reason, fmt.Sprintf("It did not land: %s %s", text.Sentence(why), halt.Detail),
			slices.Concat(actions, halt.Next)...)
		m.say(Bad, "It did not land: %s", why)
		return
	}
	if len(actions) == 0 {
		actions = []next.Action{next.Approve.To("When that is mended, try again")}
	}
	m.setState(Review, "", "It did not land: "+text.Sentence(why), withWay(actions, g.Asked)...)
	m.say(Bad, "%s", m.Detail)
	if unattended {
		m.do(Notify{Text: m.Detail, Next: m.Next})
	}
}

// withWay has each advice to approve again name the way that was asked for, since the default would merge.
func withWay(actions []next.Action, asked Approval) []next.Action {
	way := asked.Way
	actions = slices.Clone(actions)
	for i, a := range actions {
		if a.Kind == next.Approve && len(a.Options) == 0 && way != "" && way != ByMerge {
			actions[i] = a.With("land", string(way))
			if asked.Follow {
				actions[i] = actions[i].WithSwitch("follow")
			}
		}
	}
	return actions
}

func (l Landing) String() string {
	switch l.Way {
	case ByPush:
		return fmt.Sprintf("Pushed to %s as %.10s.", l.Branch, l.Commit)
	case ByPR:
		if l.Unopened && l.Added {
			return fmt.Sprintf("Added a commit to the branch %s at %s", l.Branch, l.URL)
		}
		if l.Unopened {
			return fmt.Sprintf("Pushed the branch %s. Open a request to merge it at %s", l.Branch, l.URL)
		}
		if l.Added {
			return "Updated the pull request: " + l.URL
		}
		return "Opened a pull request: " + l.URL
	case ByBranch:
		return fmt.Sprintf("Left on the branch %s as %.10s.", l.Branch, l.Commit)
	default:
		return fmt.Sprintf("Merged into %s as %.10s.", l.Branch, l.Commit)
	}
}
