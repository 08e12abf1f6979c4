package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// private is Rondo's own git directory for a folder. Of the user's settings it
// has only those that say how files are stored, so the one program that an
// attribute can start is Git LFS.
type private struct {
	dir    string
	format git.Format
	// repo stores its objects in the project.
	repo    git.Repo
	ignores *ignorer
	// attributes answers how a path is converted. It reads the rules once.
	attributes *git.Pipe
	// submodules holds the object stores that submodules' files come from.
	submodules []string
}

func openPrivate(src *source, dir string) (*private, error) {
	p := &private{dir: dir + ".git", format: src.format}
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_") && !strings.HasPrefix(pair, "GIT_EXEC_PATH=")
	})
	p.repo = git.Repo{
		GitDir: p.dir, WorkTree: dir, Index: p.path("index"),
		Env:  append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1"),
		Vars: []string{"GIT_OBJECT_DIRECTORY=" + src.objectDir},
	}
	p.ignores, p.attributes = newIgnorer(p.repo), askAttributes(p.repo)

	// These outrank an .lfsconfig in the folder, which could otherwise name a
	// server to call, or files to leave as pointers.
	config := src.sharedConfig() + section("lfs",
		"storage", src.lfsDir(), "url", "file://"+p.path("no-remote"), "skipDownloadErrors", "true",
		"fetchInclude", "", "fetchExclude", "") +
		section("core", "safecrlf", "false", "fsync", "none") + section("index", "version", "2") +
		// A loop's two folders are filled at the same time.
		section("checkout", "workers", strconv.Itoa(max(1, runtime.GOMAXPROCS(0)/2)))
	for _, sub := range []string{"refs", "info", "objects/pack"} {
		if err := os.MkdirAll(p.path(sub), 0o700); err != nil {
			return nil, err
		}
	}
	return p, errors.Join(
		p.replace("HEAD", []byte("ref: refs/heads/"+branch+"\n")),
		p.replace("config", []byte(config+section("core", "sharedRepository", src.setting("core.sharedrepository", "umask")))),
		p.replace("info/exclude", []byte(src.file("info/exclude"))),
	)
}

// sharedConfig is what the private directory and the one inside the folder
// must agree on.
func (s *source) sharedConfig() string {
	config := section("core", "repositoryFormatVersion", "0", "bare", "false", "fileMode", "true",
		"autocrlf", s.setting("core.autocrlf", "false"), "eol", s.setting("core.eol", "native"))
	if s.format != "sha1" {
		config += section("core", "repositoryFormatVersion", "1") + section("extensions", "objectFormat", string(s.format))
	}
	for _, key := range []string{"excludesfile", "precomposeunicode"} {
		if value, ok := s.config["core."+key]; ok {
			config += section("core", key, value)
		}
	}
	if _, err := exec.LookPath("git-lfs"); err == nil {
		config += section(`filter "lfs"`, "process", "git-lfs filter-process", "required", "true")
	}
	return config
}

var escapeValue = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace

// section returns one section of a git config file, from keys and values in turn.
func section(name string, pairs ...string) string {
	text := "[" + name + "]\n"
	for pair := range slices.Chunk(pairs, 2) {
		text += "\t" + pair[0] + ` = "` + escapeValue(pair[1]) + "\"\n"
	}
	return text
}

func (p *private) path(name string) string { return filepath.Join(p.dir, name) }

// replace writes a file so that a crash leaves the old content or the new.
func (p *private) replace(name string, content []byte) error {
	if err := os.WriteFile(p.path("next"), content, 0o600); err != nil {
		return err
	}
	return os.Rename(p.path("next"), p.path(name))
}

func (p *private) writeIndex(name string, entries git.Index) error {
	_ = os.Remove(p.path(name))
	_ = os.Remove(p.path(name + ".lock"))
	f, err := os.OpenFile(p.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(p.format.WriteIndex(f, entries), f.Close())
}

// through runs git on an index of just these files, and returns the index that
// git leaves.
func (p *private) through(ctx context.Context, repo git.Repo, files listing, input []string, args ...string) ([]git.IndexEntry, error) {
	if err := p.writeIndex("index", files.index(func(*file) bool { return true })); err != nil {
		return nil, err
	}
	if _, err := repo.Feed(ctx, strings.NewReader(strings.Join(input, "\x00")), args...); err != nil {
		return nil, err
	}
	index, err := os.ReadFile(p.path("index"))
	if err != nil {
		return nil, err
	}
	return p.format.ReadIndex(index)
}

// store puts the content of files in the project's store. Git converts line
// ends by what a file held before, so it is given the known ones. It passes
// over the names that it cannot hold.
func (p *private) store(ctx context.Context, known listing, paths []string) ([]git.IndexEntry, error) {
	return p.through(ctx, p.repo, known, paths, "update-index", "--add", "--remove", "-z", "--stdin")
}

// extract writes files into the folder, in place of whatever is in their way.
func (p *private) extract(ctx context.Context, files listing) ([]git.IndexEntry, error) {
	return p.through(ctx, reading(p.repo, p.submodules...), files, nil, "checkout-index", "--all", "--force", "--index")
}

// allObjects reads the project's and its submodules' objects, and needs no folder.
func (p *private) allObjects() git.Repo {
	repo := reading(p.repo, p.submodules...)
	repo.WorkTree = ""
	return repo
}

// reading returns a repository that can also read from other object stores.
func reading(repo git.Repo, stores ...string) git.Repo {
	quoted := make([]string, len(stores))
	for i, store := range stores {
		quoted[i] = `"` + escapeValue(store) + `"`
	}
	repo.Vars = append(slices.Clip(repo.Vars), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strings.Join(quoted, ":"))
	return repo
}

// tooBig reports whether a file of this size is past the limit. A file in Git
// LFS has none, and one that was already big may double.
func (p *private) tooBig(ctx context.Context, path string, size int64, was *file) (bool, error) {
	if size <= MaxFileSize {
		return false, nil
	}
	filter, err := p.repo.List(ctx, "check-attr", "-z", "filter", "--", "./"+path)
	if err != nil || slices.Contains(filter[min(2, len(filter)):], "lfs") {
		return false, err
	}
	if was == nil {
		return true, nil
	}
	out, err := p.repo.Run(ctx, "cat-file", "-s", was.ID)
	if err != nil {
		return false, fmt.Errorf("measure %s: %w", path, err)
	}
	before, err := strconv.ParseInt(out, 10, 64)
	return size > 2*before, err
}
