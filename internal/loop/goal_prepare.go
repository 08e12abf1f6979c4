package loop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

func (m goalTransition) prepare(e Prepare) error {
	switch {
	case m.Spec.Kind != spec.KindGoal:
		return fault.Refused("%s is a pipeline, which makes a plan instead", m.Slug).Then(next.Run.To("Start it"))
	case m.State != Planning:
		return fault.Refused("only a draft can be prepared, and %s is %s", m.Slug, m.State).Then(next.StartOver.To("Take a halted loop back"))
	case m.ActiveStep != nil, m.Reason == ReasonPreparing && !e.Chat:
		return m.cannot("prepare")
	}
	m.g.Streaks, m.g.LastError = Streaks{}, ""
	m.g.Origin, m.g.Tree, m.Commit = e.Origin, e.Origin.Tree, e.Origin.Commit
	m.setState(Planning, ReasonPreparing, "An agent is writing the loop's checks.")
	m.say(Info, "Preparing")
	if e.Chat {
		m.setState(Planning, ReasonPreparing, "It is being prepared in a chat, which /done ends.", next.Prepare.To("Join it"))
	} else {
		m.begin(StepPrepare)
	}
	return nil
}

func (m goalTransition) configure(e Configure) error {
	if m.Reason != ReasonPreparing {
		return fault.Refused("%s is no longer being prepared", m.Slug)
	}
	settings := m.Spec
	for _, f := range spec.Fields(spec.Goal) {
		if f.Is(spec.ForPreparer) && slices.Contains(e.Keys, f.Key) {
			f.Copy(&settings, e.Spec)
		}
	}
	if err := settings.Validate(); err != nil {
		return err
	}
	if len(settings.Check) > 0 {
		m.g.TestCommand = ""
	}
	m.replaceSpec(settings)
	return nil
}

func (m goalTransition) preparedInChat(e Prepared) error {
	// A preparation that was stopped closes its chat, whose tests arrive just after.
	stopped := e.Left && m.State == Planning && m.Reason == ""
	if m.Reason != ReasonPreparing && !stopped || m.ActiveStep != nil {
		return fault.Refused("%s is not being prepared in a chat", m.Slug)
	}
	m.Usage = m.Usage.Plus(e.Result.Usage)
	m.takeTests(e.Result)
	if !e.Left {
		m.takePreparation(e.Result)
	}
	return nil
}

// takeTests keeps what a preparing agent wrote, however its turn ended.
func (m goalTransition) takeTests(r Result) {
	if r.Commit != "" && r.Commit != m.Commit {
		m.g.Origin.Commit, m.g.Origin.Tree = r.Commit, r.Tree
		m.g.Start = m.g.Origin
		m.moveTo(r.Commit, r.Tree)
	}
}

const beingTried = "Its checks are being tried."

func (m goalTransition) takePreparation(r Result) {
	g := m.g
	switch {
	case r.End == EndAsked:
		m.halt(ReasonBlocked, "The agent asked: "+text.Sentence(r.Question), next.Prepare.To("Talk it over"))
	case r.End != EndFinished:
		m.haltOn(ReasonFailing, r)
	case m.Spec.Ready() != nil, m.Spec.Kind == spec.KindGoal && !m.Spec.HasChecks():
		m.halt(ReasonFailing, "The agent set no check.", next.Prepare.To("Try again"), next.Edit.To("Or add one").With("check", "CMD"))
	default:
		g.Summary, g.Sealed, g.Baselined = strings.TrimSpace(r.Reply), false, false
		m.setState(Planning, m.Reason, beingTried)
		m.advance()
	}
}

// recheckPrepared takes the person's edits into the prepared tests, and tries them again.
func (m goalTransition) recheckPrepared(e Recheck) {
	m.takeTests(Result{Commit: e.Commit, Tree: e.Tree})
	if e.Commit != "" {
		m.say(Info, "Took in your edits to %s", text.List(e.Paths))
	}
	m.g.Sealed, m.g.Baselined = false, false
	m.setState(Planning, ReasonPreparing, beingTried)
	m.advance()
}

// prepared ends a preparation with what its baseline showed.
func (m goalTransition) prepared() {
	g := m.g
	verdict := "Its checks pass already, so they alone cannot tell when the goal is met."
	switch failed := len(g.Where(CheckCommand, Failed)); {
	case g.Failure.Setup != nil:
		verdict = fmt.Sprintf("Its setup step `%s` fails.", g.Failure.Setup.Run)
	case len(m.Spec.Check) == 0:
		verdict = "It has no command check."
	case failed > 0:
		verdict = fmt.Sprintf("The baseline fails %s, as it should.", text.Count(failed, "command check"))
	}
	for _, c := range g.Failure.Checks {
		if c.Exit == ExitNotFound {
			verdict = fmt.Sprintf("Its check `%s` needs a program that is not installed.", c.Run)
		}
	}
	g.Pausing = false
	m.setState(Planning, ReasonPrepared, verdict, next.Diff.To("Read the tests"), next.Run.To("Then start it"))
	m.say(Good, "Loop prepared. %s", verdict)
}
