package workspace

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// private is Rondo's own git directory for a folder. Of the user's settings it
// has only those that say how files are stored, so the one program that an
// attribute can start is Git LFS.
type private struct {
	dir string
	src *source
	// repo reads the project's objects. What it writes stays in the private directory.
	repo     git.Repo
	workTree string
	// ignoresCase says that the disk takes "a" and "A" for one name.
	ignoresCase bool
	// submoduleStores holds the object stores that submodules' files come from.
	submoduleStores []string
}

func openPrivate(src *source, dir string) (*private, error) {
	p := &private{dir: dir + ".git", src: src, workTree: dir}
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_") && !strings.HasPrefix(pair, "GIT_EXEC_PATH=")
	})
	p.repo = git.Repo{GitDir: p.dir, Env: append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")}
	for _, sub := range []string{"refs", "info"} {
		if err := os.MkdirAll(p.path(sub), 0o700); err != nil {
			return nil, err
		}
	}
	// This is the test that git init makes. The project may lie on another disk.
	p.ignoresCase = home.Exists(p.path("REFS"))

	// The settings for LFS outrank an .lfsconfig in the folder, which could
	// otherwise name a server to call, or files to leave as pointers.
	config := p.sharedConfig() +
		section("lfs", "storage", src.lfsDir(), "url", "file://"+p.path("no-remote"), "skipDownloadErrors", "true",
			"fetchInclude", "", "fetchExclude", "") +
		section("core", "safecrlf", "false", "fsync", "none", "untrackedCache", "true",
			"sharedRepository", src.setting("core.sharedrepository", "umask")) +
		// The untracked cache serves only the mode that is configured.
		section("status", "showUntrackedFiles", "all") +
		// Every tool can read this version, and the folder's .git gets a copy of the index.
		section("index", "version", "2") +
		// A loop's two folders are filled at the same time.
		section("checkout", "workers", strconv.Itoa(max(1, runtime.GOMAXPROCS(0)/2)))
	return p, errors.Join(
		p.replace("config", config),
		p.replace("info/exclude", src.file("info/exclude")),
	)
}

// sharedConfig is what the private directory and the one inside the folder must agree on.
func (p *private) sharedConfig() string {
	config := section("core", "repositoryFormatVersion", "0", "bare", "false", "fileMode", "true",
		"ignoreCase", strconv.FormatBool(p.ignoresCase),
		"autocrlf", p.src.setting("core.autocrlf", "false"), "eol", p.src.setting("core.eol", "native"))
	if p.src.format != "sha1" {
		config += section("core", "repositoryFormatVersion", "1") + section("extensions", "objectFormat", p.src.format)
	}
	for _, key := range []string{"excludesfile", "precomposeunicode"} {
		if value, ok := p.src.config["core."+key]; ok {
			config += section("core", key, value)
		}
	}
	if _, err := exec.LookPath("git-lfs"); err == nil {
		config += section(`filter "lfs"`, "process", "git-lfs filter-process", "required", "true")
	}
	return config
}

// section returns one section of a git config file, from keys and values in turn.
func section(name string, pairs ...string) string {
	text := "[" + name + "]\n"
	for pair := range slices.Chunk(pairs, 2) {
		text += "\t" + pair[0] + " = " + git.Quote(pair[1]) + "\n"
	}
	return text
}

func (p *private) path(name string) string { return filepath.Join(p.dir, name) }

// replace writes a file so that a crash leaves the old content or the new.
func (p *private) replace(name, content string) error {
	if now, err := os.ReadFile(p.path(name)); err == nil && string(now) == content {
		return nil
	}
	if err := os.WriteFile(p.path("next"), []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(p.path("next"), p.path(name))
}

// start removes what an earlier process may have left half written.
func (p *private) start() error {
	for _, name := range []string{"index", "index.lock", "objects"} {
		if err := os.RemoveAll(p.path(name)); err != nil {
			return err
		}
	}
	if err := errors.Join(os.MkdirAll(p.path("objects/info"), 0o700), os.Mkdir(p.path("objects/pack"), 0o700)); err != nil {
		return err
	}
	return errors.Join(
		p.replace("HEAD", "ref: refs/heads/"+branch+"\n"),
		p.replace("objects/info/alternates", p.src.objectDir+"\n"),
		p.replace("shallow", p.src.file("shallow")),
	)
}

// objects also reads the objects of submodules, and does not need the folder to exist.
func (p *private) objects() git.Repo {
	repo := p.repo
	repo.Vars = []string{alternates(p.submoduleStores...)}
	return repo
}

// files is objects with the folder as its work tree.
func (p *private) files() git.Repo {
	repo := p.objects()
	repo.WorkTree = p.workTree
	return repo
}

// storing writes the folder's files to the project's store, and flushes them to
// the disk. It reads no other store, since git does not write an object that it can find.
func (p *private) storing() git.Repo {
	repo := p.repo
	repo.WorkTree = p.workTree
	repo.Vars = []string{"GIT_OBJECT_DIRECTORY=" + p.src.objectDir}
	return flushing(repo)
}

// alternates returns the variable that lets git read from more object stores.
func alternates(stores ...string) string {
	quoted := make([]string, len(stores))
	for i, store := range stores {
		quoted[i] = git.Quote(store)
	}
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, ":")
}
