package loop

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/fault"
)

// following returns a loop that has opened a pull request, and is reading it for the first time.
func following(t *testing.T) *goalStory {
	t.Helper()
	b := building(t).build("work").green().send(Approve{Way: ByPR, Follow: true, Bots: []string{"lint[bot]"}})
	b.send(Combined{About: b.at(StepCombine)})
	return b.send(Landed{About: b.at(StepLand), Landing: Landing{Branch: "rondo/fix", Commit: "head-1", URL: "pull/1"}}).resealed()
}

var (
	passedJob  = Job{Name: "test", State: JobPassed}
	failedJob  = Job{Name: "test", State: JobFailed}
	pendingJob = Job{Name: "slow", State: JobPending}
)

func withJobs(jobs ...Job) PullRequest { return PullRequest{Jobs: jobs} }

func withComments(comments ...Comment) PullRequest {
	return PullRequest{Jobs: []Job{passedJob}, Threads: []Thread{{ID: "thread", Comments: comments}}}
}

// reads ends the next look at the request, and lets time pass until then.
func (b *goalStory) reads(r PullRequest) *goalStory {
	b.t.Helper()
	b.due()
	r.State, r.Head.Tip = cmp.Or(r.State, RequestOpen), cmp.Or(r.Head.Tip, b.Goal.Following.Head.Tip)
	return b.send(Polled{About: b.at(StepPoll), Request: r})
}

func (b *goalStory) due() *goalStory {
	b.t.Helper()
	if b.ActiveStep == nil {
		b.now = b.WakeAt
		b.send(Wake{})
	}
	return b
}

func (b *goalStory) pushes(commit string) *goalStory {
	b.t.Helper()
	return b.send(Pushed{About: b.at(StepPush), Commit: commit})
}

func (b *goalStory) stands(standing Standing, says ...string) *goalStory {
	b.t.Helper()
	b.rests(Waiting, ReasonPullRequest, map[Standing]int{StandingStuck: ExitWaiting}[standing], says...)
	if v := b.View(); v.PullRequest.Standing != standing || v.Busy != (standing == StandingPending) || v.NeedsPerson == v.Busy {
		b.t.Fatalf("want %s, have %+v", standing, v)
	}
	return b
}

func (b *goalStory) tellsPerson(want bool) *goalStory {
	b.t.Helper()
	if got := slices.ContainsFunc(b.actions, func(a Action) bool { _, is := a.(Notify); return is }); got != want {
		b.t.Fatalf("a notice was sent: %t, want %t", got, want)
	}
	return b
}

func TestAQuietRequestIsReadLessAndLessOften(t *testing.T) {
	b := following(t).reads(withJobs(passedJob)).stands(StandingReady).tellsPerson(true)
	looks, last := 0, time.Duration(0)
	for end := b.now.Add(24 * time.Hour); b.now.Before(end); looks++ {
		b.reads(withJobs(passedJob)).stands(StandingReady)
		pause := b.WakeAt.Sub(b.now)
		if pause < last || len(b.actions) > 0 {
			t.Fatalf("a pause of %s follows one of %s, with the actions %+v", pause, last, b.actions)
		}
		last = pause
	}
	if looks > 125 || last != longestPause {
		t.Errorf("it looked %d times in a day, at last every %s", looks, last)
	}
	if b.reads(withJobs(passedJob, pendingJob)).stands(StandingPending); b.WakeAt.Sub(b.now) != shortestPause {
		t.Errorf("after a change it waits until %s", b.WakeAt)
	}
	b.counted(1)
}

