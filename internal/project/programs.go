package project

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/git"
)

// Program is a value in a repository's own git settings by which a fetch, a
// status, a merge or a commit would start another program.
type Program struct{ File, Key, Value string }

var programKeys = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(core\.(sshcommand|gitproxy|askpass|fsmonitor|alternaterefscommand)|credential\.(.*\.)?helper|` +
		`filter\..*\.(clean|smudge|process)|diff\.(external|.*\.(textconv|command))|merge\..*\.driver|remote\..*\.(uploadpack|receivepack|vcs)|` +
		`protocol\.(.*\.)?allow|gpg\.(.*\.)?(program|defaultkeycommand)|hook\..*\.command|lfs\.(customtransfer|extension)\..*|include(if\..*)?\.path)$`)
})

// Programs lists those of the checkout whose top is dir.
func Programs(ctx context.Context, dir string) (programs []Program, err error) {
	items, err := git.Repo{WorkTree: dir}.List(ctx, "config", "--list", "--show-scope", "--show-origin", "-z")
	for item := range slices.Chunk(items, 3) {
		key, value, _ := strings.Cut(item[2], "\n")
		if scope := item[0]; (scope == "local" || scope == "worktree") && value != "" && programKeys().MatchString(key) {
			file := strings.TrimPrefix(item[1], "file:")
			if !filepath.IsAbs(file) {
				file = filepath.Join(dir, file)
			}
			programs = append(programs, Program{file, key, value})
		}
	}
	return programs, err
}

// RestorePrograms takes out the programs that a checkout's settings have gained,
// puts back any that they replaced, and returns what it took out. It changes only
// files that pass the test, so a link or an include cannot turn it on another.
func RestorePrograms(ctx context.Context, dir string, before []Program, mayChange func(file string) bool) (removed []Program, err error) {
	now, err := Programs(ctx, dir)
	if err != nil {
		return nil, err
	}
	change := func(p Program, how ...string) error {
		_, err := git.Repo{WorkTree: dir}.Run(ctx, slices.Concat([]string{"config", "--file", p.File}, how, []string{"--", p.Key, p.Value})...)
		return err
	}
	for _, p := range now {
		if slices.Contains(before, p) || slices.Contains(removed, p) || !mayChange(p.File) {
			continue
		}
		if err := change(p, "--fixed-value", "--unset-all"); err != nil {
			return removed, err
		}
		removed = append(removed, p)
	}
	for _, p := range before {
		if !slices.Contains(now, p) && slices.ContainsFunc(removed, func(r Program) bool { return r.File == p.File && r.Key == p.Key }) {
			if err := change(p, "--add"); err != nil {
				return removed, err
			}
		}
	}
	return removed, nil
}
