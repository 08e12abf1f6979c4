package engine

import (
	"context"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/step"
)

// What a judge is sent is bounded; it can read the rest in its workspace.
const (
	judgeDiffBytes = 200 << 10
	judgeCommits   = 50
	judgeNotes     = 20_000
)

func (e *Engine) describeJudge(ctx context.Context, j job, s *step.Step) error {
	p, err := e.project(ctx, j.Loop, j.lent)
	if err != nil {
		return err
	}
	if s.Commit, err = seal.ForJudge(ctx, p.Repo(), j.Commit, j.Goal.Seal); err == nil && s.Commit != j.Commit {
		err = pin(ctx, p, j.Loop, s.Commit)
	}
	if err == nil {
		s.Turn.Prompt, err = e.judgePrompt(ctx, p, j)
	}
	return err
}

func (e *Engine) judgePrompt(ctx context.Context, p project.Project, j job) (string, error) {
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
	notes, err := e.Store.Document(ctx, j.ID, notesDocument)
	if err != nil {
		return "", err
	}
	return prompt.Judge(j.Loop, prompt.Evidence{Diff: diff.String(), History: history.String(), Progress: loop.Clip(notes, judgeNotes)})
}
