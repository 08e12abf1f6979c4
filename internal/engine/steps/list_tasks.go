package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/tasklist"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// list returns the list that a step works for: its own loop, or that of which its loop does one task.
func (j Job) list() (loop.Loop, bool) {
	if j.IsTask() {
		return j.Spawner.Loop(j.Parent)
	}
	return j.Loop, j.IsList()
}

// orderedLoop returns the task's loop that a list's step is about.
func (j Job) orderedLoop() (loop.Loop, error) {
	task, exists := j.Spawner.Loop(j.ActiveStep.Order.Loop)
	if !exists {
		return task, fmt.Errorf("the loop of task %s is gone", j.ActiveStep.Order.Task)
	}
	return task, nil
}

// goalOf words a task as the goal of its loop. The first line becomes the subject of its commit.
func goalOf(t tasklist.Task) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(t.Text), "\n")
	if !strings.Contains(strings.Join(strings.Fields(strings.ReplaceAll(first, "**", "")), " "), t.Title) {
		rest = t.Text
	}
	parts := text.Filled(t.Title, strings.TrimSpace(rest))
	if unsaid := slices.DeleteFunc(slices.Clone(t.Criteria), func(c string) bool { return strings.Contains(t.Text, c) }); len(unsaid) > 0 {
		parts = append(parts, "Acceptance criteria:\n\n- "+strings.Join(unsaid, "\n- "))
	}
	return text.Clip(strings.Join(parts, "\n\n"), spec.MaxGoal-1)
}

// continuation returns the event that sets a task's loop going.
func (j Job) continuation(ctx context.Context, task loop.Loop) (loop.Continue, error) {
	read, err := j.planOf(ctx, j.ID)
	if err != nil {
		return loop.Continue{}, err
	}
	t, _ := read.task(j.ActiveStep.Order.Task)
	event := j.Continuation(task, goalOf(t))
	if j.Goal.List.RoundOn == j.Commit {
		err = readDocument(ctx, j, j.ID, roundDocument, &event.Round)
	}
	return event, err
}

func startTask(ctx context.Context, j Job) (loop.Event, error) {
	task := j.NewTask(time.Now().Round(0))
	event, err := j.continuation(ctx, task)
	if err != nil {
		return nil, err
	}
	return j.Ended(loop.EndFinished, nil), j.Spawner.Add(task, j.CallerEnv, event)
}

func pauseTask(_ context.Context, j Job) (loop.Event, error) {
	return j.Ended(loop.EndFinished, nil), j.Spawner.Tell(j.ActiveStep.Order.Loop, nil, loop.Pause{Now: j.Goal.List.StopNow})
}

func resumeTask(ctx context.Context, j Job) (loop.Event, error) {
	task, err := j.orderedLoop()
	if err != nil {
		return nil, err
	}
	event, err := j.continuation(ctx, task)
	if err != nil {
		return nil, err
	}
	return j.Ended(loop.EndFinished, nil), j.Spawner.Tell(task.ID, j.CallerEnv, event)
}

// combineTask brings a finished task up to date with those that were taken while it ran.
func combineTask(ctx context.Context, j Job) (loop.Event, error) {
	task, err := j.orderedLoop()
	if err != nil {
		return nil, err
	}
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	work, err := p.Combine(ctx, project.Combination{Commit: task.Commit, OldBase: task.Goal.Origin.Base, Base: j.Commit})
	if err != nil {
		return nil, err
	}
	if err := Pin(ctx, p, task, work.Commit); err != nil {
		return nil, err
	}
	event, err := j.continuation(ctx, task)
	if err != nil {
		return nil, err
	}
	event.On = task.Commit
	event.Combined = &loop.Combined{
		Base: j.Commit, BaseTree: j.Goal.Tree, Originals: j.Commit, Commit: work.Commit, Tree: work.Tree, Conflicts: work.Conflicts,
	}
	return j.Ended(loop.EndFinished, nil), j.Spawner.Tell(task.ID, j.CallerEnv, event)
}

