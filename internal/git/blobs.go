package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// ErrMissing is an object that the repository does not hold.
var ErrMissing = errors.New("not in the repository")

// WriteBlob stores content as it is and returns its id.
func (r Repo) WriteBlob(ctx context.Context, content string) (string, error) {
	out, err := r.Feed(ctx, strings.NewReader(content), "hash-object", "-w", "--stdin")
	return strings.TrimSpace(string(out)), err
}

// ReadBlobs streams the content of each entry to visit, which may read as
// little of it as it likes. Submodules have none and are skipped.
func (r Repo) ReadBlobs(ctx context.Context, entries []Entry, visit func(Entry, io.Reader) error) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Mode == ModeSubmodule })
	if len(entries) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, e := range entries {
		ids.WriteString(e.ID + "\n")
	}
	cmd := r.Command(ctx, "cat-file", "--buffer", "--batch=%(objectsize)")
	cmd.Stdin = strings.NewReader(ids.String())
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// Closing the pipe ends git if we stop early. A git that fails shows as a short read.
	defer func() {
		_ = pipe.Close()
		_ = cmd.Wait()
	}()
	out := bufio.NewReader(pipe)
	for _, e := range entries {
		header, err := out.ReadString('\n')
		if err != nil {
			return fmt.Errorf("read %s from git: %w", e.Path, errors.Join(context.Cause(ctx), err))
		}
		size, err := strconv.ParseInt(strings.TrimSpace(header), 10, 64)
		if err != nil {
			return fmt.Errorf("read %s from git: %w", e.Path, ErrMissing)
		}
		content := &io.LimitedReader{R: out, N: size}
		if err := visit(e, content); err != nil {
			return err
		}
		if _, err := io.CopyN(io.Discard, out, content.N+1); err != nil {
			return fmt.Errorf("read %s from git: %w", e.Path, err)
		}
	}
	return nil
}

// ReadBlob returns at most limit bytes of an entry's content.
func (r Repo) ReadBlob(ctx context.Context, e Entry, limit int64) (content []byte, err error) {
	err = r.ReadBlobs(ctx, []Entry{e}, func(_ Entry, from io.Reader) (err error) {
		content, err = io.ReadAll(io.LimitReader(from, limit))
		return err
	})
	return content, err
}
