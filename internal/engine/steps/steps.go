// Package steps holds the table of the kinds of step. For each kind it says how
// the server runs it, or how it is described to an executor and how the result
// becomes an event. When a step runs, and what follows it, is for the rules.
package steps

import (
	"context"
	"fmt"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
)

// Kind is one row of the table. It has run if the rules say OnServer, and otherwise describe.
type Kind struct {
	// run does a step on the server, which has the project. It returns the event
	// for a good end; an error fails the step.
	run func(context.Context, Job) (loop.Event, error)
	// cleanUp, if set, removes what run left behind when its server died.
	cleanUp func(context.Context, Job) error

	// describe adds what is particular to the kind to a step for an executor.
	describe func(context.Context, Job, *step.Step) error
	// complete, if set, adds what only the project can say to the executor's result.
	complete func(context.Context, Job, *loop.Finished) error
}

var kinds = map[loop.StepKind]Kind{
	loop.StepPrepare:    {describe: describePrepare},
	loop.StepPlan:       {describe: describePlan},
	loop.StepBuild:      {describe: describeBuild, complete: completeBuild},
	loop.StepJudge:      {describe: describeJudge},
	loop.StepBaseline:   {describe: describeBaseline},
	loop.StepRebaseline: {describe: describeRebaseline},
	loop.StepRound:      {describe: describeRound, complete: addTestLists},
	loop.StepOriginals:  {describe: describeOriginals, complete: completeOriginals},
	loop.StepConfirm:    {describe: describeChecks, complete: addTestLists},
	loop.StepProof:      {describe: describeProof, complete: addTestLists},
	loop.StepMeasure:    {describe: describeMeasure},
	loop.StepSeal:       {run: sealGoal},
	loop.StepCombine:    {run: overNetwork(combine)},
	loop.StepLand:       {run: overNetwork(land), cleanUp: cleanUpLanding},

	loop.StepReadTasks:   {run: readTasks},
	loop.StepStartTask:   {run: startTask},
	loop.StepPauseTask:   {run: pauseTask},
	loop.StepResumeTask:  {run: resumeTask},
	loop.StepCombineTask: {run: combineTask},
	loop.StepTakeTask:    {run: takeTask},
	loop.StepCloseTask:   {run: closeTask},

	loop.StepPoll:    {run: onRequest(poll)},
	loop.StepCatchUp: {run: onRequest(catchUp)},
	loop.StepPush:    {run: onRequest(pushFix), cleanUp: cleanUpLanding},
	loop.StepAnswer:  {run: onRequest(answerComments)},

	loop.StepFetch:       {run: fetch},
	loop.StepGate:        {describe: describeGate},
	loop.StepDestination: {run: openDestination},
	loop.StepRun:         {describe: describeRun},
	loop.StepHandOver:    {run: handOver},
	loop.StepRelease:     {run: releaseDestinations},

	loop.StepBisect:   {describe: describeGuardRound},
	loop.StepRepair:   {run: startRepair},
	loop.StepWithdraw: {run: closeRepair},
}

// Of returns the row for a kind of step.
func Of(p loop.StepKind) (Kind, error) {
	k, ok := kinds[p]
	if !ok {
		return k, fmt.Errorf("this version of Rondo has no step of the kind %q", p)
	}
	return k, nil
}

// Run does a step on the server, and returns the event for its end.
func (k Kind) Run(ctx context.Context, j Job) loop.Event {
	if j.Rejoin {
		return j.Ended(loop.EndInterrupted, nil) // It died with the server that ran it.
	}
	event, err := k.run(ctx, j)
	switch {
	case err == nil:
		return event
	case ctx.Err() != nil:
		return j.Ended(loop.EndInterrupted, nil)
	}
	return j.Ended(loop.EndFailed, err)
}

// CleanUp removes what a step left behind when its server died.
func (k Kind) CleanUp(ctx context.Context, j Job) error {
	if k.cleanUp == nil {
		return nil
	}
	return k.cleanUp(ctx, j)
}

// Describe spells a step out for an executor.
func (k Kind) Describe(ctx context.Context, j Job) (step.Step, error) {
	s, err := j.baseStep()
	if err != nil {
		return s, err
	}
	if err := k.describe(ctx, j, &s); err != nil {
		return s, err
	}
	agent := ""
	if s.Turn != nil {
		agent = s.Turn.Profile.Agent
	}
	// A step that is only being saved must not fail for want of these.
	if err := s.CarryOver(ctx, agent, j.Machine.Home.Dir); err != nil && !j.Rejoin {
		return s, err
	}
	return s, nil
}

// Finish makes the event for an executor's result.
func (k Kind) Finish(ctx context.Context, j Job, r loop.Result) loop.Event {
	event := loop.Finished{About: j.about(), Result: r}
	if k.complete == nil {
		return event
	}
	if err := k.complete(ctx, j, &event); err != nil {
		event.Result.End = loop.EndSetup
		event.Result.Error = err.Error()
	}
	return event
}

// describeRound serves the one kind that both goal loops and guards have.
func describeRound(ctx context.Context, j Job, s *step.Step) error {
	if j.Scheduled != nil {
		return describeGuardRound(ctx, j, s)
	}
	return describeChecks(ctx, j, s)
}
