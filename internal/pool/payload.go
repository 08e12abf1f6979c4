package pool

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/workspace"
)

// checkPortable refuses a project whose commits do not hold all of its files: a
// worker would check and build on a tree with holes in it.
func checkPortable(ctx context.Context, s step.Step) error {
	found, err := git.Repo{}.Run(ctx, "-C", s.Project, "grep", "-l", "-E", "-e", `^[^#]*filter=lfs`,
		"-e", `^\[submodule `, s.Commit, "--", ":(glob)**/.gitattributes", ".gitmodules")
	if git.ExitCode(err) == 1 {
		return nil
	}
	if err != nil {
		return err
	}
	_, file, _ := strings.Cut(strings.SplitN(found, "\n", 2)[0], ":")
	return fault.Refused("submodules and Git LFS content do not travel to workers, and this project has some (see %s); "+
		"set the loop's pool to %s", file, loop.LocalPool)
}

// gitFiles go with every assignment: the first makes a shallow history whole enough to
// use, and without the second a snapshot would take in what the person ignores.
var gitFiles = []string{"shallow", "info/exclude"}

// payload is a step's project, as its worker may see it.
type payload struct {
	project.Project
	// visible is the step with the commits that the worker gets.
	visible step.Step
}

// loadPayload works out, once, what the worker is to see.
func (f *remoteStep) loadPayload(ctx context.Context) (*payload, error) {
	if c := f.payload.Load(); c != nil {
		return c, nil
	}
	p, err := project.Find(ctx, f.Project)
	if err != nil {
		return nil, err
	}
	c := &payload{Project: p, visible: f.Step}
	if f.Turn != nil {
		c.visible.Seal.Originals = ""
	} else {
		// The build's workspace must not be made from a mirror that has the hidden files.
		c.visible.Round = new(*f.Round)
		c.visible.Round.WarmUp = false
	}
	if len(f.Hidden()) > 0 {
		if err := filter(ctx, &c.visible); err != nil {
			return nil, err
		}
	}
	f.payload.Store(c)
	return c, nil
}

// filter gives the step the commits and tags of the history without its hidden files.
func filter(ctx context.Context, s *step.Step) error {
	view, err := workspace.OpenView(ctx, s.Project, s.Root, s.Hidden())
	if err != nil {
		return err
	}
	s.Commit, err = view.Filter(ctx, s.Commit)
	if err == nil {
		s.Root, err = view.Filter(ctx, s.Root)
	}
	if err == nil {
		s.Tags, err = view.Tags(ctx)
	}
	return err
}

func (c *payload) commits() []string {
	all := []string{c.visible.Commit, c.visible.Root, c.visible.Seal.Originals}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(id string) bool { return id == "" })
}

func (f *remoteStep) assignment(ctx context.Context) (assignment, error) {
	c, err := f.loadPayload(ctx)
	if err != nil {
		return assignment{}, err
	}
	o := assignment{
		Step: c.visible, Token: f.Token, Commits: c.commits(), GitFiles: map[string]string{},
		Mirror: digest(append([]string{f.Project}, f.Hidden()...)...),
	}
	o.Step.Project = ""
	o.Step.Original = f.Project
	o.Step.Rejoin = false
	for _, name := range gitFiles {
		content, _ := os.ReadFile(filepath.Join(c.CommonDir, name)) // Most projects lack one or both.
		o.GitFiles[name] = string(content)
	}
	o.Copies, err = readCopies(ctx, f.Project, f.Copy, f.Hidden())
	return o, err
}

// sendPack sends a pack. What is in it follows from the step: a worker can only ask for less.
func (f *remoteStep) sendPack(w http.ResponseWriter, r *http.Request) error {
	var asked packRequest
	if _, err := read(r, &asked, 1<<20); err != nil {
		return err
	}
	c, err := f.loadPayload(r.Context())
	if err != nil {
		return err
	}
	have, err := knownCommits(r.Context(), c.Repo(), asked.Have)
	if err != nil {
		return err
	}
	if err := pack(r.Context(), c.Repo(), w, c.commits(), have); err != nil {
		slog.Warn("send a step's code", "step", f.ID, "error", err)
		return err
	}
	return nil
}

// knownCommits returns those of the commits that a repository has.
func knownCommits(ctx context.Context, repo git.Repo, commits []string) (have []string, err error) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(id string) bool { return !isID(id) })
	out, err := repo.Feed(ctx, strings.NewReader(strings.Join(commits, "\n")), "cat-file", "--batch-check=%(objectname) %(objecttype)")
	for line := range strings.Lines(string(out)) {
		if id, ok := strings.CutSuffix(line, " commit\n"); ok {
			have = append(have, id)
		}
	}
	return have, err
}

// pack writes the objects of the wanted commits that the other side lacks. Trees
// are named too, because histories with hidden files share no commit.
func pack(ctx context.Context, repo git.Repo, w io.Writer, want, have []string) error {
	var revisions, stderr strings.Builder
	for _, id := range want {
		fmt.Fprintln(&revisions, id)
	}
	for _, id := range have {
		fmt.Fprintf(&revisions, "^%s\n^%[1]s^{tree}\n", id)
	}
	cmd := repo.Command(ctx, "pack-objects", "--quiet", "--revs", "--stdout", "--delta-base-offset", "--no-use-bitmap-index")
	cmd.Stdin = strings.NewReader(revisions.String())
	cmd.Stdout = w
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git pack-objects: %w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return nil
}
