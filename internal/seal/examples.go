package seal

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// The examples in a Python file or a page of documentation are tests only in a
// project that runs them. In any other they are prose, and free to change.

func mayHoldExamples(e git.Entry) bool {
	return e.Regular() && oneOf(path.Ext(e.Path), ".py .md .rst .txt")
}

// exampleGrafts returns a graft for each of the files that, as it is in a commit,
// holds examples that the checks may run.
func exampleGrafts(ctx context.Context, repo git.Repo, commit string, checks []string, files []git.Entry) (map[string]graft, error) {
	prompted, pages := map[string]bool{}, map[string]bool{}
	if len(files) == 0 {
		return nil, nil
	}
	err := repo.ReadBlobs(ctx, files, func(e git.Entry, blob io.Reader) error {
		content, err := io.ReadAll(io.LimitReader(blob, maxText))
		if len(content) < maxText && bytes.Contains(content, []byte(">>> ")) {
			prompted[e.Path] = true
		}
		if len(content) < maxText && path.Ext(e.Path) == ".md" {
			pages[e.Path] = true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	doctest := strings.Contains(strings.Join(checks, " "), "doctest")
	if !doctest && len(prompted) > 0 {
		uses, err := grep(ctx, repo, "-l", "doctest", commit)
		if doctest = uses != ""; err != nil {
			return nil, err
		}
	}
	included := ""
	if len(pages) > 0 {
		included, err = grep(ctx, repo, "-h", `.md"`, commit, "--", "*.rs")
	}
	grafts := map[string]graft{}
	for _, e := range files {
		name := path.Base(e.Path)
		byPytest, _ := path.Match("test*.txt", name)
		runs := page{python: prompted[e.Path] && (doctest || byPytest), rust: pages[e.Path] && strings.Contains(included, name+`"`)}
		if runs.python && path.Ext(name) == ".py" {
			grafts[e.Path] = graftPython
		} else if runs.python || runs.rust {
			grafts[e.Path] = runs.graft
		}
	}
	return grafts, err
}

// grep searches the text files of a commit for a fixed string.
func grep(ctx context.Context, repo git.Repo, args ...string) (string, error) {
	out, err := repo.Run(ctx, append([]string{"grep", "-I", "-F"}, args...)...)
	if git.ExitCode(err) == 1 {
		return "", nil
	}
	return out, err
}

// page says which examples of a page are run.
type page struct{ python, rust bool }

// graft keeps the edited page, in case a check reads it, below the whole
// original: one example can depend on all that come before it.
func (p page) graft(original, edited []byte) ([]byte, verdict) {
	if (!p.python || keepsExamples(string(original), string(edited))) && (!p.rust || keepsBlocks(original, edited)) {
		return nil, same
	}
	return slices.Concat(original, []byte("\n"), edited), mended
}

// keepsBlocks reports whether an edit has left all of a page's Rust, in any order.
func keepsBlocks(original, edited []byte) bool {
	kept := set(rustBlocks(edited))
	return !slices.ContainsFunc(rustBlocks(original), func(block string) bool { return !kept[block] })
}
