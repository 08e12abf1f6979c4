package git

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// minPart is about as many paths as git deals with in the time that it takes to start ten times.
const minPart = 2000

// inParts shares a long list of paths among the cores, for a git command that uses only one. The answers keep their order.
func inParts(paths []string, ask func(part []string) ([]string, error)) ([]string, error) {
	parts := slices.Collect(slices.Chunk(paths, max(minPart, len(paths)/runtime.GOMAXPROCS(0)+1)))
	answers := make([][]string, len(parts))
	var asking errgroup.Group
	for i, part := range parts {
		asking.Go(func() (err error) {
			answers[i], err = ask(part)
			return err
		})
	}
	err := asking.Wait()
	return slices.Concat(answers...), err
}

// HashFiles returns the ID that each of the work tree's files would have if it were stored with no conversion.
func (r Repo) HashFiles(ctx context.Context, paths []string) ([]string, error) {
	r.Vars = append(slices.Clone(r.Vars), "GIT_FLUSH=0")
	return inParts(paths, func(part []string) ([]string, error) {
		var lines strings.Builder
		for _, p := range part {
			lines.WriteString(Quote(p) + "\n")
		}
		out, err := r.Feed(ctx, strings.NewReader(lines.String()), "hash-object", "--no-filters", "--stdin-paths")
		return strings.Fields(string(out)), err
	})
}
