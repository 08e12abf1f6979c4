package seal

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/seal/command"
	"github.com/rondo/rondo/internal/spec"
)

// survey is a commit, with what a loop's commands use of it.
type survey struct {
	repo   git.Repo
	commit string
	tree   *command.Tree
	links  links
	usage  command.Usage
}

func newSurvey(ctx context.Context, repo git.Repo, commit string, settings spec.Spec) (*survey, error) {
	tree, err := command.ReadTree(ctx, repo, commit)
	if err != nil {
		return nil, err
	}
	s := &survey{repo: repo, commit: commit, tree: tree}
	s.links, err = readLinks(ctx, repo, tree.Entries)
	if err != nil {
		return nil, err
	}
	var lines []command.Line
	for _, run := range settings.Setup {
		lines = append(lines, command.Line{Field: "setup", Run: run, Setup: true})
	}
	for _, check := range settings.Check {
		lines = append(lines, command.Line{Field: "check", Run: check.Run})
	}
	lines = append(lines, command.Line{Field: "minimize", Run: settings.Minimize}, command.Line{Field: "maximize", Run: settings.Maximize})
	s.usage, err = command.Follow(ctx, tree, settings.Folder, lines...)
	if invalid, ok := errors.AsType[*command.SyntaxError](err); ok {
		return nil, fault.Invalid(invalid.Line.Field, "%v", invalid)
	} else if err != nil {
		return nil, err
	}
	for _, check := range settings.Check {
		if check.Report != "" {
			s.usage.Written[path.Join(settings.Folder, check.Report)] = true
		}
	}
	return s, nil
}

// locked returns the patterns of all that is locked. The person's come last, where they win.
func (s *survey) locked(ctx context.Context, given patterns, hidden []string) ([]string, error) {
	discovered, err := s.discover(ctx)
	if err != nil {
		return nil, err
	}
	own := slices.Concat(expectedOutputPatterns(), dotfilePatterns(), testCodePatterns(), settingsPatterns(), discovered, runsThrough(s.usage))
	followed := map[string]bool{}
	for {
		all := slices.Concat(own, given.locksAndUnlocks())
		behind, err := s.behindLinks(ctx, followed, all, hidden)
		if err != nil || len(behind) == 0 {
			return all, err
		}
		own = append(own, behind...)
	}
}

// runsThrough returns the patterns of the scripts, settings and build files that commands run through.
func runsThrough(usage command.Usage) []string {
	return slices.Concat(programPatterns(usage.Programs), usage.Locks)
}
