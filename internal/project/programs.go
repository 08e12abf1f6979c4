package project

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// Programs is all in a checkout's git data by which git would start another
// program: settings and hooks, those of its submodules and worktrees included.
type Programs struct {
	dir      string
	settings []Setting
	// hookDirs need not exist.
	hookDirs []string
	hooks    map[string]hook
}

// Setting is one value in a file of git's settings.
type Setting struct{ File, Key, Value string }

// Undone is what Restore took out.
type Undone struct {
	Settings []Setting
	Hooks    []MovedHook
}

var programKeys = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join([]string{
		`core\.(sshcommand|gitproxy|askpass|fsmonitor|alternaterefscommand|hookspath|pager|editor)`, `include(if\..*)?\.path`,
		`(alias|pager)\..*`, `sequence\.editor`, `interactive\.difffilter`, `hook\..*\.command`, `gc\.recentobjectshook`, `init\.templatedir`,
		`credential\.(.*\.)?helper`, `remote\..*\.(uploadpack|receivepack|vcs)`, `protocol\.(.*\.)?allow`, `submodule\..*\.update`,
		`filter\..*\.(clean|smudge|process)`, `diff\.(external|.*\.(textconv|command))`, `merge\..*\.driver`,
		`(difftool|mergetool|guitool|browser|man)\..*\.(cmd|path)`, `(trailer|tar)\..*\.(cmd|command)`, `instaweb\.(httpd|modulepath)`,
		`sendemail\.(.*\.)?(.*cmd|smtpserver)`, `imap\.tunnel`, `gpg\.(.*\.)?(program|defaultkeycommand)`, `lfs\.(customtransfer|extension)\..*`,
	}, "|") + `)$`)
})

// NotePrograms records those of the checkout whose top is dir. AgentSettings
// are further paths in it that count as folders of hooks, where git ignores them.
func NotePrograms(ctx context.Context, dir string, agentSettings ...string) (Programs, error) {
	p, err := findPrograms(ctx, dir)
	if err != nil {
		return p, err
	}
	// Hooks among the project's files show in a diff, unless git ignores them.
	r := git.Repo{WorkTree: dir, Hooks: true}
	named, err := r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return p, err
	}
	_, err = r.Run(ctx, "check-ignore", "--quiet", filepath.Join(named, "pre-commit"))
	if git.ExitCode(err) != 1 || strings.Contains(named, "/.git/") {
		p.hookDirs = append(p.hookDirs, named)
	}
	var names []string
	for _, name := range agentSettings {
		// Git refuses the whole question for one path that lies beyond a link.
		if inside, ok := realName(dir, name); ok {
			names = append(names, inside)
		}
	}
	ignored, _ := ignoredOf(ctx, r, names) // It fails where such a folder is a submodule, whose files show in a diff.
	for _, name := range ignored {
		p.hookDirs = append(p.hookDirs, filepath.Join(dir, name))
	}
	p.hooks, err = readHooks(p.hookDirs)
	return p, err
}

func findPrograms(ctx context.Context, dir string) (p Programs, err error) {
	p.dir = dir
	p.settings, err = programSettings(ctx, dir)
	if err != nil {
		return p, err
	}
	for _, gitDir := range gitDirs(ctx, dir, nil) {
		p.hookDirs = append(p.hookDirs, filepath.Join(gitDir, "hooks"))
		for _, name := range []string{"config", "config.worktree"} {
			if file := filepath.Join(gitDir, name); home.Exists(file) {
				// A file that git cannot read starts nothing.
				more, _ := programSettings(ctx, dir, "--file", file, "--includes")
				p.settings = append(p.settings, more...)
			}
		}
	}
	return p, ctx.Err()
}

