package pool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/workspace"
)

// portable refuses a project whose commits do not hold all of its files: a
// worker would check and build on a tree with holes in it.
func portable(ctx context.Context, s step.Step) error {
	found, err := git.Repo{}.Run(ctx, "-C", s.Project, "grep", "-l", "-E", "-e", `^[^#]*filter=lfs`, "-e", `^\[submodule `, s.Commit, "--", ":(glob)**/.gitattributes", ".gitmodules")
	if git.ExitCode(err) == 1 {
		return nil
	}
	if err != nil {
		return err
	}
	_, file, _ := strings.Cut(strings.SplitN(found, "\n", 2)[0], ":")
	return loop.Refused("submodules and Git LFS content do not travel to workers, and this project has some (see %s); give the loop --pool %s", file, loop.LocalPool)
}

// gitFiles go with every order: the first makes a shallow history whole enough to
// use, and without the second a snapshot would take in what the person ignores.
var gitFiles = []string{"shallow", "info/exclude"}

// cargo is a step's project, as its worker may see it.
type cargo struct {
	project.Project
	view *workspace.View
	// seen is the step with the commits that the worker gets.
	seen step.Step
}

func (f *flight) openCargo(ctx context.Context) (*cargo, error) {
	p, err := project.Find(ctx, f.Project)
	if err != nil {
		return nil, err
	}
	c := &cargo{Project: p, seen: f.Step}
	if c.view, err = workspace.OpenView(ctx, f.Project, f.Root, f.Hidden()); err != nil {
		return nil, err
	}
	if c.seen.Commit, err = c.view.Filter(ctx, f.Commit); err == nil {
		c.seen.Root, err = c.view.Filter(ctx, f.Root)
	}
	if err != nil {
		c.view.Close()
		return nil, err
	}
	if f.Turn != nil {
		c.seen.Seal.Originals = ""
	} else {
		// The build's workspace must not be made from a mirror that has the hidden files.
		c.seen.Round = new(*f.Round)
		c.seen.Round.WarmUp = false
	}
	return c, nil
}

func (c *cargo) commits() []string {
	all := []string{c.seen.Commit, c.seen.Root, c.seen.Seal.Originals}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(id string) bool { return id == "" })
}

func (f *flight) order(ctx context.Context) (order, error) {
	c, err := f.openCargo(ctx)
	if err != nil {
		return order{}, err
	}
	defer c.view.Close()
	o := order{
		Step: c.seen, Token: f.Token, Commits: c.commits(), GitFiles: map[string]string{},
		Mirror: digest(append([]string{f.Project}, f.Hidden()...)...),
	}
	o.Step.Project, o.Step.Original, o.Step.Rejoin = "", f.Project, false
	for _, name := range gitFiles {
		content, _ := os.ReadFile(filepath.Join(c.CommonDir, name)) // Most projects lack one or both.
		o.GitFiles[name] = string(content)
	}
	o.Copies, err = gather(ctx, f.Project, f.Copy, f.Hidden())
	return o, err
}

// code sends a pack. What is in it follows from the step: a worker can only ask for less.
func (f *flight) code(w http.ResponseWriter, r *http.Request) error {
	var asked wish
	if _, err := read(r, &asked, 1<<20); err != nil {
		return err
	}
	c, err := f.openCargo(r.Context())
	if err != nil {
		return err
	}
	defer c.view.Close()
	have, err := known(r.Context(), c.Repo(), asked.Have)
	if err != nil {
		return err
	}
	if err := pack(r.Context(), c.Repo(), w, c.commits(), have); err != nil {
		slog.Warn("send a step's code", "step", f.ID, "error", err)
		return err
	}
	return nil
}

// known returns those of the commits that a repository has.
func known(ctx context.Context, repo git.Repo, commits []string) (have []string, err error) {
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
	var revisions, complaint strings.Builder
	for _, id := range want {
		fmt.Fprintln(&revisions, id)
	}
	for _, id := range have {
		fmt.Fprintf(&revisions, "^%s\n^%[1]s^{tree}\n", id)
	}
	cmd := repo.Command(ctx, "pack-objects", "--quiet", "--revs", "--stdout", "--delta-base-offset", "--no-use-bitmap-index")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(revisions.String()), w, &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git pack-objects: %w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return nil
}

func (f *flight) deliver(_ http.ResponseWriter, r *http.Request) error {
	var d delivery
	objects, err := read(r, &d, maxMessage)
	if err != nil {
		return err
	}
	if d.Final == (d.Result.End == "") {
		return errors.New("a result must have an end, and a snapshot none")
	}
	takeIn := func() error { return nil }
	if f.Turn == nil || len(d.commits()) == 0 {
		d.Result.Commit, d.Result.Tree = "", ""
	} else {
		c, err := f.openCargo(r.Context())
		if err != nil {
			return err
		}
		defer c.view.Close()
		// A worker that freezes half way must not hold the lock.
		if err := c.unpack(r.Context(), objects, d.commits()); err != nil {
			return err
		}
		takeIn = func() error { return c.graft(r.Context(), f.Step, &d) }
	}
	return f.amend(func() error {
		if err := takeIn(); err != nil {
			return err
		}
		next := f.record
		if !d.Final {
			d.Result.Usage = next.Result.Usage
		} else if d.Result.Commit == "" {
			d.Result.Commit, d.Result.Tree = next.Result.Commit, next.Result.Tree
		}
		// The agent's session stays on the worker, where no chat can resume it.
		d.Result.Host, d.Result.Session = next.Worker.Name, ""
		next.Result = d.Result
		return f.keep(next)
	})
}

func (d delivery) commits() (all []string) {
	if d.Result.Commit != "" {
		all = append(all, d.Result.Commit)
	}
	for _, id := range d.Aside {
		all = append(all, id)
	}
	return all
}

// unpack stores a worker's objects, and checks that its commits are whole.
func (c *cargo) unpack(ctx context.Context, objects io.Reader, commits []string) error {
	if slices.ContainsFunc(commits, func(id string) bool { return !isID(id) }) {
		return errors.New("a commit must be given by its full ID")
	}
	_, err := c.Repo().Feed(ctx, objects, "unpack-objects", "-q")
	if err == nil {
		_, err = c.Repo().Run(ctx, append([]string{"rev-list", "--quiet", "--objects", "^" + c.seen.Commit}, commits...)...)
	}
	return err
}

// graft makes the worker's work a child of the step's own commit, hidden files
// and all. Only its tree is taken on trust.
func (c *cargo) graft(ctx context.Context, s step.Step, d *delivery) (err error) {
	for suffix, id := range d.Aside {
		save := workspace.Save{Ref: s.Turn.Ref + "-" + suffix, Subject: s.Turn.Subject}
		if err = loop.ValidateLabel("ref", suffix); err == nil && len(s.Hidden()) == 0 {
			err = c.SetRef(ctx, save.Ref, id)
		} else if err == nil {
			_, err = c.view.Graft(ctx, id, s.Commit, save)
		}
		if err != nil {
			return err
		}
	}
	if r := &d.Result; r.Commit != "" {
		var saved workspace.Snapshot
		saved, err = c.view.Graft(ctx, r.Commit, s.Commit, workspace.Save{Ref: s.Turn.Ref, Subject: s.Turn.Subject})
		r.Commit, r.Tree, r.Dropped = saved.Commit, saved.Tree, append(r.Dropped, saved.Dropped...)
	}
	return err
}
