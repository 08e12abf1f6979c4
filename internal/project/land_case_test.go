package project

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/machinetest"
)

func TestARenameOfOnlyTheCaseLandsOnADiskThatIgnoresIt(t *testing.T) {
	disk := machinetest.DiskThatIgnoresCase(t)
	if disk == "" {
		return
	}
	r, p := start(t, files{"same": "1\n", "edited": "1\n", "gone": "1\n"})
	l := work(t, r, loop.ByMerge)
	l.Commit = snapshot(t, r, snapshot(t, r, "HEAD", files{"same": "", "edited": ""}), files{"Same": "1\n", "Edited": "2\n"})
	r.Git("switch", "-qc", "side")
	r.Git("config", "core.ignoreCase", "true")
	r.Git("worktree", "add", "-q", disk+"/checkout", "main")
	checkout := gittest.At(t, disk+"/checkout")

	checkout.Write(files{"same": "mine\n"})
	if _, err := p.Land(t.Context(), l); err == nil || !strings.Contains(err.Error(), "uncommitted work on same") {
		t.Fatalf("got %v", err)
	}
	checkout.Git("restore", "same")
	must(p.Land(t.Context(), l))
	equal(t, checkout.Git("ls-files"), "Edited\nSame\ngone")
	equal(t, checkout.Git("status", "--porcelain"), "")
}
