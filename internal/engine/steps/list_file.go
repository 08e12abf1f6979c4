package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/tasklist"
	"github.com/rondo/rondo/internal/text"
)

// readLimit is enough to see that a file is too large.
const readLimit = tasklist.MaxSize + 1

// maxTitle bounds a title, which goes into the stored state and into an environment variable.
const maxTitle = 500

// plan is what a list last read from its file.
type plan struct {
	Text string `json:"text"`
	// Tasks also keeps those that have left the file, so that their ids are never given to others.
	Tasks []tasklist.Task `json:"tasks"`
}

func (j Job) planOf(ctx context.Context, listID string) (read plan, err error) {
	err = readDocument(ctx, j, listID, planDocument, &read)
	return read, err
}

func (p plan) task(id string) (tasklist.Task, bool) {
	if i := slices.IndexFunc(p.Tasks, func(t tasklist.Task) bool { return t.ID == id }); i >= 0 {
		return p.Tasks[i], true
	}
	return tasklist.Task{}, false
}

// asksTheSame reports whether a task in some version of the file is as it was read.
func (p plan) asksTheSame(t tasklist.Task) bool {
	read, known := p.task(t.ID)
	return known && slices.Equal(strings.Fields(goalOf(read)), strings.Fields(goalOf(t)))
}

// ticker returns a function that ticks tasks in some version of the file. It passes over those that this version lacks, and those
// for which it asks something else than what was done.
func (p plan) ticker(name string, content []byte) (func(ids []string) ([]byte, error), error) {
	list, err := tasklist.Parse(name, content)
	if err != nil {
		return nil, err
	}
	list = list.WithIDsOf(p.Tasks)
	present := map[string]bool{}
	for _, t := range list.Tasks {
		present[t.ID] = p.asksTheSame(t)
	}
	return func(ids []string) ([]byte, error) {
		return list.Tick(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !present[id] })...)
	}, nil
}

// ReadTaskFile reads a list as the person has it: from their checkout if it is uncommitted there, or if the commit that the
// loop starts from lacks it, and otherwise from that commit.
func ReadTaskFile(ctx context.Context, checkout project.Project, commit, path string) (tasklist.List, error) {
	entry, committed, err := checkout.FileAt(ctx, commit, path, readLimit)
	if err != nil {
		return tasklist.List{}, err
	}
	content, exists, err := checkout.ReadFile(path, readLimit)
	if err != nil {
		return tasklist.List{}, fault.Invalid("tasks", "%v", err)
	}
	changed, err := checkout.Uncommitted(ctx, path)
	switch {
	case err != nil:
		return tasklist.List{}, err
	case entry.Regular() && (!exists || len(changed) == 0):
		content = committed
	case !exists:
		return tasklist.List{}, fault.Invalid("tasks", "there is no file %s in %s", path, checkout.Dir)
	}
	return tasklist.Parse(path, content)
}

// TasksOf returns a list's tasks as the rules know them.
func TasksOf(list tasklist.List) []loop.Task {
	tasks := make([]loop.Task, len(list.Tasks))
	for i, t := range list.Tasks {
		tasks[i] = loop.Task{ID: t.ID, Title: text.Clip(t.Title, maxTitle), After: t.After, Done: t.Done}
	}
	return tasks
}

// checkout opens the project from the checkout that holds the list's file. If that is gone, the main one stands in.
func (j Job) checkout(ctx context.Context, p project.Project) project.Project {
	if dir := j.Goal.List.Checkout; dir != "" {
		if other, err := project.Find(ctx, dir); err == nil && other.Root == p.Root {
			other.Env = p.Env
			return other
		}
	}
	return p
}

func readTasks(ctx context.Context, j Job) (loop.Event, error) {
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	earlier, err := j.planOf(ctx, j.ID)
	if err != nil {
		return nil, err
	}
	source, _ := p.Resolve(ctx, j.Goal.Origin.Branch) // A branch that is gone matters only at the landing.
	list, err := ReadTaskFile(ctx, j.checkout(ctx, p), cmp.Or(source.Commit, j.Goal.Origin.Commit), j.Spec.Tasks)
	if err != nil {
		return nil, err
	}
	known := earlier.Tasks
	if len(known) == 0 {
		// This is the first reading since the loop was made, and the person may have named a task by the id that it had then.
		for _, t := range j.Goal.List.Tasks {
			known = append(known, tasklist.Task{ID: t.ID, Title: t.Title})
		}
	}
	list = list.WithIDsOf(known)
	event := loop.TasksRead{About: j.about(), Tasks: TasksOf(list)}
	read := plan{Text: list.Text(), Tasks: slices.Clone(list.Tasks)}
	for _, old := range earlier.Tasks {
		if now, kept := read.task(old.ID); !kept {
			read.Tasks = append(read.Tasks, old)
		} else if !earlier.asksTheSame(now) {
			event.Reworded = append(event.Reworded, old.ID)
		}
	}
	encoded, err := json.Marshal(read)
	event.Plan = string(encoded)
	return event, err
}

// tickedFile returns a function that gives the list's file as a commit has it, with some tasks ticked. Every commit of a list
// gets its file in this way, from the originals, so no tick comes from anywhere else.
func (j Job) tickedFile(ctx context.Context, p project.Project, originals string) (func(ids []string) (git.Entry, error), error) {
	read, err := j.planOf(ctx, j.ID)
	if err != nil {
		return nil, err
	}
	entry, content, err := p.FileAt(ctx, originals, j.Spec.Tasks, readLimit)
	if err != nil {
		return nil, err
	}
	tick, unreadable := read.ticker(j.Spec.Tasks, content)
	return func(ids []string) (git.Entry, error) {
		if unreadable != nil || len(ids) == 0 {
			return entry, nil //nolint:nilerr // The list is then the uncommitted one in the checkout, which is ticked there.
		}
		ticked, err := tick(ids)
		if err != nil {
			return entry, err
		}
		edited := entry
		edited.ID, err = p.Repo().WriteBlob(ctx, string(ticked))
		return edited, err
	}, nil
}
