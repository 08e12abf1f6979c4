package ops

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// readList reads a new loop's task list, if it has one, and fills in the settings that follow from it.
func (o *Ops) readList(ctx context.Context, dir string, s *spec.Spec, made *Created) (list loop.List, err error) {
	if s.Tasks == "" {
		return list, nil
	}
	if err := s.Validate(); err != nil {
		return list, err
	}
	p, err := project.Find(ctx, dir)
	if err != nil {
		return list, err
	}
	s.Tasks, err = taskFilePath(p, dir, s.Tasks)
	if err != nil {
		return list, err
	}
	source, err := p.Resolve(ctx, s.From)
	if err != nil {
		return list, err
	}
	read, err := steps.ReadTaskFile(ctx, p, source.Commit, s.Tasks)
	if err != nil {
		return list, err
	}
	list.Tasks = steps.TasksOf(read)
	if !list.HasOpenTask() {
		return list, fault.Invalid("tasks", "every task in %s is ticked; add one, or untick one that is to be done again", s.Tasks)
	}
	if p.Dir != p.Root {
		list.Checkout = p.Dir
	}
	if strings.TrimSpace(s.Name) == "" && strings.TrimSpace(s.Text) == "" {
		s.Name = o.listName(ctx, p, s.Tasks)
	}
	if strings.TrimSpace(s.Text) == "" {
		s.Text = "Work through the tasks in " + s.Tasks
	}
	if len(s.Check) == 0 && len(read.Checks) > 0 {
		for _, command := range read.Checks {
			s.Check = append(s.Check, spec.Command{Run: command})
			made.Remarks = append(made.Remarks, fmt.Sprintf("Check: %s, from %s; --check replaces this.", command, s.Tasks))
		}
	}
	if n := len(read.Left); n > 0 {
		made.Remarks = append(made.Remarks, fmt.Sprintf("%s in %s will be left, as optional or not a task.", text.Count(n, "item"), s.Tasks))
	}
	return list, nil
}

// taskFilePath returns a list's path from the top of the project. It is given from the folder of the command, or else from the top.
func taskFilePath(p project.Project, dir, given string) (string, error) {
	file := given
	if !filepath.IsAbs(given) {
		file = filepath.Join(dir, given)
		if !home.Exists(file) {
			file = filepath.Join(p.Dir, given)
		}
	}
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	inside, err := filepath.Rel(p.Dir, file)
	if err != nil || !filepath.IsLocal(inside) {
		return "", fault.Invalid("tasks", "%s is outside the project; move it in, where git may ignore it", given)
	}
	return inside, nil
}

// listName names a list after its file, or after the folder where such files all have one name. A list is often run more than
// once, so a name that is taken gets a number.
func (o *Ops) listName(ctx context.Context, p project.Project, file string) string {
	first := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if folder := path.Dir(file); first == "tasks" && folder != "." {
		first = path.Base(folder)
	}
	first = text.Slug(first)
	name := first
	for n := 2; ; n++ {
		hasBranch, _ := p.BranchExists(ctx, loop.Loop{Slug: name}.Branch()) // Adding the loop reports an error.
		if !hasBranch && !(spawner{o}).NameTaken(p.Root, name) {
			return name
		}
		name = fmt.Sprintf("%s-%d", first, n)
	}
}

// addTaskSteps adds to a list's view what its running tasks are doing.
func (o *Ops) addTaskSteps(v *loop.View) {
	for i, t := range v.Tasks {
		if h := o.engine.Handle(t.LoopID); h != nil && t.State == loop.TaskRunning {
			v.Tasks[i].Step = h.Loop().View().Step
		}
	}
}

// addTaskEvidence adds to a list's view what each finished task has shown.
func (o *Ops) addTaskEvidence(v *loop.View) {
	for i, t := range v.Tasks {
		if h := o.engine.Handle(t.LoopID); h != nil && t.State == loop.TaskDone {
			v.Tasks[i].Evidence = view.EvidenceLines(h.Loop())
		}
	}
}

// removeTasks removes the loops of a deleted list's tasks, and names what it could not.
func (o *Ops) removeTasks(list loop.Loop) (left []string) {
	for _, task := range o.Loops(func(l *loop.Loop) bool { return l.Parent == list.ID && l.IsTask() }) {
		h := o.engine.Handle(task.ID)
		if h == nil {
			continue
		}
		deleted, err := o.engine.Delete(h, false)
		if err != nil {
			left = append(left, err.Error())
			continue
		}
		left = append(left, o.clean(deleted)...)
	}
	return left
}
