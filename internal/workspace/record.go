package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/text"
)

// Target is what a folder is brought to. Commits are given by their full IDs.
type Target struct {
	Commit string `json:"commit"`
	// Root is the loop's first commit, a first-parent ancestor of Commit; empty
	// means Commit. Its attributes say how files are converted, and with hidden
	// files the agent gets only the messages of the commits before it.
	Root string `json:"root"`
	// Hidden holds the patterns of the files that an agent's workspace lacks.
	Hidden []string `json:"hidden,omitempty"`
	// Tags, if not nil, replaces those of the view, for a project that is a copy without tags.
	Tags []git.Tag `json:"-"`
	// Copy names files to bring in from the project's checkout, relative to its root.
	Copy []string `json:"copy,omitempty"`
	// Remotes are those that the repository inside the folder has.
	Remotes []git.Remote `json:"remotes,omitempty"`
	// RemoveOversized has a workspace give up the files that are too big to commit, once their copies are kept.
	// A copy is a hard link, so whoever writes to a file that stays changes its copy too.
	RemoveOversized bool `json:"-"`
}

var fullID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// checked returns the target with its defaults filled in.
func (t Target) checked() (Target, error) {
	if t.Root == "" {
		t.Root = t.Commit
	}
	for _, id := range []string{t.Commit, t.Root} {
		if !fullID.MatchString(id) {
			return t, fmt.Errorf("%q is not the full ID of a commit", id)
		}
	}
	t.Copy = slices.Clone(t.Copy)
	for i, name := range t.Copy {
		t.Copy[i] = filepath.Clean(name)
		if !filepath.IsLocal(name) || t.Copy[i] == "." || text.Within(t.Copy[i], ".git") {
			return t, fmt.Errorf("cannot copy %q: name a file inside the project, relative to its root", name)
		}
	}
	return t, nil
}

// sameRules reports whether two targets differ at most in their commit.
func (t Target) sameRules(other Target) bool {
	return t.Root == other.Root && slices.Equal(t.Hidden, other.Hidden) && slices.Equal(t.Copy, other.Copy) &&
		slices.Equal(t.Remotes, other.Remotes)
}

// record is what a folder must know of itself after a crash.
type record struct {
	// Target's commit is the one that the present step started from.
	Target
	// Held is the commit that the files were last written from or saved to.
	Held string `json:"held"`
	// Moving is set while Rondo writes files. A difference is then not the agent's work.
	Moving bool `json:"moving,omitempty"`
	// Written is when Rondo had finished writing the files.
	Written time.Time `json:"written,omitzero"`
}

// Records are appended to a file, one a line, and the last whole one counts.
const (
	recordsFile    = "records"
	maxRecordsSize = 64 << 10
)

// lastRecord returns the zero record if there is none.
func (p *private) lastRecord() (record, error) {
	content, err := os.ReadFile(p.path(recordsFile))
	for _, line := range slices.Backward(bytes.Split(content, []byte("\n"))) {
		var r record
		if json.Unmarshal(line, &r) == nil {
			return r, nil
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return record{}, err
}

func (f *folder) write(r record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	path := f.private.path(recordsFile)
	if info, statErr := os.Stat(path); statErr != nil || info.Size() > maxRecordsSize {
		err = home.Save(path, line)
	} else {
		err = appendLine(path, line, f.holdsWork)
	}
	if err == nil {
		f.record = r
	}
	return err
}

// appendLine puts the line break first, to close a line that a crash cut short.
func appendLine(path string, line []byte, flush bool) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "\n%s", line)
	if err == nil && flush {
		err = out.Sync()
	}
	return errors.Join(err, out.Close())
}
