package seal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// patterns are the person's own, in the form that git reads.
type patterns struct{ hide, lock, unlock []string }

func patternsOf(p project.Project, spec loop.Spec) (given patterns, err error) {
	if given.hide, err = tidy(p, "hide", spec.Hide); err != nil {
		return given, err
	}
	if given.lock, err = tidy(p, "lock", spec.Lock); err != nil {
		return given, err
	}
	given.unlock, err = tidy(p, "unlock", spec.Unlock)
	return given, err
}

// tidy takes paths as a shell completes them, "./tests" or an absolute one,
// which as gitignore patterns would match nothing.
func tidy(p project.Project, field string, typed []string) ([]string, error) {
	var list []string
	for _, text := range typed {
		pattern, negated := strings.CutPrefix(strings.TrimLeft(text, " \t"), "!")
		switch {
		case strings.TrimSpace(pattern) == "" || strings.ContainsAny(pattern, "\n\x00"):
			return nil, loop.Invalid(field, "%q is not a pattern; give one gitignore pattern, such as tests/, each time", text)
		case strings.HasPrefix(pattern, "../"):
			return nil, loop.Invalid(field, "%q leads out of the project; patterns start from its top folder", text)
		case strings.HasPrefix(pattern, "./"):
			pattern = pattern[1:]
		case strings.HasPrefix(pattern, p.Dir+"/"):
			pattern = pattern[len(p.Dir):]
		case strings.HasPrefix(pattern, "#"):
			pattern = `\` + pattern
		}
		if negated {
			pattern = "!" + pattern
		}
		list = append(list, pattern)
	}
	return list, nil
}

// locked returns the patterns of all that is locked, with what lies behind sealed links.
func (given patterns) locked(ctx context.Context, r *reach, hidden []string) ([]string, error) {
	for {
		all := given.over(r)
		if more, err := r.lockBehindLinks(ctx, all, hidden); err != nil || !more {
			return all, err
		}
	}
}

// over puts the person's patterns last, where they win.
func (given patterns) over(r *reach) []string {
	all := slices.Concat(testPatterns(), runnerPatterns(), r.locked(), given.lock)
	for _, pattern := range given.unlock {
		if exception, ok := strings.CutPrefix(pattern, "!"); ok {
			all = append(all, exception)
		} else {
			all = append(all, "!"+pattern)
		}
	}
	return all
}

func (given patterns) unmatched(ctx context.Context, entries []git.Entry) (warnings []string, err error) {
	for i, list := range [][]string{given.hide, given.lock, given.unlock} {
		for _, pattern := range list {
			matched, err := git.MatchEntries(ctx, []string{strings.TrimPrefix(pattern, "!")}, entries)
			if err != nil {
				return nil, err
			}
			if len(matched) == 0 {
				flag := []string{"hide", "lock", "unlock"}[i]
				warnings = append(warnings, fmt.Sprintf("--%s '%s' matches nothing that is committed; patterns start from the project's top folder", flag, pattern))
			}
		}
	}
	return warnings, nil
}
