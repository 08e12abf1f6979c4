package steps

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/text"
)

// maxSuspects bounds a search at a dozen rounds.
const maxSuspects = 4096

// addSuspects adds to a guard's fetch the commits that could have broken its checks.
// It does so even for a commit that has been checked, since an edit of the checks
// during the fetch has that commit checked again.
func addSuspects(ctx context.Context, p project.Project, l loop.Loop, event *loop.Fetched) (err error) {
	g, tip := l.Scheduled.Guard, event.News.To
	var suspects []string
	if good, _ := p.Lookup(ctx, cmp.Or(g.Good, tip)); good != "" {
		suspects, err = p.FirstParents(ctx, good, tip)
		if err != nil {
			return err
		}
		if held, _ := p.Contains(ctx, tip, good); held && !g.Proven {
			suspects = append([]string{good}, suspects...)
		}
	}
	if len(suspects) == 0 {
		suspects = []string{tip}
	}
	event.Suspects = suspects[max(0, len(suspects)-maxSuspects):]
	event.Installs, err = installsAt(ctx, p, l.Spec, tip)
	return err
}

func describeGuardRound(_ context.Context, j Job, s *step.Step) error {
	pass := j.Scheduled.ActiveRun
	s.Installs = pass.Search.Installs
	s.Round = &step.Round{}
	for _, c := range pass.Commands() {
		c.Command.Timeout = cmp.Or(c.Command.Timeout, j.Spec.CheckTimeout)
		s.Round.Checks = append(s.Round.Checks, check.Check{ID: c.ID, Command: c.Command, PassedBefore: true})
	}
	return nil
}

// startRepair queues a goal loop to mend what a guard has found.
func startRepair(ctx context.Context, j Job) (loop.Event, error) {
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	blamed, err := p.Log(ctx, "", j.Scheduled.ActiveRun.Search.Suspects[0], 1)
	if err != nil {
		return nil, err
	}
	culprit := loop.Culprit(blamed[0])
	spec, err := repairSpec(ctx, p, j, culprit)
	if err != nil {
		return nil, err
	}
	repair, err := j.Spawner.Start(ctx, j.Loop, spec)
	if err != nil {
		return nil, fmt.Errorf("the checks are red, and no repair could be queued: %w", err)
	}
	return loop.ChildStarted{About: j.about(), Child: repair, Culprit: culprit}, nil
}

func repairSpec(ctx context.Context, p project.Project, j Job, culprit loop.Culprit) (settings spec.Spec, err error) {
	pass := j.Scheduled.ActiveRun
	notes, err := j.Machine.Store.Document(ctx, j.ID, NotesDocument)
	if err != nil {
		return settings, err
	}
	settings = j.Spec.Derive(spec.KindGoal)
	settings.IfRed = true // Someone may have mended the branch by the time that the repair starts.
	settings.Pool = j.Machine.PoolOf(j.Spec)
	settings.Name, err = repairName(ctx, p, j)
	if err != nil {
		return settings, err
	}
	settings.From, err = BranchAt(ctx, p, pass.From, pass.Base)
	if err != nil {
		return settings, err
	}
	settings.Text, err = prompt.Repair(j.Loop, culprit.Subject, notes)
	return settings, err
}

// repairName is numbered as the run is, unless an earlier guard of the same name got there first.
func repairName(ctx context.Context, p project.Project, j Job) (string, error) {
	for n := j.ActiveStep.Number; ; n++ {
		name := fmt.Sprintf("Repair %.32s %d", strings.TrimPrefix(j.Slug, "keep-"), n)
		taken, err := p.BranchExists(ctx, loop.Loop{Slug: text.Slug(name)}.Branch())
		if err != nil || !taken && !j.Spawner.NameTaken(j.Project, name) {
			return name, err
		}
	}
}

// BranchAt returns the copy of a branch that holds a commit: the local one, or
// if that is behind, a remote's.
func BranchAt(ctx context.Context, p project.Project, branch, commit string) (string, error) {
	names, err := p.Branches(ctx)
	for _, name := range names {
		if name != branch && !strings.HasSuffix(name, "/"+branch) {
			continue
		}
		if source, err := p.Resolve(ctx, name); err == nil && (name == branch || source.Remote != "") {
			if held, _ := p.Contains(ctx, source.Commit, commit); held {
				return name, nil
			}
		}
	}
	return branch, err
}

// closeRepair closes a repair that is no longer needed.
func closeRepair(ctx context.Context, j Job) (loop.Event, error) {
	pass := j.Scheduled.ActiveRun
	why := fmt.Sprintf("Closed, since the checks pass again on %s at %.10s. Nothing was landed.", pass.From, pass.Base)
	return j.Ended(loop.EndFinished, nil), j.Spawner.Close(ctx, pass.Search.Closing.ID, why)
}
