package project

import (
	"path/filepath"
	"testing"
)

func anywhere(string) bool { return true }

// A project's setup often includes a file of settings that it tracks.
func TestUndoingAnIncludeLeavesItsFileAlone(t *testing.T) {
	r, _ := start(t, files{".gitconfig": "[include]\n\tpath = more\n[alias]\n\tst = status\n", "more": "[alias]\n\tco = checkout\n"})
	programs := must(NotePrograms(t.Context(), r.Dir))
	r.Git("config", "include.path", "../.gitconfig")
	r.Git("config", "alias.br", "branch")
	undone := must(programs.Restore(t.Context(), anywhere))
	equal(t, r.Git("status", "--porcelain"), "")
	equal(t, len(undone.Settings), 2)
	equal(t, len(must(programSettings(t.Context(), r.Dir))), 0)
}

func TestHooksThatAreUndoneTogetherStayTogether(t *testing.T) {
	r, _ := start(t, files{"README": "text"})
	programs := must(NotePrograms(t.Context(), r.Dir))
	r.Write(files{".git/hooks/pre-push": "one", ".git/hooks/post-merge": "two", ".git/hooks/lib/pre-push": "three"})
	must(programs.Restore(t.Context(), anywhere))
	aside := must(filepath.Glob(r.Dir + "/.git/hooks-undone-*"))
	equal(t, len(aside), 1)
	equal(t, must(readHooks(aside))[aside[0]+"/lib/pre-push"].text, "three")
}
