package project

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// mendTorn puts back the files that a merge left missing or half written, as it
// does when the disk fills. They would otherwise pass for the user's work.
func mendTorn(ctx context.Context, r git.Repo, from, to string) error {
	entries, err := dirtyChanges(ctx, r, from, to)
	if err != nil {
		return err
	}
	tracked, err := pathSet(ctx, r, "ls-files", "-z")
	if err != nil {
		return err
	}
	var again []string
	err = r.ReadBlobs(ctx, slices.DeleteFunc(entries, func(e git.Entry) bool { return !e.Regular() }), func(e git.Entry, whole io.Reader) error {
		path := filepath.Join(r.WorkTree, e.Path)
		if isStartOf(path, whole) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
		if tracked[e.Path] && !home.Exists(path) {
			again = append(again, e.Path)
		}
		return nil
	})
	if err == nil && len(again) > 0 {
		_, err = r.Feed(ctx, strings.NewReader(strings.Join(again, "\x00")), "checkout-index", "--index", "-z", "--stdin")
	}
	return err
}

// isStartOf reports whether a file holds the start of some content, and not all of it.
func isStartOf(path string, whole io.Reader) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	have, err := os.ReadFile(path)
	want, _ := io.ReadAll(io.LimitReader(whole, int64(len(have))+1))
	return err == nil && len(want) > len(have) && bytes.HasPrefix(want, have)
}
