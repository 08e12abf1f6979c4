package step

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/toolchain"
)

// protectedMaxAge is how long protected paths are reused. In a large
// project, finding them costs more than all the rest of a step.
const protectedMaxAge = 30 * time.Second

// protectedPaths is what a workdir's sandbox must know of the person's own folders.
type protectedPaths struct {
	project project.Project
	// readable holds the checkouts and git folders, and hidden the places where
	// the text of hidden files lies.
	readable, hidden []string
	// scratch holds the shared folders in which any program may have left that text.
	scratch []string

	patterns  []string
	at        time.Time
	worktrees time.Time
}

// prepareSite makes the workdir's folder ready for the step's commands.
func (w *workdir) prepareSite(ctx context.Context, host runner.Host, s Step) (*runner.Site, error) {
	w.linkSiblings(s)
	place := runner.Place{
		ID: w.dir, Project: s.Project, Dir: w.dir, Folder: s.Folder, Permission: s.Permission, Env: slices.Concat(s.Env, s.Vars),
		Caches: s.caches(), Notes: s.notesFolder(w.dir), Writable: s.Writable, With: s.With, Vars: s.Vars, Lock: w.lock,
		Packages: filepath.Join(w.dir+packagesFolder, s.caches()), Compiled: w.compiledFor(s), RerunTests: s.decides(),
	}
	if s.Turn != nil {
		var err error
		place.Instructions, err = w.writeAbove(s.Turn.Above)
		if err != nil {
			return nil, fmt.Errorf("write the instructions from above the project: %w", err)
		}
	}
	if s.Permission.Sandboxed() {
		if err := w.protect(ctx, s, &place); err != nil {
			return nil, err
		}
	}
	site, err := host.Prepare(place)
	if err == nil && !s.reviews() {
		site.SeedCaches(ctx)
	}
	return site, err
}

// protect adds to a place what its sandbox must keep from the step.
func (w *workdir) protect(ctx context.Context, s Step, place *runner.Place) error {
	if s.reviews() {
		place.Permission = spec.ReadOnly
	}
	if err := w.refreshProtected(ctx, s); err != nil {
		return err
	}
	place.Readable, place.Hidden = w.protected.readable, w.protected.hidden
	place.Sealed, place.Scratch = len(s.Hidden()) > 0, w.protected.scratch
	if place.Sealed {
		place.Words = s.Turn.Words
	}
	return nil
}

// decides reports whether the step's result stands with no clean round to confirm it.
func (s Step) decides() bool {
	if s.Round != nil {
		return s.Round.fromNothing() || s.Round.Gate
	}
	return s.reviews() || s.Turn.Role == spec.RoleRun
}

// refreshProtected brings the workdir's protected paths up to date.
func (w *workdir) refreshProtected(ctx context.Context, s Step) (err error) {
	if time.Since(w.protected.at) <= protectedMaxAge && !w.protected.stale() && slices.Equal(w.protected.patterns, s.Hidden()) {
		return nil
	}
	w.protected, err = findProtectedPaths(ctx, s)
	if err != nil {
		w.protected = protectedPaths{}
		return fmt.Errorf("look at the project's checkouts: %w", err)
	}
	return nil
}

// caches names the step's set of caches. A compile cache holds the text of what
// was built, so agents share one only if the same files are hidden from them.
func (s Step) caches() string {
	if s.Turn == nil {
		return "rounds"
	}
	if len(s.Hidden()) == 0 {
		return s.workdirName()
	}
	sum := sha256.Sum256([]byte(strings.Join(s.Hidden(), "\n")))
	return fmt.Sprintf("%s-%x", s.workdirName(), sum[:6])
}

// stale reports whether a worktree was added or removed since the paths were found, or a
// round may have left a copy of a hidden file where none lay.
func (r protectedPaths) stale() bool {
	if r.scratch != nil && slices.Contains(r.scratch, toolchain.SharedMemory) != toolchain.SharedMemoryHoldsFiles() {
		return true
	}
	return !r.at.IsZero() && !r.worktreesChanged().Equal(r.worktrees)
}

