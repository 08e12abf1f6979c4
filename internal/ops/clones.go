package ops

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
)

// Addition asks for a project to be cloned onto the server.
type Addition struct {
	URL string `json:"url"`
	// Name defaults to the last part of the URL.
	Name string `json:"name,omitempty"`
}

// Clone is a project that was added by its URL. Nobody works in its checkout.
type Clone struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	Dir  string `json:"dir"`
}

// AddProject clones a project, with the server's own access to its remote.
func (o *Ops) AddProject(ctx context.Context, a Addition) (Clone, error) {
	name := cmp.Or(a.Name, path.Base(project.Locate(a.URL)))
	if err := loop.ValidateLabel("name", name); err != nil {
		return Clone{}, err
	}
	dir := filepath.Join(o.machine.Home.Projects(), name)
	if _, err := os.Stat(dir); err == nil {
		return Clone{}, fault.Invalid("name", "there is a project called %s already; choose another name", name)
	}
	env, err := o.machine.Environment(loop.Loop{}, nil)
	err = cmp.Or(err, os.MkdirAll(o.machine.Home.Projects(), 0o700))
	if err == nil {
		err = project.Clone(ctx, a.URL, dir, env)
	}
	if err != nil {
		return Clone{}, err
	}
	return o.clone(ctx, name), nil
}

// Clones lists the projects that were added by URL.
func (o *Ops) Clones(ctx context.Context) ([]Clone, error) {
	clones := []Clone{}
	folders, err := os.ReadDir(o.machine.Home.Projects())
	if errors.Is(err, fs.ErrNotExist) {
		return clones, nil
	}
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), ".") {
			clones = append(clones, o.clone(ctx, folder.Name()))
		}
	}
	return clones, err
}

func (o *Ops) clone(ctx context.Context, name string) Clone {
	dir := filepath.Join(o.machine.Home.Projects(), name)
	return Clone{Name: name, Dir: dir, URL: project.Project{Dir: dir, GitDir: filepath.Join(dir, ".git")}.URL(ctx)}
}

// cloned reports whether a project was added by its URL.
func (o *Ops) cloned(root string) bool {
	projects, err := filepath.EvalSymlinks(o.machine.Home.Projects())
	return err == nil && filepath.Dir(root) == projects
}

// catchUp has a new loop of an added project start from what its remote holds now.
func (o *Ops) catchUp(ctx context.Context, p project.Project, spec spec.Spec, made *Created) error {
	if !o.cloned(p.Root) {
		return nil
	}
	if spec.Dirty {
		return fault.Invalid("dirty", "the server works from its own clone, which lacks your uncommitted changes; "+
			"push them to a branch, and use %s", fault.Setting("from", "origin/BRANCH"))
	}
	o.pullMu.Lock()
	defer o.pullMu.Unlock()
	if err := p.CatchUp(ctx); err != nil {
		made.Warnings = append(made.Warnings, "The server's clone could not be brought up to date, and may be stale: "+err.Error())
	}
	return nil
}

// checkLanding refuses to merge into an added project's checkout, where nobody
// would ever see the work.
func (o *Ops) checkLanding(l loop.Loop, event loop.Event) error {
	if a, ok := event.(loop.Approve); ok && l.State == loop.Review {
		return o.checkWay(l, l.Goal.WayOf(a))
	}
	return nil
}

func (o *Ops) checkWay(l loop.Loop, way loop.Way) error {
	if way == loop.ByMerge && o.cloned(l.Project) {
		return fault.Invalid("land", "a merge would stay in the server's own clone; use %s or %s",
			fault.Setting("land", "push"), fault.Setting("land", "pr"))
	}
	return nil
}
