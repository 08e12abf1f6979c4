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
// and checks. The zero value knows of nothing, so that all is written afresh.
type inner struct {
	// fixed holds the files that stay the same from one commit to the next.
	fixed map[string]string
	head  string
	// index is how the index looked once written; zero when it is out of date.
	index git.Stat
	// packs holds the filtered history, up to head, when files are hidden.
	packs map[string]packFile
}

// furnish adds to the commit's files the copied ones and a repository. Spared
// files are excluded from its status.
func (f *folder) furnish(ctx context.Context, spared []string) error {
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(f.copyIn(ctx, root), makeFolders(root, ".git")); err != nil {
		return err
	}
	dotGit, err := root.OpenRoot(".git")
	if err != nil {
		return err
	}
	defer dotGit.Close()

	if f.inner.fixed == nil {
		if f.inner.fixed, err = f.fixedFiles(ctx); err != nil {
			return err
		}
	}
	head := f.record.Held
	if len(f.record.Hidden) > 0 {
		if head, err = f.packHistory(ctx, dotGit); err != nil {
			return err
		}
	}
	f.inner.head = head
	exclude := f.inner.fixed["info/exclude"] + "\n"
	for _, p := range slices.Concat([]string{ProgressFile, MemoryFile}, f.record.Copy, spared) {
		exclude += loop.PatternFor(p) + "\n"
	}
	files := map[string]string{"refs/heads/" + branch: head + "\n", "info/exclude": exclude}
	for name, content := range f.inner.fixed {
		if _, ok := files[name]; !ok {
			files[name] = content
		}
	}
	if err := f.inner.sweep(dotGit, ".", files); err != nil {
		return err
	}
	for name, content := range files {
		if err := put(dotGit, name, 0o644, []byte(content)); err != nil {
			return err
		}
	}
	return f.writeInnerIndex(dotGit)
}

func (f *folder) writeInnerIndex(dotGit *os.Root) error {
	if stat, err := f.statInner("index"); err == nil && stat == f.inner.index {
		return nil
	}
	err := create(dotGit, "index", 0o644, func(w io.Writer) error {
		return f.src.format.WriteIndex(w, f.files.index(func(e *file) bool { return !e.inSubmodule }))
	})
	if err == nil {
		f.inner.index, err = f.statInner("index")
	}
	return err
}

func (f *folder) fixedFiles(ctx context.Context) (map[string]string, error) {
	attributes, err := os.ReadFile(f.private.path("info/attributes"))
	if err != nil {
		return nil, err
	}
	name, email := f.src.identity()
	// Nobody is there to give a passphrase, and a process that git leaves in
	// the background would be ended with the step.
	config := f.src.sharedConfig() + section("user", "name", name, "email", email) +
		section("commit", "gpgSign", "false") + section("tag", "gpgSign", "false") +
		section("core", "fsmonitor", "false") + section("gc", "auto", "0") + section("maintenance", "auto", "false")
	files := map[string]string{
		"HEAD": "ref: refs/heads/" + branch + "\n", "config": config,
		"info/attributes": string(attributes), "info/exclude": f.src.file("info/exclude"),
	}
	if len(f.record.Hidden) > 0 {
		return files, nil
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

// sweep removes from a folder of .git all that Rondo did not put there: hooks,
// locks, a rebase in progress.
func (in *inner) sweep(dotGit *os.Root, dir string, files map[string]string) error {
	children, err := readDir(dotGit, dir)
	for i := 0; i < len(children) && err == nil; i++ {
		name := path.Join(dir, children[i].Name())
		_, ours := files[name]
		_, packed := in.packs[name]
		switch {
		case children[i].IsDir() && slices.Contains(innerFolders, name):
			if err = makeFolders(dotGit, name); err == nil {
				err = in.sweep(dotGit, name, files)
			}
		case !ours && !packed && name != "index":
			err = removeAll(dotGit, name)
		}
	}
	return err
}
