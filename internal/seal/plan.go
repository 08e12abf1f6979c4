// Package seal decides which files a builder cannot read and which it cannot
// weaken, and puts the originals back for a round. It reads commands and
// commits; it runs no command, and knows nothing of agents or a loop's state.
package seal

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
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
func Plan(ctx context.Context, p project.Project, commit string, spec loop.Spec) (Sealed, error) {
	given, err := patternsOf(p, spec)
	if err != nil {
		return Sealed{}, err
	}
	r, err := follow(ctx, p.Repo(), commit, spec)
	if err != nil {
		return Sealed{}, err
	}
	tests, err := r.namedTests(ctx)
	if err != nil {
		return Sealed{}, err
	}
	warnings, err := r.uncommitted(ctx, p, commit, spec, tests)
	if err != nil {
		return Sealed{}, err
	}
	s := Sealed{Seal: loop.Seal{Hidden: append(r.hidden(tests), given.hide...), Originals: commit}}
	if s.Seal.Locked, err = given.locked(ctx, r, s.Seal.Hidden); err != nil {
		return Sealed{}, err
	}
	hidden, err := git.MatchEntries(ctx, s.Seal.Hidden, r.entries)
	if err != nil {
		return Sealed{}, err
	}
	// With nothing hidden, and no pattern to hold new files back, the agent gets the full history.
	if len(hidden) == 0 && !slices.ContainsFunc(given.hide, func(p string) bool { return !strings.HasPrefix(p, "!") }) {
		s.Seal.Hidden = nil
	}
	s.Files, s.Hidden = git.Paths(r.entries), git.Paths(hidden)
	locked, err := git.MatchEntries(ctx, s.Seal.Locked, r.entries)
	if err != nil {
		return Sealed{}, err
	}
	isHidden := set(s.Hidden)
	s.Locked = slices.DeleteFunc(git.Paths(locked), func(file string) bool { return isHidden[file] })
	unmatched, err := given.unmatched(ctx, r.entries)
	s.Warnings = slices.Concat(unmatched, warnings, r.visible(isHidden, set(s.Locked), tests), r.openBehindLinks(isHidden))
	return s, err
}

// Relock returns the seal of a running loop whose commands, locks or unlocks
// have changed. What is hidden stays as it is.
func Relock(ctx context.Context, p project.Project, seal loop.Seal, spec loop.Spec) (loop.Seal, error) {
	given, err := patternsOf(p, spec)
	if err != nil {
		return loop.Seal{}, err
	}
	r, err := follow(ctx, p.Repo(), seal.Originals, spec)
	if err != nil {
		return loop.Seal{}, err
	}
	seal.Locked, err = given.locked(ctx, r, seal.Hidden)
	return seal, err
}

// namedTests returns those of the mentioned paths that look like tests.
func (r *reach) namedTests(ctx context.Context) (map[string]bool, error) {
	var paths []string
	for _, m := range r.mentions {
		if r.dirs[m.path] {
			paths = append(paths, m.path+"/")
		} else if r.has(m.path) {
			paths = append(paths, m.path)
		}
	}
	tests, err := git.Match(ctx, testPatterns(), paths)
	for i, test := range tests {
		tests[i] = strings.TrimSuffix(test, "/")
	}
	return set(tests), err
}

// hidden returns the patterns for the scripts and tests that the checks name.
func (r *reach) hidden(tests map[string]bool) []string {
	// Setup steps also run in the workspace, and need their files there.
	skip := map[string]bool{}
	var patterns []string
	for _, m := range r.mentions {
		if !m.from.setup && (m.via != direct || !tests[m.path] && (!m.script || !r.has(m.path))) {
			continue
		}
		if !m.from.setup && !skip[m.path] {
			pattern := loop.PatternFor(m.path)
			if r.dirs[m.path] {
				pattern += "/"
			}
			patterns = append(patterns, pattern)
		}
		skip[m.path] = true
	}
	for _, m := range r.mentions {
		if m.from.setup && r.has(m.path) && tests[m.path] && len(patterns) > 0 {
			patterns = append(patterns, "!"+loop.PatternFor(m.path))
		}
	}
	return patterns
}

// visible says what the checks depend on that the agent can see, and warns of
// a hidden script that may well be the code to work on.
func (r *reach) visible(hidden, locked, tests map[string]bool) []string {
	showing := map[string]bool{}
	for _, e := range r.entries {
		for dir := e.Path; !hidden[e.Path] && dir != "." && !showing[dir]; dir = filepath.Dir(dir) {
			showing[dir] = true
		}
	}
	var readable, changeable, warnings []string
	said := map[string]bool{}
	for _, m := range r.mentions {
		switch {
		case m.from.setup || said[m.path] || m.via != direct && r.dirs[m.path]:
			continue
		case hidden[m.path] && m.script && !tests[m.path] && !isHarness(m.path):
			warnings = append(warnings, fmt.Sprintf("%s is hidden because a check runs it; if the agent is to work on it, add --hide '!%s' --unlock '%[2]s'",
				m.path, loop.PatternFor(m.path)))
		case !showing[m.path]:
		case locked[m.path] || tests[m.path]:
			readable = append(readable, m.path)
		default:
			changeable = append(changeable, m.path)
		}
		said[m.path] = true
	}
	if len(changeable) > 0 {
		warnings = append(warnings, "The checks depend on visible files that the agent can change: "+loop.List(changeable)+"; use --hide or --lock for any that it must not")
	}
	if len(readable) > 0 {
		warnings = append(warnings, "The checks depend on visible files that the agent can read: "+loop.List(readable)+"; use --hide for any that it must not")
	}
	return warnings
}

func set(items []string) map[string]bool {
	has := make(map[string]bool, len(items))
	for _, item := range items {
		has[item] = true
	}
	return has
}
