// Package seal decides which files a builder cannot read and which it cannot
// weaken, and puts the originals back for a round. It reads commands and
// commits; it runs no command, and knows nothing of agents or a loop's state.
package seal

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal/command"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// Sealed is a seal, with what to tell the person about it.
type Sealed struct {
	Seal loop.Seal
	// Hidden lists the hidden files, and Locked the visible ones that are locked whole.
	Hidden, Locked []string
	Warnings       []string
	// Files lists all that the commit holds.
	Files []string
}

// Plan seals a commit for a loop's commands and patterns.
func Plan(ctx context.Context, p project.Project, commit string, settings spec.Spec) (Sealed, error) {
	given, err := patternsOf(p, settings)
	if err != nil {
		return Sealed{}, err
	}
	s, err := newSurvey(ctx, p.Repo(), commit, settings)
	if err != nil {
		return Sealed{}, err
	}
	tests, err := s.namedTests(ctx)
	if err != nil {
		return Sealed{}, err
	}
	notCommitted, err := s.checkCommitted(ctx, p, settings, tests)
	if err != nil {
		return Sealed{}, err
	}
	seal := loop.Seal{Hidden: append(s.hiddenScripts(), given.hide...), Originals: commit}
	seal.Locked, err = s.locked(ctx, given, seal.Hidden)
	if err != nil {
		return Sealed{}, err
	}
	hidden, err := git.MatchEntries(ctx, seal.Hidden, s.tree.Entries)
	if err != nil {
		return Sealed{}, err
	}
	// With nothing hidden, and no pattern that could hide a file later, the agent gets the full history.
	if len(hidden) == 0 && !slices.ContainsFunc(given.hide, func(p string) bool { return !strings.HasPrefix(p, "!") }) {
		seal.Hidden = nil
	}
	locked, err := git.MatchEntries(ctx, seal.Locked, s.tree.Entries)
	if err != nil {
		return Sealed{}, err
	}
	unmatched, err := given.unmatched(ctx, s.tree.Entries, settings.Folder)
	if err != nil {
		return Sealed{}, err
	}
	isHidden, isLocked := set(git.Paths(hidden)), set(git.Paths(locked))
	return Sealed{
		Seal:   seal,
		Hidden: git.Paths(hidden),
		Locked: slices.DeleteFunc(git.Paths(locked), func(file string) bool { return isHidden[file] }),
		Warnings: slices.Concat(unmatched, notCommitted, s.warnOfHiddenCode(isHidden, tests, settings.Folder),
			s.warnOfUnlockedInputs(isHidden, isLocked, tests), s.warnOfHiddenLinks(isHidden)),
		Files: git.Paths(s.tree.Entries),
	}, nil
}

// Relock returns the seal of a running loop whose commands, locks or unlocks
// have changed. What is hidden stays as it is.
func Relock(ctx context.Context, p project.Project, seal loop.Seal, settings spec.Spec) (loop.Seal, error) {
	given, err := patternsOf(p, settings)
	if err != nil {
		return loop.Seal{}, err
	}
	s, err := newSurvey(ctx, p.Repo(), seal.Originals, settings)
	if err != nil {
		return loop.Seal{}, err
	}
	seal.Locked, err = s.locked(ctx, given, seal.Hidden)
	return seal, err
}

// ReadHidden streams to visit the first limit bytes of each file of a commit that a seal hides.
func ReadHidden(
	ctx context.Context, repo git.Repo, commit string, seal loop.Seal, limit int64, visit func(path string, content io.Reader) error,
) error {
	hidden, err := repo.MatchCommit(ctx, commit, seal.Hidden)
	if err != nil {
		return err
	}
	return repo.ReadBlobs(ctx, hidden, func(e git.Entry, content io.Reader) error {
		return visit(e.Path, io.LimitReader(content, limit))
	})
}

// namedTests returns those of the mentioned files that look like tests.
func (s *survey) namedTests(ctx context.Context) (map[string]bool, error) {
	var files []string
	for _, m := range s.usage.Mentions {
		if s.tree.HasFile(m.Path) {
			files = append(files, m.Path)
		}
	}
	return matching(ctx, testPatterns(), files)
}

// hiddenScripts returns the patterns of the scripts that the checks run. A file
// that a setup step uses stays visible, since those also run in the workspace.
func (s *survey) hiddenScripts() (patterns []string) {
	skip := map[string]bool{}
	for _, m := range s.usage.Mentions {
		skip[m.Path] = skip[m.Path] || m.From.Setup
	}
	for _, m := range s.usage.Mentions {
		if m.IsScript && s.tree.HasFile(m.Path) && !skip[m.Path] {
			patterns = append(patterns, loop.PatternFor(m.Path))
			skip[m.Path] = true
		}
	}
	return patterns
}

// warnOfHiddenCode names each hidden script that may well be the code to work on.
func (s *survey) warnOfHiddenCode(hidden, tests map[string]bool, folder string) (warnings []string) {
	for _, m := range s.usage.Mentions {
		if !m.IsScript || m.From.Setup || !hidden[m.Path] || tests[m.Path] || command.ServesChecks(m.Path) {
			continue
		}
		const format = "%s is hidden because a check runs it; if the agent is to work on it, " +
			"add '!%s' to the hide patterns and '%[2]s' to the unlock patterns"
		if warning := fmt.Sprintf(format, m.Path, PatternIn(folder, m.Path)); !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// PatternIn returns the pattern that a person gives, for a loop that works in a
// folder, to name one file by its path from the top.
func PatternIn(folder, file string) string {
	relative, _ := filepath.Rel("/"+folder, "/"+file) // Both are absolute, so this cannot fail.
	if strings.HasPrefix(relative, "../") {
		return loop.PatternFor(relative)[1:]
	}
	return loop.PatternFor(relative)
}

// warnOfUnlockedInputs names the files that the checks read and the agent may change,
// any of which could hold what is expected. Folders, and what a build tool names, are the code itself.
func (s *survey) warnOfUnlockedInputs(hidden, locked, tests map[string]bool) []string {
	var files []string
	listed := map[string]bool{}
	for _, m := range s.usage.Mentions {
		isSealed := hidden[m.Path] || locked[m.Path] || tests[m.Path]
		if s.tree.HasFile(m.Path) && !m.From.Setup && !m.ByBuildTool && !isSealed && !listed[m.Path] {
			files = append(files, m.Path)
			listed[m.Path] = true
		}
	}
	if len(files) == 0 {
		return nil
	}
	const format = "The checks depend on visible files that the agent can change: %s; hide or lock any that it must not"
	return []string{fmt.Sprintf(format, text.List(files))}
}
