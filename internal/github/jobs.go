package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

// suiteNode is all that one app does for a commit. For GitHub Actions that is one run of a workflow.
type suiteNode struct {
	DatabaseID         int64
	Status, Conclusion string
	WorkflowRun        *runNode
}

type runNode struct {
	URL, Event string
	Workflow   struct{ Name string }
}

// workflow is the same for two runs of which the later replaces the earlier. It is empty outside GitHub Actions.
func (s suiteNode) workflow() string {
	if s.WorkflowRun == nil {
		return ""
	}
	return s.WorkflowRun.Workflow.Name + "\x00" + s.WorkflowRun.Event
}

// jobNode is a check run or, if it has a Context, a commit status.
type jobNode struct {
	DatabaseID                                           int64
	Name, Status, Conclusion, DetailsURL, Title, Summary string
	CheckSuite                                           suiteNode

	Context, State, TargetURL, Description string
}

func (n jobNode) job() loop.Job {
	if n.Context != "" {
		return loop.Job{Name: n.Context, State: jobState(n.State), URL: n.TargetURL, Log: n.Description}
	}
	job := loop.Job{Name: n.Name, State: jobState(n.Conclusion), URL: n.DetailsURL, Log: strings.Join(text.Filled(n.Title, n.Summary), "\n")}
	if run := n.CheckSuite.WorkflowRun; run != nil {
		job.Name = run.Workflow.Name + " / " + n.Name
		job.LogID = n.DatabaseID
	}
	return job
}

// jobState reads a status's state, or the conclusion that a check run has once it is complete.
func jobState(word string) loop.JobState {
	switch word {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return loop.JobPassed
	case "FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE":
		return loop.JobFailed
	case "CANCELLED", "ACTION_REQUIRED", "STALE":
		return loop.JobStopped
	}
	return loop.JobPending
}

// baseDepth is how many commits of the base are searched for a job's result. On a busy branch the newest have none yet.
const baseDepth = 5

// ReadJobs fills in the jobs of the request's head.
func (r *Request) ReadJobs(ctx context.Context) (err error) {
	r.Jobs, _, err = r.jobsOf(ctx, r.Head.Tip)
	return err
}

// CompareWithBase marks the failed jobs that fail on the base too. If the head has no jobs, it finds out whether the base has.
func (r *Request) CompareWithBase(ctx context.Context) error {
	if len(r.Jobs) == 0 && r.Base.Tip != "" {
		theirs, _, err := r.jobsOf(ctx, r.Base.Tip)
		r.BaseHasJobs = len(theirs) > 0
		return err
	}
	undecided := map[string]bool{}
	for _, job := range r.Jobs {
		if job.State == loop.JobFailed {
			undecided[job.Name] = true
		}
	}
	commit := r.Base.Tip
	for depth := 0; depth < baseDepth && commit != "" && len(undecided) > 0; depth++ {
		theirs, parent, err := r.jobsOf(ctx, commit)
		if err != nil {
			return err
		}
		for i, job := range r.Jobs {
			if undecided[job.Name] && hasJob(theirs, job.Name, loop.JobFailed) {
				r.Jobs[i].FailsOnBase = true
			}
		}
		for _, job := range theirs {
			if job.State == loop.JobFailed || job.State == loop.JobPassed {
				delete(undecided, job.Name)
			}
		}
		commit = parent
	}
	return nil
}

func hasJob(jobs []loop.Job, name string, state loop.JobState) bool {
	return slices.ContainsFunc(jobs, func(j loop.Job) bool { return j.Name == name && j.State == state })
}