// programSettings lists those that apply in a checkout, or those of one file.
func programSettings(ctx context.Context, dir string, which ...string) (settings []Setting, err error) {
	items, err := git.Repo{WorkTree: dir}.List(ctx, append([]string{"config", "--list", "--show-scope", "--show-origin", "-z"}, which...)...)
	for item := range slices.Chunk(items, 3) {
		key, value, _ := strings.Cut(item[2], "\n")
		own := which != nil || item[0] == "local" || item[0] == "worktree"
		// Only with a "!" is the way to update a submodule a command.
		if own && value != "" && programKeys().MatchString(key) && (!strings.HasPrefix(key, "submodule.") || value[0] == '!') {
			file := strings.TrimPrefix(item[1], "file:")
			if !filepath.IsAbs(file) {
				file = filepath.Join(dir, file)
			}
			if resolved, err := filepath.EvalSymlinks(file); err == nil {
				file = resolved
			}
			settings = append(settings, Setting{file, key, value})
		}
	}
	return settings, err
}

// gitDirs adds to found the git folders of a checkout, of its other worktrees, and
// of the repositories in its index, which git enters even for a status.
func gitDirs(ctx context.Context, dir string, found []string) []string {
	r := git.Repo{WorkTree: dir}
	common, err := r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return found
	}
	_ = filepath.WalkDir(common, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // What cannot be read here, git cannot read either.
		}
		if home.Exists(filepath.Join(filepath.Dir(path), "HEAD")) && entry.Name() != "modules" && entry.Name() != "worktrees" && path != common {
			return fs.SkipDir
		}
		if home.Exists(filepath.Join(path, "HEAD")) && !slices.Contains(found, path) {
			found = append(found, path)
		}
		return nil
	})
	entries, _ := r.List(ctx, "ls-files", "--stage", "-z")
	for _, entry := range entries {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			// Git does not follow a link to one, which could also lead in a circle.
			sub := filepath.Join(dir, name)
			if resolved, _ := filepath.EvalSymlinks(sub); home.Exists(filepath.Join(sub, ".git")) && isBeneath(resolved, dir) {
				found = gitDirs(ctx, resolved, found)
			}
		}
	}
	return found
}

func isBeneath(resolved, dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	return err == nil && strings.HasPrefix(resolved, dir+"/")
}

// Restore takes out the programs that the checkout has gained since they were
// noted, and puts back any that those replaced. It changes only paths that pass
// the test, so a link or an include cannot turn it on another.
func (p Programs) Restore(ctx context.Context, mayChange func(path string) bool) (undone Undone, err error) {
	var now Programs
	for again := true; again; {
		now, err = findPrograms(ctx, p.dir)
		if err != nil {
			return undone, err
		}
		added := slices.DeleteFunc(slices.Clone(now.settings), func(s Setting) bool {
			return slices.Contains(p.settings, s) || slices.Contains(undone.Settings, s) || !mayChange(s.File)
		})
		// What a new include brings goes with it, and its file is left as it is.
		first := slices.IndexFunc(added, func(s Setting) bool { return strings.HasPrefix(s.Key, "include") })
		again = first >= 0
		if again {
			added = added[first : first+1]
		}
		removed, err := p.restoreSettings(ctx, now.settings, added)
		undone.Settings = append(undone.Settings, removed...)
		if err != nil {
			return undone, err
		}
	}
	undone.Hooks, err = restoreHooks(slices.Concat(p.hookDirs, now.hookDirs), p.hooks, mayChange)
	return undone, err
}

func (p Programs) restoreSettings(ctx context.Context, now, added []Setting) (removed []Setting, err error) {
	change := func(s Setting, how ...string) error {
		_, err := git.Repo{WorkTree: p.dir}.Run(ctx, slices.Concat([]string{"config", "--file", s.File}, how, []string{"--", s.Key, s.Value})...)
		return err
	}
	for _, s := range added {
		if slices.Contains(removed, s) {
			continue
		}
		if err := change(s, "--fixed-value", "--unset-all"); err != nil {
			return removed, err
		}
		removed = append(removed, s)
	}
	for _, s := range p.settings {
		if !slices.Contains(now, s) && slices.ContainsFunc(removed, func(r Setting) bool { return r.File == s.File && r.Key == s.Key }) {
			if err := change(s, "--add"); err != nil {
				return removed, err
			}
			now = append(now, s)
		}
	}
	return removed, nil
}
