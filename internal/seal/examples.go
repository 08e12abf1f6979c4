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

func mayHoldExamples(file string) bool { return oneOf(path.Ext(file), ".py .md .rst .txt") }

// examplesRun returns which of the files, as they are in a commit, hold
// examples that the checks may run.
func examplesRun(ctx context.Context, repo git.Repo, commit string, checks []string, files []git.Entry) (map[string]bool, error) {
	run := map[string]bool{}
	var prompted, pages []string
	files = slices.DeleteFunc(files, func(e git.Entry) bool { return !e.Regular() })
	if len(files) == 0 {
		return run, nil
	}
	err := repo.ReadBlobs(ctx, files, func(e git.Entry, blob io.Reader) error {
		content, err := io.ReadAll(io.LimitReader(blob, maxText))
		if len(content) < maxText && bytes.Contains(content, []byte(">>> ")) {
			prompted = append(prompted, e.Path)
		}
		if len(content) < maxText && path.Ext(e.Path) == ".md" {
			pages = append(pages, e.Path)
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
	for _, file := range prompted {
		byPytest, _ := path.Match("test*.txt", path.Base(file))
		run[file] = doctest || byPytest
	}
	if len(pages) == 0 {
		return run, nil
	}
	included, err := grep(ctx, repo, "-h", `.md"`, commit, "--", "*.rs")
	for _, file := range pages {
		run[file] = run[file] || strings.Contains(included, path.Base(file)+`"`)
	}
	return run, err
}

// grep searches the text files of a commit for a fixed string.
func grep(ctx context.Context, repo git.Repo, args ...string) (string, error) {
	out, err := repo.Run(ctx, append([]string{"grep", "-I", "-F"}, args...)...)
	if git.ExitCode(err) == 1 {
		return "", nil
	}
	return out, err
}

// graftPage keeps the edited page, in case a check reads it, below the whole
// original: one example can depend on all that come before it.
func graftPage(original, edited []byte) ([]byte, verdict) {
	if slices.Equal(pythonExamples(string(original)), pythonExamples(string(edited))) && slices.Equal(rustBlocks(original), rustBlocks(edited)) {
		return nil, same
	}
	return slices.Concat(original, []byte("\n"), edited), mended
}
