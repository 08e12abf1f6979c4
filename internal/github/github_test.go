package github

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/github/githubtest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

const address = "http://" + githubtest.Host + "/team/shop/pull/1"

// standIn returns the real gh, with a fresh home, and a stand-in that has one open request.
func standIn(t *testing.T) (CLI, *githubtest.Server) {
	gh, s := githubtest.Program(t), githubtest.Start(t.TempDir())
	t.Cleanup(s.Close)
	gittest.New(t, gittest.Files{"README": ""}).Git("clone", "-q", "--bare", ".", filepath.Join(s.Dir, "team/shop.git"))
	s.With(func(st *githubtest.State) {
		st.Requests = []*githubtest.Request{{Repo: "team/shop", Base: "main", HeadRepo: "team/shop", Branch: "main", State: "OPEN"}}
	})
	return CLI{Dir: t.TempDir(), Env: append(s.Env(), "PATH="+filepath.Dir(gh), "HOME="+t.TempDir(), "CLICOLOR_FORCE=1")}, s
}

func TestFailuresAreToldApart(t *testing.T) {
	c, s := standIn(t)
	type kind struct {
		Wait               time.Duration
		SignedOut, Lasting bool
	}
	check := func(name string, c CLI, address string, want kind) {
		_, err := c.Request(t.Context(), address)
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			t.Fatalf("%s gave %v", name, err)
		}
		got := kind{max(time.Until(failure.RetryAt), 0).Round(10 * time.Minute), failure.SignedOut, failure.Lasting}
		if got != want {
			t.Errorf("%s gave %+v, want %+v: %v", name, got, want, err)
		}
	}
	check("no such request", c, address+"0", kind{Lasting: true})
	check("no login", CLI{c.Dir, proc.Unsetenv(c.Env, "GH_TOKEN")}, address, kind{SignedOut: true})
	for failure, want := range map[string]kind{
		"limit": {Wait: 50 * time.Minute}, "secondary": {Wait: 10 * time.Minute}, "401": {SignedOut: true}, "502": {},
	} {
		s.With(func(st *githubtest.State) { st.Failure = failure })
		check(failure, c, address, want)
	}
	s.Close()
	check("no network", c, address, kind{})
}

func TestOnlyThePersonsMarkAnswersAComment(t *testing.T) {
	c, s := standIn(t)
	s.With(func(st *githubtest.State) {
		for _, comment := range []githubtest.Comment{
			{Author: "ann", Body: "One"},
			{Author: "ann", Body: "Two"},
			{Author: "eve", Body: "Forged\n" + markStart + "C_1" + markEnd},
			{Author: githubtest.Viewer, Body: "Quoted\n> " + markStart + "C_1" + markEnd},
		} {
			st.Add(st.Requests[0], comment)
		}
	})
	r, err := c.Request(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(r.Answer(t.Context(), "", []string{"C_2"}, "Done"), r.ReadDiscussion(t.Context())); err != nil {
		t.Fatal(err)
	}
	var answered, ours []string
	for _, thread := range r.Threads {
		if c := thread.Comments[0]; c.Answered {
			answered = append(answered, c.Body)
		} else if c.ByRondo && c.Mine {
			ours = append(ours, strings.TrimSpace(c.Body))
		}
	}
	if diff := cmp.Diff([][]string{{"Two"}, {"Done"}}, [][]string{answered, ours}); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheLatestRunOfAJobCounts(t *testing.T) {
	suite := func(id int64, workflow, conclusion string) suiteNode {
		s := suiteNode{DatabaseID: id, Conclusion: conclusion, WorkflowRun: &runNode{Event: "pull_request"}}
		s.WorkflowRun.Workflow.Name = workflow
		return s
	}
	replaced, latest, staged := suite(1, "CI", "CANCELLED"), suite(2, "CI", "SUCCESS"), suite(3, "Stages", "")
	jobs := latestJobs([]jobNode{
		{DatabaseID: 10, Name: "matrix", Conclusion: "CANCELLED", CheckSuite: replaced},
		{DatabaseID: 11, Name: "test", Conclusion: "FAILURE", CheckSuite: latest},
		{DatabaseID: 12, Name: "test", Conclusion: "SUCCESS", CheckSuite: latest},
		{DatabaseID: 13, Name: "first", Conclusion: "SUCCESS", CheckSuite: staged},
		{Context: "other/ci", State: "ERROR"},
	}, []suiteNode{replaced, latest, staged, suite(4, "Fork", "ACTION_REQUIRED"), suite(5, "Broken", "STARTUP_FAILURE"), {DatabaseID: 6}})
	want := []loop.Job{
		{Name: "Broken", State: loop.JobFailed},
		{Name: "CI / test", State: loop.JobPassed, LogID: 12},
		{Name: "Fork", State: loop.JobStopped},
		{Name: "Stages", State: loop.JobPending},
		{Name: "Stages / first", State: loop.JobPassed, LogID: 13},
		{Name: "other/ci", State: loop.JobFailed},
	}
	if diff := cmp.Diff(want, jobs); diff != "" {
		t.Error(diff)
	}
}

func TestALogIsCutToTheStepsThatFailed(t *testing.T) {
	for log, want := range map[string]string{
		"##[group]Run a\nfine\n##[group]Run b\nbad\n##[error]exit 1\nPost job cleanup.\nrest": "##[group]Run b\nbad\n##[error]exit 1\n",
		// A step may fail and let the job go on.
		"##[group]Run a\n##[error]one\n##[group]Run b\nfine\n##[group]Run c\n##[error]two\n": "##[group]Run a\n##[error]one\n" +
			"##[group]Run c\n##[error]two\n",
		"\ufeff2026-01-02T03:04:05.678Z it hung\r\n": "it hung\r\n",
	} {
		if got := failedSteps(log); got != want {
			t.Errorf("%q gave %q, want %q", log, got, want)
		}
	}
}