func (r protectedPaths) worktreesChanged() time.Time {
	info, err := os.Stat(filepath.Join(r.project.CommonDir, "worktrees"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func findProtectedPaths(ctx context.Context, s Step) (protectedPaths, error) {
	r, err := findProjectPaths(ctx, s, s.Project)
	if err == nil && s.Original != "" && home.Exists(s.Original) {
		original, unfit := findProjectPaths(ctx, s, s.Original)
		if unfit != nil {
			original = protectedPaths{hidden: []string{s.Original}}
		}
		r.project, r.worktrees = original.project, original.worktrees
		r.readable, r.hidden = append(r.readable, original.readable...), append(r.hidden, original.hidden...)
	}
	if len(s.Hidden()) > 0 {
		r.scratch = toolchain.Scratch(s.Env)
	}
	r.hidden = append(r.hidden, slices.DeleteFunc(slices.Clone(s.Unreadable), missing)...)
	return r, err
}

func findProjectPaths(ctx context.Context, s Step, root string) (protectedPaths, error) {
	p, err := project.Find(ctx, root)
	if err != nil {
		return protectedPaths{}, err
	}
	r := protectedPaths{project: p, patterns: s.Hidden(), at: time.Now()}
	r.worktrees = r.worktreesChanged()
	checkouts, err := p.Checkouts(ctx)
	if err != nil {
		return protectedPaths{}, err
	}
	r.readable = append(slices.Clone(checkouts), p.CommonDir)
	if len(r.patterns) == 0 {
		return r, nil
	}

	var names []string
	for _, dir := range checkouts {
		files, err := hiddenIn(ctx, dir, r.patterns)
		if err != nil && dir != p.Dir {
			// Git cannot list a broken worktree, so none of it is shown.
			files, err = []string{"."}, nil
		}
		if err != nil {
			return protectedPaths{}, err
		}
		for _, name := range files {
			r.hidden = append(r.hidden, filepath.Join(dir, name))
		}
		names = append(names, files...)
	}
	r.hidden = slices.Concat(r.hidden, objectStores(ctx, p), toolchain.Copies(s.Env, checkouts, names))
	return r, ctx.Err()
}

// hiddenIn lists what the patterns match in a checkout, tracked or not. An
// ignored folder counts as a whole, so that node_modules is not walked.
func hiddenIn(ctx context.Context, dir string, patterns []string) ([]string, error) {
	var paths []string
	for _, which := range [][]string{{"--cached"}, {"--ignored", "--directory"}} {
		listed, err := git.Repo{}.List(ctx, append([]string{"-C", dir, "ls-files", "-z", "--others", "--exclude-standard"}, which...)...)
		if err != nil {
			return nil, err
		}
		paths = append(paths, listed...)
	}
	return git.Match(ctx, patterns, paths)
}

// objectStores lists where git has the project's history on this machine: its
// own folder, those it borrows objects from, and remotes that are folders.
func objectStores(ctx context.Context, p project.Project) []string {
	stores := []string{p.CommonDir}
	objects := filepath.Join(p.CommonDir, "objects")
	alternates, _ := os.ReadFile(filepath.Join(objects, "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		line = strings.TrimSpace(line)
		if line != "" {
			stores = append(stores, resolvePath(objects, line))
		}
	}
	// Git exits 1 when there is no remote.
	remotes, _ := p.Repo().List(ctx, "config", "-z", "--get-regexp", `^remote\..*\.url$`)
	for _, setting := range remotes {
		_, url, _ := strings.Cut(setting, "\n")
		if dir := resolvePath(p.Root, strings.TrimPrefix(url, "file://")); dir != p.Root && home.Exists(dir) {
			stores = append(stores, dir)
		}
	}
	return stores
}

func resolvePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
