package steps

import (
	"context"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/text"
)

// What a judge is sent is bounded; it can read the rest in its workspace.
const (
	judgeDiffBytes = 200 << 10
	judgeCommits   = 50
	judgeNotes     = 20_000
)

func describeJudge(ctx context.Context, j Job, s *step.Step) error {
	applySeal(j, s)
	goalTurn(j, s.Turn)
	var ids []string
	for _, c := range j.Goal.Where(loop.CheckJudge, loop.Pending) {
		ids = append(ids, strconv.Itoa(c.ID))
	}
	s.Vars = append(s.Vars, "RONDO_CHECKS="+strings.Join(ids, " "))
	p, err := j.project(ctx)
	if err != nil {
		return err
	}
	s.Commit, err = seal.ForJudge(ctx, p.Repo(), j.Commit, j.Goal.Seal)
	if err != nil {
		return err
	}
	if s.Commit != j.Commit {
		if err := Pin(ctx, p, j.Loop, s.Commit); err != nil {
			return err
		}
	}
	list, err := describeList(ctx, j, s)
	if err != nil {
		return err
	}
	s.Turn.Prompt, err = judgePrompt(ctx, p, j, list)
	return err
}

func judgePrompt(ctx context.Context, p project.Project, j Job, list *prompt.List) (string, error) {
	var diff, history strings.Builder
	cut, err := p.Patch(ctx, &diff, project.Diff{From: j.Goal.Origin.Base, To: j.Commit, Hidden: j.Goal.Seal.Hidden}, judgeDiffBytes)
	if err != nil {
		return "", err
	}
	if cut {
		diff.WriteString("\n[The diff is cut short here. Read the rest of the change in this folder.]")
	}
	commits, err := p.Log(ctx, j.Goal.Origin.Base, j.Commit, judgeCommits)
	if err != nil {
		return "", err
	}
	for _, c := range commits {
		history.WriteString(c.Subject + "\n")
	}
	notes, err := j.Machine.Store.Document(ctx, j.ID, NotesDocument)
	if err != nil {
		return "", err
	}
	return prompt.Judge(j.Loop, prompt.Reading{
		Diff: diff.String(), History: history.String(), Progress: text.Clip(notes, judgeNotes), List: list,
	})
}
