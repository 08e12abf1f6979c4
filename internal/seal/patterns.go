package seal

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// patterns are the person's own, from the top of the project and in the form that git reads.
type patterns struct {
	hide, lock, unlock []string
	// typed holds each of them as it was given.
	typed []typedPattern
}

type typedPattern struct{ field, text, pattern string }

func patternsOf(p project.Project, settings spec.Spec) (patterns, error) {
	var given patterns
	for _, list := range []struct {
		field string
		texts []string
		into  *[]string
	}{{"hide", settings.Hide, &given.hide}, {"lock", settings.Lock, &given.lock}, {"unlock", settings.Unlock, &given.unlock}} {
		for _, text := range list.texts {
			pattern, err := fromTop(p, settings.Folder, list.field, text)
			if err != nil {
				return patterns{}, err
			}
			*list.into = append(*list.into, pattern)
			given.typed = append(given.typed, typedPattern{list.field, text, pattern})
		}
	}
	return given, nil
}

// fromTop reads a pattern as if it stood in the .gitignore of a folder. It also takes paths
// as a shell completes them, "./tests", "../lib" or an absolute one, which git would not.
func fromTop(p project.Project, folder, field, typed string) (string, error) {
	pattern, negated := strings.CutPrefix(strings.TrimLeft(typed, " \t"), "!")
	if strings.TrimSpace(pattern) == "" || strings.ContainsAny(pattern, "\n\x00") {
		return "", fault.Invalid(field, "%q is not a pattern; give one gitignore pattern, such as tests/, each time", typed)
	}
	name, onlyFolders := strings.CutSuffix(pattern, "/")
	base := "." + loop.PatternFor(folder)
	switch {
	case strings.HasPrefix(pattern, p.Dir+"/"):
		name = name[len(p.Dir):]
	case strings.Contains(name, "/") || name == "." || name == "..":
		name = path.Join(base, name)
		if text.Within(name, "..") {
			return "", fault.Invalid(field, "%q leads out of the project", typed)
		}
		if name == "." {
			name, onlyFolders = "*", false
		}
		name = "/" + name
	case folder != "":
		name = "/" + path.Join(base, "**", name)
	case strings.HasPrefix(name, "#"):
		name = `\` + name
	}
	if onlyFolders {
		name += "/"
	}
	if negated {
		name = "!" + name
	}
	return name, nil
}

// givenMarker stands in Seal.Locked between Rondo's patterns and the person's. To git it is a comment.
const givenMarker = "#given"

// locksAndUnlocks returns the person's part of Seal.Locked.
func (given patterns) locksAndUnlocks() []string {
	all := append([]string{givenMarker}, given.lock...)
	for _, pattern := range given.unlock {
		if exception, ok := strings.CutPrefix(pattern, "!"); ok {
			all = append(all, exception)
		} else {
			all = append(all, "!"+pattern)
		}
	}
	return all
}

// lockedByPerson returns the person's part of a seal's patterns. Without a marker, all count as theirs.
func lockedByPerson(seal loop.Seal) []string {
	return seal.Locked[slices.Index(seal.Locked, givenMarker)+1:]
}

// notUnlocked matches every path but those that the person has unlocked.
func notUnlocked(seal loop.Seal) []string { return append([]string{"*"}, lockedByPerson(seal)...) }

// unmatched warns of each pattern that selects none of the entries.
func (given patterns) unmatched(ctx context.Context, entries []git.Entry, folder string) (warnings []string, err error) {
	for _, t := range given.typed {
		matched, err := git.MatchEntries(ctx, []string{strings.TrimPrefix(t.pattern, "!")}, entries)
		if err != nil {
			return nil, err
		}
		if len(matched) == 0 {
			const format = "--%s '%s' matches nothing that is committed; patterns start from %s"
			warnings = append(warnings, fmt.Sprintf(format, t.field, t.text, folderName(folder)))
		}
	}
	return warnings, nil
}

func folderName(folder string) string {
	if folder == "" {
		return "the project's top folder"
	}
	return folder
}
