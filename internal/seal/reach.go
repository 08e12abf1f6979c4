package seal

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// command is a shell line of a loop's.
type command struct {
	field, run string
	setup      bool
}

// mention is a word that a command uses and that may be a path.
type mention struct {
	from command
	via  via
	path string
	// script is set for the file that the command itself runs.
	script bool
	lock   bool
	// first is set if nothing runs earlier that could have made the file.
	first bool
}

// reach is what a loop's commands use of a commit.
type reach struct {
	repo    git.Repo
	entries []git.Entry
	files   map[string]git.Entry
	dirs    map[string]bool
	links   links

	mentions []mention
	// absolute holds the mentions of paths outside the tree.
	absolute []mention
	written  map[string]bool
	locks    []string

	calls    int
	followed map[[3]string]bool
	err      error
}

func follow(ctx context.Context, repo git.Repo, commit string, spec loop.Spec) (*reach, error) {
	entries, err := repo.Entries(ctx, commit)
	if err != nil {
		return nil, err
	}
	r := &reach{
		repo: repo, entries: entries, files: make(map[string]git.Entry, len(entries)), dirs: map[string]bool{},
		written: map[string]bool{}, followed: map[[3]string]bool{},
	}
	for _, e := range entries {
		r.files[e.Path] = e
		for dir := path.Dir(e.Path); dir != "." && !r.dirs[dir]; dir = path.Dir(dir) {
			r.dirs[dir] = true
		}
	}
	if r.links, err = readLinks(ctx, repo, entries); err != nil {
		return nil, err
	}
	var commands []command
	for _, run := range spec.Setup {
		commands = append(commands, command{field: "setup", run: run, setup: true})
	}
	for _, check := range spec.Check {
		commands = append(commands, command{field: "check", run: check.Run})
		r.written[path.Clean(check.Report)] = true
	}
	for _, c := range append(commands, command{field: "minimize", run: spec.Minimize}, command{field: "maximize", run: spec.Maximize}) {
		if err := (shell{reach: r, from: c, dir: root, vars: map[string]string{}}).run(ctx, c.run); err != nil {
			return nil, loop.Invalid(c.field, "%q is not a valid shell line: %v", c.run, err)
		}
	}
	return r, errors.Join(r.err, r.expandGlobs(ctx))
}

// expandGlobs replaces each glob of the loop's own commands by what it matches.
func (r *reach) expandGlobs(ctx context.Context) error {
	var mentions []mention
	for _, m := range r.mentions {
		if !strings.ContainsAny(m.path, "*?[") || r.has(m.path) || r.dirs[m.path] {
			mentions = append(mentions, m)
			continue
		}
		if m.via != direct && !m.lock {
			continue
		}
		matched, err := git.MatchEntries(ctx, []string{"/" + m.path}, r.entries)
		if err != nil {
			return err
		}
		for _, e := range matched {
			m.path = e.Path
			mentions = append(mentions, m)
		}
	}
	r.mentions = mentions
	return nil
}

func (r *reach) has(file string) bool { return r.files[file].ID != "" }

func (r *reach) lock(file string) { r.locks = append(r.locks, loop.PatternFor(file)) }

// locked returns the patterns for what the commands run through, in a fixed order.
func (r *reach) locked() []string {
	locks := slices.Clone(r.locks)
	for _, m := range r.mentions {
		if m.lock && (r.has(m.path) || r.dirs[m.path]) {
			locks = append(locks, loop.PatternFor(m.path))
		}
	}
	slices.Sort(locks)
	return slices.Compact(locks)
}

// once reports whether something is met for the first time. The bound ends a
// script that calls itself from an ever deeper folder.
func (r *reach) once(kind, name, detail string) bool {
	key := [3]string{kind, name, detail}
	if r.followed[key] || len(r.followed) >= 2000 {
		return false
	}
	r.followed[key] = true
	return true
}

// read returns the text of a file, or "" if the commit has none there.
func (r *reach) read(ctx context.Context, file string) string {
	if !r.has(file) {
		return ""
	}
	content, err := r.repo.ReadBlob(ctx, r.files[file], maxText)
	r.err = errors.Join(r.err, err)
	return strings.ReplaceAll(string(withoutBOM(content)), "\r\n", "\n")
}