func TestARequestIsNotReadyBeforeCIHasSpoken(t *testing.T) {
	for name, c := range map[string]struct {
		request PullRequest
		after   time.Duration
		then    Standing
		says    string
	}{
		"no CI":              {PullRequest{}, startTime, StandingReady, "no CI job"},
		"CI never starts":    {PullRequest{BaseHasJobs: true}, lateTime, StandingStuck, "No CI job has started"},
		"CI never ends":      {withJobs(passedJob, pendingJob), patience, StandingStuck, "Pending for more than 6h: slow"},
		"the branch's rules": {PullRequest{Jobs: []Job{passedJob}, Gate: GateRules}, startTime, StandingReady, "but the rules"},
		"cancelled":          {withJobs(Job{Name: "test", State: JobStopped}), 0, StandingStuck, "Cancelled"},
		"red on the base":    {withJobs(Job{Name: "test", State: JobFailed, FailsOnBase: true}), 0, StandingStuck, "on the base too"},
	} {
		t.Run(name, func(t *testing.T) {
			b := following(t)
			for end := b.now.Add(c.after); b.due().now.Before(end); {
				b.reads(c.request).stands(StandingPending).tellsPerson(false)
			}
			b.reads(c.request).stands(c.then, c.says).tellsPerson(true).reads(c.request).tellsPerson(false).counted(1)
		})
	}
	b := following(t).reads(PullRequest{Jobs: []Job{passedJob}, ConflictsUnknown: true}).stands(StandingPending)
	b.reads(withJobs(failedJob, Job{Name: "docs", State: JobPassed})).build("fixed").green().pushes("head-2")
	b.reads(withJobs(passedJob)).stands(StandingPending, "CI to start")
}

func TestOnlyTrustedCommentsReachTheAgent(t *testing.T) {
	for name, c := range map[string]struct {
		comment Comment
		reaches bool
	}{
		"a writer":               {Comment{Author: "ann", Writer: true}, true},
		"the person":             {Comment{Author: "me", Mine: true}, true},
		"the named bot":          {Comment{Author: "Lint", Bot: true}, true},
		"a person with its name": {Comment{Author: "lint"}, false},
		"another bot":            {Comment{Author: "other", Bot: true}, false},
		"a deleted account":      {Comment{}, false},
		"Rondo's answer":         {Comment{Author: "me", Mine: true, ByRondo: true}, false},
		"another Rondo's answer": {Comment{Author: "ann", Writer: true, ByRondo: true}, false},
		"an answered comment":    {Comment{Author: "ann", Writer: true, Answered: true}, false},
	} {
		if b := following(t).reads(withComments(c.comment)); (b.State == Running) != c.reaches {
			t.Errorf("after a comment by %s the loop is %s", name, b.State)
		}
	}
}

func TestCommentsThatNeedNoChangeAreAnsweredOnceAndAreNoStall(t *testing.T) {
	b := following(t)
	var comments []Comment
	for _, id := range []string{"a", "b", "c", "d"} {
		comments = append(comments, Comment{ID: id, Writer: true})
		b.reads(withComments(comments...))
		if open := b.Goal.Following.Fix.Reviews[0].Open; !slices.Equal(open, []string{id}) {
			t.Fatalf("the agent is to answer %q, want only %s", open, id)
		}
		if b.ActiveStep.Kind == StepRebaseline {
			b.round(StepRebaseline, true)
		}
		b.refuses(AnswerComment{About: b.at(StepBuild), Number: 2, Text: "No"}, fault.KindInvalid, "no comment 2")
		b.buildEnds("work", EndFailed).build("work").round(StepRound, true)
		if _, outcome := b.Goal.AnswerTo(b.Goal.Following.Fix.Reviews[0]); outcome != "No change was pushed." {
			t.Fatalf("the answer says %q", outcome)
		}
		b.send(Answered{About: b.at(StepAnswer), Posted: 1}).reads(withComments(comments...)).stands(StandingReady)
	}
}

func TestAFixThatCouldFoolCIWaitsForThePerson(t *testing.T) {
	edited := func(b *goalStory) *goalStory {
		r := b.results(true)
		r.Touched = []string{".golangci.yml"}
		return b.round(StepRound, true).end(StepOriginals, r).round(StepConfirm, true)
	}
	edited(following(t).reads(withComments(Comment{Writer: true})).build("fixed")).at(StepPush)

	b := edited(following(t).reads(withJobs(failedJob)).build("fixed")).rests(Review, "", ExitWaiting, ".golangci.yml")
	b.send(Approve{Way: ByMerge}).reads(withJobs(failedJob)).pushes("head-2")
	if b.Goal.Seal.Originals != "c-fixed" {
		t.Errorf("later fixes are held to the tests of %s", b.Goal.Seal.Originals)
	}

	b = following(t).reads(withComments(Comment{Writer: true})).build("weaker").round(StepRound, true)
	b.originalsFail("cart_test.go").round(StepConfirm, true).judge(true).rests(Review, ReasonTestsChanged, ExitWaiting)
	b.refuses(Approve{}, fault.KindWaiting, "accept-tests").send(Approve{AcceptTests: true}).reads(withJobs(passedJob)).at(StepPush)
}

