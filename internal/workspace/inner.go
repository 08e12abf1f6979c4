package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// branch is what is checked out inside every folder.
const branch = "rondo"

// inner is what Rondo has put in the .git inside a folder, for the use of agents
// and checks. With the zero value, everything is written afresh.
type inner struct {
	// fixed holds the files that stay the same from one commit to the next.
	fixed map[string]string
	head  string
	// When files are hidden, packs holds the filtered history up to head, and the objects named in tags.
	packs map[string]packFile
	tags  []string
}

// addRepository completes a folder that holds its commit's files. It adds the copied
// files and a .git, whose status is clean and leaves out the oversized files.
func (f *folder) addRepository(ctx context.Context, oversized []string) error {
	contents, err := f.contentsOf(ctx, f.record.Held)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(f.copyIn(ctx, root), makeFolders(root, ".git")); err != nil {
		return err
	}
	// A submodule that the project has not checked out is an empty folder.
	for _, sub := range contents.submodules {
		if err := makeFolders(root, sub.Path); err != nil {
			return err
		}
	}
	dotGit, err := root.OpenRoot(".git")
	if err != nil {
		return err
	}
	defer dotGit.Close()

	if f.inner.fixed == nil {
		f.inner.fixed, err = f.fixedFiles(ctx)
		if err != nil {
			return err
		}
	}
	head := contents.visible.commit
	if len(f.record.Hidden) > 0 {
		if err := f.packHistory(ctx, dotGit, head); err != nil {
			return err
		}
	}
	f.inner.head = head
	exclude := f.inner.fixed["info/exclude"] + "\n"
	for _, p := range slices.Concat([]string{ProgressFile, MemoryFile}, f.record.Copy, oversized) {
		exclude += loop.PatternFor(p) + "\n"
	}
	files := map[string]string{"refs/heads/" + branch: head + "\n", "info/exclude": exclude}
	files["config"] = f.inner.fixed["config"] + remoteSettings(f.record.Remotes)
	for name, content := range f.inner.fixed {
		if _, ok := files[name]; !ok {
			files[name] = content
		}
	}
	if err := f.inner.removeForeign(dotGit, ".", files); err != nil {
		return err
	}
	for name, content := range files {
		if err := put(dotGit, name, 0o644, []byte(content)); err != nil {
			return err
		}
	}
	return f.copyIndex(ctx, dotGit, contents)
}

func remoteSettings(remotes []git.Remote) (config string) {
	for _, r := range remotes {
		settings := []string{"url", r.URL, "fetch", "+refs/heads/*:refs/remotes/" + r.Name + "/*"}
		if r.ChosenForGH != "" {
			settings = append(settings, "gh-resolved", r.ChosenForGH)
		}
		config += section("remote "+git.Quote(r.Name), settings...)
	}
	return config
}

// copyIndex gives the inner repository the private index, with each submodule in place of its files.
func (f *folder) copyIndex(ctx context.Context, dotGit *os.Root, contents contents) error {
	private, err := os.OpenRoot(f.private.dir)
	if err != nil {
		return err
	}
	defer private.Close()
	if len(contents.submodules) == 0 {
		return copyWithTime(private, "index", dotGit, "index")
	}
	_ = private.Remove("inner-index.lock")
	if err := copyWithTime(private, "index", private, "inner-index"); err != nil {
		return err
	}
	repo := f.private.files()
	repo.Index = f.private.path("inner-index")
	if err := repo.SetIndex(ctx, contents.submodules); err != nil {
		return err
	}
	return copyWithTime(private, "inner-index", dotGit, "index")
}

// copyWithTime keeps an index's time, from which git knows which files it must compare by content.
func copyWithTime(from *os.Root, name string, to *os.Root, newName string) error {
	info, err := from.Stat(name)
	if err != nil {
		return err
	}
	if err := create(to, newName, 0o644, func(w io.Writer) error { return copyOut(from, name, w) }); err != nil {
		return err
	}
	return to.Chtimes(newName, info.ModTime(), info.ModTime())
}

func (f *folder) fixedFiles(ctx context.Context) (map[string]string, error) {
	attributes, err := os.ReadFile(f.private.path("info/attributes"))
	if err != nil {
		return nil, err
	}
	name, email := f.src.identity()
	// Nobody is there to give a passphrase, and a process that git leaves in
	// the background would be ended with the step.
	config := f.private.sharedConfig() + section("user", "name", name, "email", email) +
		section("commit", "gpgSign", "false") + section("tag", "gpgSign", "false") +
		section("core", "fsmonitor", "false", "untrackedCache", "false") +
		section("gc", "auto", "0") + section("maintenance", "auto", "false")
	files := map[string]string{
		"HEAD":            "ref: refs/heads/" + branch + "\n",
		"config":          config,
		"info/attributes": string(attributes),
		"info/exclude":    f.src.file("info/exclude"),
	}
	if len(f.record.Hidden) > 0 {
		files["packed-refs"], f.inner.tags, err = f.filteredTags(ctx)
		return files, err
	}
	files["objects/info/alternates"] = f.src.objectDir + "\n"
	if shallow := f.src.file("shallow"); shallow != "" {
		files["shallow"] = shallow
	}
	// The project's names, so that "git describe" and "git diff main" work.
	refs, err := f.src.repo.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	var packed strings.Builder
	for line := range strings.SplitSeq(refs, "\n") {
		if line != "" && !strings.Contains(line+"/", " refs/heads/"+branch+"/") {
			packed.WriteString(line + "\n")
		}
	}
	files["packed-refs"] = packed.String()
	return files, err
}

// innerFolders are all the folders that Rondo's files in .git need.
var innerFolders = []string{"info", "objects", "objects/info", "objects/pack", "refs", "refs/heads"}

// removeForeign removes from a folder of .git all that Rondo did not put there: hooks,
// locks, a rebase in progress.
func (in *inner) removeForeign(dotGit *os.Root, dir string, files map[string]string) error {
	children, err := readDir(dotGit, dir)
	for i := 0; i < len(children) && err == nil; i++ {
		name := path.Join(dir, children[i].Name())
		_, ours := files[name]
		_, packed := in.packs[name]
		switch {
		case children[i].IsDir() && slices.Contains(innerFolders, name):
			err = makeFolders(dotGit, name)
			if err == nil {
				err = in.removeForeign(dotGit, name, files)
			}
		case !ours && !packed:
			err = removeAll(dotGit, name)
		}
	}
	return err
}
