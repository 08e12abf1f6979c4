package step

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/workspace"
)

// job is a setup step: an install with its lockfile, or one of the person's.
type job struct {
	loop.Install
	// always is set for one that is not remembered as done.
	always bool
	// copied is the folder that a kept install was copied to. Then scripts is all that is left to run.
	copied, scripts string
}

// jobs lists the step's setup. Reviewers have none: it would run the builder's
// code in their workspace.
func (s Step) jobs() (jobs []job) {
	if s.reviews() {
		return nil
	}
	for _, install := range s.Installs {
		jobs = append(jobs, job{Install: install})
	}
	for _, line := range s.Setup {
		jobs = append(jobs, job{Install: loop.Install{Run: line}, always: s.Turn == nil || s.Turn.Role == spec.RoleRun})
	}
	return jobs
}

// jobRecord says what a job ran on, and what it left. Setup files map commands to it.
type jobRecord struct {
	Lockfile string `json:"lockfile"`
	// Made lists what appeared beside the lockfile. Once any is gone, say by
	// "git clean", the job is due again.
	Made []string `json:"made"`
	// Caches is the ID of the set of caches, which some tools install into. Once that has been removed, the job is due too.
	Caches string `json:"caches"`
	// Copy is the folder that was copied from a kept install, and Packages its fingerprint once the setup was done.
	Copy     string `json:"copy,omitempty"`
	Packages string `json:"packages,omitempty"`
}

func (w *workdir) due(s Step) []job {
	jobs := s.jobs()
	if len(jobs) == 0 {
		return nil
	}
	past := map[string]jobRecord{}
	w.readRecord(setupFile, &past)
	caches := w.cachesID(s)
	return slices.DeleteFunc(jobs, func(j job) bool {
		was, ok := past[j.Run]
		return ok && !j.always && was.Lockfile == w.digest(j.Lockfile) && was.Caches == caches && !slices.ContainsFunc(was.Made, missing)
	})
}

func (w *workdir) cachesID(s Step) string { return w.installs.host.CachesID(s.Project, s.caches()) }

// runJobs returns the first job that fails, or nil.
func (w *workdir) runJobs(ctx context.Context, commands check.Runner, s Step, jobs []job) (*loop.CheckResult, error) {
	once := slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return j.always })
	if len(once) == 0 {
		return w.runAll(ctx, commands, s, jobs)
	}

	past, before := map[string]jobRecord{}, map[string][]string{}
	w.readRecord(setupFile, &past)
	for _, j := range once {
		before[j.Run] = slices.DeleteFunc(w.filesBeside(j), func(path string) bool { return slices.Contains(past[j.Run].Made, path) })
	}
	// A job that is cut short leaves nothing that can be trusted.
	w.removeRecord(setupFile)
	failure, err := w.runAll(ctx, commands, s, jobs)
	if failure != nil || err != nil {
		return failure, err
	}
	for _, j := range jobs {
		if j.always {
			continue
		}
		made := slices.DeleteFunc(w.filesBeside(j), func(path string) bool { return slices.Contains(before[j.Run], path) })
		record := jobRecord{Lockfile: w.digest(j.Lockfile), Made: made, Caches: w.cachesID(s), Copy: j.copied}
		if j.copied != "" {
			record.Packages = w.packagesIn(j.copied)
		}
		past[j.Run] = record
	}
	return nil, w.writeRecord(setupFile, past)
}

// runAll copies the kept installs before it runs anything, so that no script is at work in the tree meanwhile.
func (w *workdir) runAll(ctx context.Context, commands check.Runner, s Step, jobs []job) (*loop.CheckResult, error) {
	summaries := map[string]string{}
	commands.Sink = markAsSetup(commands.Sink, summaries)
	var lines []string
	for i := range jobs {
		j := &jobs[i]
		if failure := w.copyInstall(ctx, commands, s, j); failure != nil {
			return failure, nil
		}
		line := j.Run
		if j.copied != "" {
			line = j.scripts
		}
		if line == "" {
			continue
		}
		if j.Lockfile != "" && s.Folder != "" {
			line = "cd " + text.PathToTop(s.Folder) + "; " + line // An install is written for the top of the tree.
		}
		if j.copied == "" {
			summaries[line] = j.Summary
		}
		lines = append(lines, line)
	}
	commands.Folder = s.Folder
	return commands.Setup(ctx, lines, s.SetupTime)
}

// markAsSetup marks the commands that pass through a sink as setup steps. One that has a summary is
// shown by that, since the line of an inferred install is mostly tests of what the machine has.
func markAsSetup(sink transcript.Sink, summaries map[string]string) transcript.Sink {
	return func(e transcript.Entry) {
		if e.Kind == transcript.Tool {
			e.Setup, e.Text = true, cmp.Or(summaries[e.Text], e.Text)
		}
		sink(e)
	}
}

func (w *workdir) filesBeside(j job) (paths []string) {
	dir := filepath.Join(w.dir, filepath.Dir(j.Lockfile))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

func missing(path string) bool { return !home.Exists(path) }

// digest is empty for anything but a regular file.
func (w *workdir) digest(name string) string {
	if info, err := os.Lstat(filepath.Join(w.dir, name)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.OpenInRoot(w.dir, name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	_, _ = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (w *workdir) checkRunner(site *runner.Site, sink transcript.Sink) (check.Runner, error) {
	policy, err := site.Policy()
	return check.Runner{Dir: w.dir, Env: site.Env, Policy: policy, Accounts: site.Accounts(), Lock: w.lock, Sink: sink}, err
}

// setUp runs what is due in an agent's workspace, and notes what that changed.
func (a *turnRun) setUp(ctx context.Context) (*loop.CheckResult, error) {
	w := a.workdir
	jobs := w.due(a.Step)
	if len(jobs) == 0 {
		return nil, nil
	}
	commands, err := w.checkRunner(a.site, a.sink)
	if err != nil {
		return nil, err
	}
	w.removeRecord(startFile)
	failure, err := w.runJobs(ctx, commands, a.Step, jobs)
	if err != nil {
		return nil, err
	}
	after, err := w.workspace.Snapshot(ctx, workspace.Save{
		Ref:     "refs/rondo/" + a.Loop + "/setup",
		Subject: "chore: keep what the setup steps wrote",
		LeftOut: w.leftOutOf(a.Step),
	})
	if err == nil && after.Commit != a.start.Commit {
		// These files are in no commit, so the next reset takes them away.
		w.removeRecord(setupFile)
		a.start.Setup = after.Commit
	}
	return failure, err
}