func TestTheJudgesWordDoesNotPushATestChange(t *testing.T) {
	b := following(t).reads(withComments(Comment{Writer: true})).build("fewer tests").round(StepRound, true)
	r := b.results(true)
	r.BuildFiles = []string{"CMakeLists.txt"}
	b.end(StepOriginals, r).round(StepConfirm, true).judge(true).rests(Review, ReasonTestsChanged, ExitWaiting, "CMakeLists.txt")
	b.send(Approve{AcceptTests: true}).reads(withJobs(passedJob)).at(StepPush)
}

func TestOthersCommitsAreTakenInBeforeAPush(t *testing.T) {
	theirs := func(b *goalStory, tree string, setAside bool) *goalStory {
		work := Combined{About: b.at(StepCatchUp), Commit: "c-" + tree, Tree: tree}
		return b.send(CaughtUp{Combined: work, Head: "theirs", HeadTree: "their-tree", SetAside: setAside}).resealed()
	}
	b := following(t).reads(withJobs(failedJob)).build("fixed").green().pushes("")
	theirs(b, "both", false).reads(withJobs(pendingJob)).green().pushes("head-2").counted(2)

	// What the person asked for is built again if it does not fit.
	b = following(t).reads(withJobs(passedJob)).send(SendBack{Text: "Rename it"}).reads(withJobs(passedJob))
	theirs(b.build("renamed").green().pushes(""), "their-tree", true).reads(withJobs(passedJob)).at(StepBuild)

	// GitHub can go on naming the old head for a while after a push.
	b = following(t).reads(PullRequest{Head: RemoteBranch{Tip: "older"}, Jobs: []Job{failedJob}})
	b.send(CaughtUp{Combined: Combined{About: b.at(StepCatchUp)}}).stands(StandingPending).counted(1)
}

func TestTroubleWithGitHubIsWaitedOut(t *testing.T) {
	b := following(t)
	reset := b.now.Add(40 * time.Minute)
	if b.end(StepPoll, Result{End: EndUsageLimit, ResetAt: reset}).stands(StandingPending); !b.WakeAt.Equal(reset) {
		t.Errorf("it looks again at %s, want %s", b.WakeAt, reset)
	}
	b.due().end(StepPoll, Result{End: EndInterrupted}).stands(StandingPending)
	began := b.now
	for b.State == Waiting {
		b.due().end(StepPoll, Result{End: EndFailed, Error: "no network"})
	}
	if b.rests(Halted, ReasonFailing, ExitHalted, "no network"); b.now.Sub(began).Round(time.Hour) != 6*time.Hour {
		t.Errorf("it gave up after %s", b.now.Sub(began))
	}
	b.send(Resume{}).end(StepPoll, Result{End: EndLogin}).rests(Halted, ReasonLogin, ExitHalted)

	b = following(t).reads(withJobs(failedJob)).build("fixed").green()
	for range maxPushFailures - 1 {
		b.end(StepPush, Result{End: EndFailed}).stands(StandingPending).reads(withJobs(failedJob))
	}
	b.end(StepPush, Result{End: EndFailed, Error: "protected"}).rests(Halted, ReasonFailing, ExitHalted, "protected").counted(2)
}

func TestAFollowedRequestIsNeverMergedOrReplaced(t *testing.T) {
	building(t).build("work").green().refuses(Approve{Follow: true}, fault.KindInvalid, "only a pull request")
	b := following(t).send(Pause{}).reads(withJobs(pendingJob)).rests(Halted, ReasonPaused, ExitHalted)
	b.refuses(Approve{Unverified: true}, fault.KindRefused, "never merges").refuses(StartOver{}, fault.KindRefused, "follows")
	moved := b.Spec
	moved.From = "other"
	b.refuses(Edit{Spec: moved}, fault.KindRefused, "follows")

	b.send(Resume{}).reads(withJobs(failedJob)).build("fixed").green()
	b.send(Polled{About: b.at(StepPush), Request: PullRequest{State: RequestMerged}}).rests(Done, "", ExitMet, "not pushed", "merged")
}
