package project

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// commitAsUser runs a real git commit of the checked tree, in a throwaway
// checkout so that no hook meets the user's own files or index.
func (p Project) commitAsUser(ctx context.Context, l Landing) (string, error) {
	// The git directory lies inside the project's, where the includeIf rules
	// that give the user their identity and key apply to it. The names are new
	// each time, since a dead server's git may still be using the last ones.
	name := l.folders() + rand.Text()[:8]
	r := git.Repo{GitDir: filepath.Join(p.CommonDir, name), WorkTree: filepath.Join(l.Scratch, name), Env: p.Env}
	defer func() {
		_ = p.TidyLanding(Landing{Refs: l.Refs})
		// A large checkout takes many seconds to delete. What is left of it goes with the loop's workspaces.
		go func() { _ = os.RemoveAll(r.WorkTree) }()
	}()
	files := map[string]string{}
	if l.NoSquash || l.Merge != "" {
		files["MERGE_HEAD"], files["MERGE_MODE"] = cmp.Or(l.Merge, l.Commit), "no-ff"
	}
	if err := errors.Join(
		p.link(ctx, r.GitDir, l.Base, files), os.MkdirAll(r.WorkTree, 0o700),
		os.WriteFile(filepath.Join(r.WorkTree, ".git"), []byte("gitdir: "+r.GitDir+"\n"), 0o600),
	); err != nil {
		return "", err
	}

	// Hooks come from the user's checkout, never from the agent's commit.
	hooks, err := p.hooksDir(ctx)
	if err != nil {
		return "", err
	}
	if l.NoHooks {
		hooks = os.DevNull
	}
	hooked := slices.ContainsFunc([]string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"},
		func(name string) bool { return home.Exists(filepath.Join(hooks, name)) })
	if hooked {
		err = errors.Join(checkOut(ctx, r, l.Commit), p.lendTools(ctx, r.WorkTree))
	} else {
		_, err = r.Run(ctx, "read-tree", l.Commit)
	}
	if err != nil {
		return "", err
	}
	r.Hooks, r.Tethered = true, true
	settings := []string{"-c", "include.path=" + filepath.Join(p.GitDir, "config.worktree"), "-c", "core.hooksPath=" + hooks}
	_, err = r.Feed(ctx, strings.NewReader(l.Message), append(settings, "commit", "--quiet", "--cleanup=whitespace", "--file=-")...)
	if git.ExitCode(err) > 0 {
		if messageRefused(ctx, r, settings) {
			return "", fault.Refused("the commit-msg hook refused the message: %s", reason(err)).
				Then(next.Approve.To("Write your own", "-m", "TEXT").On(l.name()))
		}
		return "", fault.Refused("git commit failed; put right what it or its hook says: %s", reason(err))
	}
	if err != nil {
		return "", err
	}
	result, err := r.Run(ctx, "rev-parse", "HEAD")
	if err != nil {
		return "", err
	}
	changes, err := r.Changes(ctx, l.Commit, result)
	if len(changes) > 0 {
		return "", fault.Refused("a hook changed %s after the checks; send the work back with what the hook wants",
			text.List(pathsOf(changes)))
	}
	return result, err
}

// messageRefused reports whether it was the commit-msg hook that failed a commit.
// Git does not say which hook did, so that one is asked again.
func messageRefused(ctx context.Context, r git.Repo, settings []string) bool {
	// Git writes this file only once pre-commit has passed.
	message := filepath.Join(r.GitDir, "COMMIT_EDITMSG")
	if !home.Exists(message) {
		return false
	}
	_, err := r.Run(ctx, append(settings, "hook", "run", "--ignore-missing", "commit-msg", "--", message)...)
	return git.ExitCode(err) > 0
}

// name returns the loop's name, for commands that a refusal suggests.
func (l Landing) name() string { return strings.TrimPrefix(l.Branch, ownBranches) }

func (l Landing) folders() string { return "rondo-landing-" + path.Base(l.Refs) + "-" }

// TidyLanding removes the folders of a landing, which a crash leaves behind. Of
// l it needs Refs and Scratch.
func (p Project) TidyLanding(l Landing) (err error) {
	for _, parent := range []string{p.CommonDir, l.Scratch} {
		entries, _ := os.ReadDir(parent)
		for _, e := range entries {
			if strings.HasPrefix(e.Name(), l.folders()) {
				err = errors.Join(err, os.RemoveAll(filepath.Join(parent, e.Name())))
			}
		}
	}
	return err
}

func (p Project) hooksDir(ctx context.Context) (string, error) {
	r := p.Repo()
	r.Hooks = true
	return r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
}

// lendTools links the user's installed packages into a checkout: hooks run
// their linters from there.
func (p Project) lendTools(ctx context.Context, dir string) error {
	ignored, err := p.Repo().List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range ignored {
		if slices.Contains([]string{"node_modules", ".venv", "venv"}, filepath.Base(name)) {
			// This fails only where the commit has no place for the link.
			_ = os.Symlink(filepath.Join(p.Dir, name), filepath.Join(dir, name))
		}
	}
	return err
}

// link makes gitDir the git directory of a worktree that git does not list: it
// shares the project's objects, refs and settings, and has its own HEAD and index.
func (p Project) link(ctx context.Context, gitDir, head string, files map[string]string) error {
	err := os.MkdirAll(gitDir, 0o700)
	files["commondir"], files["HEAD"] = p.CommonDir, head
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o600))
	}
	// With reftable the file only marks a git directory, and HEAD is in a table.
	if err == nil && home.Exists(filepath.Join(p.CommonDir, "reftable")) {
		err = os.MkdirAll(filepath.Join(gitDir, "reftable"), 0o700)
		if err == nil {
			_, err = git.Repo{GitDir: gitDir, Env: p.Env}.Run(ctx, "update-ref", "--no-deref", "HEAD", head)
		}
	}
	return err
}

func checkOut(ctx context.Context, r git.Repo, commit string) error {
	_, err := r.Run(ctx, "-c", "checkout.workers=0", "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
	return err
}

func pathsOf(changes []git.Change) []string { return git.Paths(git.NewSides(changes)) }