func (r *Request) jobsOf(ctx context.Context, commit string) (jobs []loop.Job, parent string, err error) {
	var nodes []jobNode
	var suites []suiteNode
	v := variables{Owner: r.ref.Owner, Name: r.ref.Name, Commit: commit}
	for range maxPages {
		data, err := query[struct {
			Repository struct {
				Object struct {
					Parents           page[object]
					StatusCheckRollup struct{ Contexts page[jobNode] }
					CheckSuites       page[suiteNode]
				}
			}
		}](ctx, r.cli, r.ref.Host, "jobs", v)
		if err != nil {
			return nil, "", err
		}
		found, more := data.Repository.Object, false
		found.StatusCheckRollup.Contexts.addTo(&nodes, &v.Jobs, &more)
		found.CheckSuites.addTo(&suites, &v.Suites, &more)
		if len(found.Parents.Nodes) > 0 {
			parent = found.Parents.Nodes[0].OID
		}
		if !more {
			return latestJobs(nodes, suites), parent, nil
		}
	}
	return nil, "", tooLong("jobs")
}

// latestJobs leaves out the runs that a later one has replaced, which GitHub goes on listing.
//
// A workflow counts as a job itself where its jobs do not tell all: it makes some only when
// others end, and none while it waits for a person's approval or if its file is broken. Other
// apps' suites are left out, since GitHub queues one for every app, and most never start.
func latestJobs(nodes []jobNode, suites []suiteNode) (jobs []loop.Job) {
	latestRun := map[string]int64{}
	for _, s := range suites {
		if s.WorkflowRun != nil {
			latestRun[s.workflow()] = max(latestRun[s.workflow()], s.DatabaseID)
		}
	}
	type result struct {
		suite int64
		state loop.JobState
	}
	told, seen := map[result]bool{}, map[string]bool{}
	slices.SortStableFunc(nodes, func(a, b jobNode) int { return cmp.Compare(b.DatabaseID, a.DatabaseID) })
	for _, n := range nodes {
		job, suite := n.job(), n.CheckSuite
		key := job.Name + "\x00" + suite.workflow()
		if !seen[key] && suite.DatabaseID >= latestRun[suite.workflow()] {
			jobs = append(jobs, job)
			told[result{suite.DatabaseID, job.State}] = true
		}
		seen[key] = true
	}
	for _, s := range suites {
		state := jobState(s.Conclusion)
		if s.WorkflowRun != nil && s.DatabaseID == latestRun[s.workflow()] && state != loop.JobPassed && !told[result{s.DatabaseID, state}] {
			jobs = append(jobs, loop.Job{Name: s.WorkflowRun.Workflow.Name, State: state, URL: s.WorkflowRun.URL})
		}
	}
	slices.SortStableFunc(jobs, func(a, b loop.Job) int { return cmp.Compare(a.Name, b.Name) })
	return jobs
}

// Log returns what a failed job printed. If GitHub does not have that, it returns what the job said of itself.
func (r *Request) Log(ctx context.Context, job loop.Job) (string, error) {
	if job.LogID == 0 {
		return job.Log, nil
	}
	// Newer versions of gh refuse to print colours without this flag, and older ones do not know it.
	const colours = "--allow-escape-sequences"
	var flags []string
	if help, _ := r.cli.output(ctx, "", "api", "--help"); strings.Contains(help, colours) {
		flags = append(flags, colours)
	}
	log, failure := r.cli.call(ctx, r.ref.Host, r.ref.path(fmt.Sprintf("actions/jobs/%d/logs", job.LogID)), "", flags...)
	switch {
	case failure == nil:
		return failedSteps(string(log)), nil
	case failure.refused():
		return job.Log, nil
	}
	return "", failure
}

var timestamp = regexp.MustCompile(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// failedSteps cuts a log of GitHub Actions down to the steps that have an error, if any has, without the time of each line.
func failedSteps(log string) string {
	const stepStart = "##[group]Run "
	log = timestamp.ReplaceAllString(log, "")
	steps, _, _ := strings.Cut(log, "Post job cleanup.")
	var failed strings.Builder
	for step := range strings.SplitSeq(steps, stepStart) {
		if strings.Contains(step, "##[error]") {
			failed.WriteString(stepStart + step)
		}
	}
	return cmp.Or(failed.String(), log)
}