// takeTask makes one commit of a task's checked work, with its tick.
func takeTask(ctx context.Context, j Job) (loop.Event, error) {
	task, err := j.orderedLoop()
	if err != nil {
		return nil, err
	}
	if task.State != loop.Review || task.HasWork() && task.Goal.Origin.Base != j.Commit {
		return j.Ended(loop.EndFinished, nil), nil // The person has set it going again.
	}
	event := loop.TaskTaken{About: j.about(), Outcome: task.Outcome()}
	event.Notes, err = j.notesWith(ctx, task)
	if err != nil || !task.HasWork() {
		return event, err
	}
	var lists loop.TestLists
	if err := readDocument(ctx, j, task.ID, testsDocument, &lists); err != nil {
		return nil, err
	}
	event.Round = task.Goal.Task.LastRound(lists)
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	written, err := p.Differences(ctx, j.Goal.Seal.Originals, j.Commit, task.Goal.Proof.Edited...)
	if err != nil {
		return nil, err
	}
	event.EditsTaskTests = len(written) > 0
	event.Commit, event.Tree, err = j.commitTask(ctx, p, task)
	return event, err
}

func (j Job) commitTask(ctx context.Context, p project.Project, task loop.Loop) (commit, tree string, err error) {
	message, err := p.CommitMessage(ctx, project.Work{
		Base: j.Commit, Commit: task.Commit, Goal: task.Spec.Text, Summary: view.Account(task), Evidence: view.EvidenceTexts(task),
	})
	if err != nil {
		return "", "", err
	}
	ticked, err := j.tickedFile(ctx, p, j.Goal.Seal.Originals)
	if err != nil {
		return "", "", err
	}
	file, err := ticked(append(j.Goal.List.Finished(), task.Goal.Task.ID))
	if err != nil {
		return "", "", err
	}
	tree, err = p.Repo().EditTree(ctx, task.Commit, []git.Entry{file})
	if err != nil {
		return "", "", err
	}
	commit, err = p.Repo().CommitTree(ctx, tree, strings.TrimSpace(message), j.Commit)
	if err != nil {
		return "", "", err
	}
	// One ref is enough, since each task's commit holds those before it.
	return commit, tree, p.SetRef(ctx, j.Refs()+"tasks", commit)
}

// What a task is told of the earlier ones is bounded, and the oldest notes go first.
const (
	maxTaskNotes = 2000
	maxListNotes = 20_000
)

// notesWith returns the list's notes with those of a finished task.
func (j Job) notesWith(ctx context.Context, task loop.Loop) (string, error) {
	notes, err := j.Machine.Store.Document(ctx, j.ID, NotesDocument)
	if err != nil {
		return "", err
	}
	own, err := j.Machine.Store.Document(ctx, task.ID, NotesDocument)
	if err != nil || strings.TrimSpace(own) == "" {
		return notes, err
	}
	const heading = "\n## Task "
	notes += fmt.Sprintf("%s%s: %s\n\n%s\n", heading, task.Goal.Task.ID, text.Title(task.Goal.Task.Title, 100),
		text.Clip(strings.TrimSpace(own), maxTaskNotes))
	if excess := len(notes) - maxListNotes; excess > 0 {
		notes = notes[excess+max(0, strings.Index(notes[excess:], heading)):]
	}
	return notes, nil
}

// closeTask closes a task's loop that the list no longer needs.
func closeTask(ctx context.Context, j Job) (loop.Event, error) {
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	return j.Ended(loop.EndFinished, nil), j.closeTaskLoop(ctx, p, j.ActiveStep.Order.Loop)
}

// closeTaskLoop leaves work that the list has not taken on the task's own branch.
func (j Job) closeTaskLoop(ctx context.Context, p project.Project, id string) error {
	task, exists := j.Spawner.Loop(id)
	if !exists {
		return nil
	}
	if t := j.Goal.List.Find(task.Goal.Task.ID); t != nil && t.Done && t.Loop == id {
		_ = p.DeleteBranch(ctx, task.Branch()) // One that the person is using stays.
		return j.Spawner.Close(ctx, id, fmt.Sprintf("Done, as a task of %s.", j.Slug))
	}
	why := fmt.Sprintf("Closed unfinished by %s. Its work is on the branch %s.", j.Slug, task.Branch())
	if err := j.Spawner.Close(ctx, id, why); err != nil {
		return err
	}
	if task, exists := j.Spawner.Loop(id); exists {
		_ = p.SetBranch(ctx, task.Branch(), task.Commit) // Its steps' refs keep the work in any case.
	}
	return nil
}
