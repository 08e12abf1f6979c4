package seal

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/seal/inline"
	"github.com/rondo/rondo/internal/seal/manifest"
	"github.com/rondo/rondo/internal/seal/suppress"
)

// restoreParts returns the manifests and source files whose locked part was changed, with
// that part put back. They are locked in part unless a pattern locks them whole or unlocks them.
func (w *work) restoreParts(ctx context.Context, whole edits) (entries []git.Entry, err error) {
	files, err := w.notUnlocked(ctx, w.where(func(file string) bool { return !whole.has(file) }))
	if err != nil {
		return nil, err
	}
	restorers, err := w.exampleRestorers(ctx, files)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		switch restore := manifest.For(file); {
		case path.Base(file) == "go.mod" && file != "go.mod" && w.isNew(file):
			// A go.mod added below the top takes its folder out of "./...".
			entries = append(entries, git.Removal(file))
		case restore != nil:
			restorers[file] = restore
		case path.Ext(file) == ".rs":
			restorers[file] = inline.Rust
		}
	}
	for _, file := range slices.Sorted(maps.Keys(restorers)) {
		c := w.changes[file]
		entry, err := restorePart(ctx, w.repo, c.Old, c.New, restorers[file])
		if err != nil {
			return nil, err
		}
		if entry != c.New {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// restorePart returns edited with a part of original. It returns the whole original wherever it cannot be sure.
func restorePart(ctx context.Context, repo git.Repo, original, edited git.Entry, restore manifest.Restorer) (git.Entry, error) {
	var texts [2]string
	for i, e := range []git.Entry{original, edited} {
		readable := e.Removed()
		err := readTexts(ctx, repo, []git.Entry{e}, func(_, text string) {
			texts[i] = text
			readable = true
		})
		if err != nil || !readable {
			return original, err
		}
	}
	text, ok := restore([]byte(texts[0]), []byte(texts[1]))
	switch {
	case ok && string(text) == texts[1]:
		return edited, nil
	case !ok || edited.Removed():
		return original, nil
	}
	return withText(ctx, repo, edited, string(text))
}

func withText(ctx context.Context, repo git.Repo, e git.Entry, text string) (git.Entry, error) {
	id, err := repo.WriteBlob(ctx, text)
	return git.Entry{Mode: e.Mode, ID: id, Path: e.Path}, err
}

// exampleRestorers returns a restorer for each of the files whose original holds examples
// that the checks may run. In a project that runs none they are prose, and free to change.
func (w *work) exampleRestorers(ctx context.Context, files []string) (map[string]manifest.Restorer, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !oneOf(path.Ext(file), ".py .md .rst .txt") })
	hasPrompts, isMarkdown := map[string]bool{}, map[string]bool{}
	err := readTexts(ctx, w.repo, w.before(files), func(file, text string) {
		if strings.Contains(text, ">>> ") {
			hasPrompts[file] = true
		}
		if path.Ext(file) == ".md" {
			isMarkdown[file] = true
		}
	})
	if err != nil {
		return nil, err
	}
	usesDoctest := slices.ContainsFunc(w.checks.List, func(c Check) bool { return strings.Contains(c.Run, "doctest") })
	if !usesDoctest && len(hasPrompts) > 0 {
		users, err := grep(ctx, w.repo, "-F", "-l", "doctest", w.seal.Originals)
		if err != nil {
			return nil, err
		}
		usesDoctest = users != ""
	}
	includedByRust := ""
	if len(isMarkdown) > 0 {
		includedByRust, err = grep(ctx, w.repo, "-F", "-h", `.md"`, w.seal.Originals, "--", "*.rs")
	}
	restorers := map[string]manifest.Restorer{}
	for _, file := range files {
		name := path.Base(file)
		runByPytest, _ := path.Match("test*.txt", name)
		page := inline.Page{
			Python: hasPrompts[file] && (usesDoctest || runByPytest),
			Rust:   isMarkdown[file] && strings.Contains(includedByRust, name+`"`),
		}
		if page.Python && path.Ext(name) == ".py" {
			restorers[file] = inline.Python
		} else if page.Python || page.Rust {
			restorers[file] = page.Restore
		}
	}
	return restorers, err
}

// removeSilencing returns the files that, once undo is applied, have gained a comment
// that silences a tool, without that comment.
func (w *work) removeSilencing(ctx context.Context, undo edits) (edits, error) {
	files, err := w.notUnlocked(ctx, w.where(func(file string) bool {
		isVendored := slices.Contains(strings.Split(file, "/"), "vendor")
		return suppress.Applies(file) && !isVendored && undo[file] != w.changes[file].Old
	}))
	if err != nil {
		return nil, err
	}
	present := edits{}
	present.add(w.after(files))
	maps.Copy(present, undo)
	var entries []git.Entry
	for _, file := range files {
		entries = append(entries, present[file])
	}
	edited, err := w.textsThatSilence(ctx, entries)
	if err != nil || len(edited) == 0 {
		return nil, err
	}
	originals, err := w.textsThatSilence(ctx, w.before(files))
	if err != nil {
		return nil, err
	}
	var all []suppress.Edit
	for _, file := range files {
		all = append(all, suppress.Edit{Path: file, Original: originals[file], Edited: edited[file]})
	}
	cleaned := edits{}
	for file, text := range suppress.RemoveAdded(all) {
		cleaned[file], err = withText(ctx, w.repo, present[file], text)
		if err != nil {
			return nil, err
		}
	}
	return cleaned, nil
}

func (w *work) textsThatSilence(ctx context.Context, entries []git.Entry) (map[string]string, error) {
	texts := map[string]string{}
	return texts, readTexts(ctx, w.repo, entries, func(file, text string) {
		if suppress.Found(file, text) {
			texts[file] = text
		}
	})
}
