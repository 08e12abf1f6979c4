package ops

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// LoopFolder is where a project keeps the loop files that its team shares.
const LoopFolder = ".rondo/loops"

// Effect says what applying a loop file would do.
type Effect string

// The effects. A goal loop is created as a draft, and after that left alone.
const (
	EffectCreate Effect = "create"
	EffectChange Effect = "change"
	EffectNone   Effect = "none"
)

// LoopFile is a shared loop file, weighed against the loop of the same name.
type LoopFile struct {
	Path   string `json:"path"`
	Effect Effect `json:"effect"`
	// Spec is what to save, and Diff how that differs from what is saved.
	Spec loop.Spec `json:"spec"`
	Diff string    `json:"diff,omitempty"`
	// ID and Revision are those of the loop, if it exists.
	ID       string `json:"id,omitempty"`
	Revision int    `json:"revision,omitempty"`
}

// LoopFiles says what the loop files of a checkout would do, and does none of
// it. Nothing else reads them, so one that arrives by git pull cannot run.
func (o *Ops) LoopFiles(ctx context.Context, dir string) ([]LoopFile, error) {
	p, err := project.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(p.Dir, LoopFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files, named := []LoopFile{}, map[string]string{}
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".md") || strings.EqualFold(entry.Name(), "README.md") {
			continue
		}
		f, err := o.weigh(p, filepath.Join(LoopFolder, entry.Name()))
		if err != nil {
			return nil, err
		}
		slug := loop.Slug(f.Spec.Name)
		if other := named[slug]; other != "" {
			return nil, loop.Invalid("name", "%s and %s are both called %s; rename one", other, f.Path, slug)
		}
		files = append(files, f)
		named[slug] = f.Path
	}
	return files, nil
}

func (o *Ops) weigh(p project.Project, path string) (f LoopFile, err error) {
	spec, err := config.LoadLoop(filepath.Join(p.Dir, path), loop.KindGoal)
	if err != nil {
		return f, err
	}
	spec.Name = cmp.Or(strings.TrimSpace(spec.Name), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if err := spec.Validate(); err != nil {
		return f, inFile(path, err)
	}
	found := o.Loops(func(l *loop.Loop) bool {
		return l.Project == p.Root && (l.Named(spec.Name) || l.Slug == loop.Slug(spec.Name))
	})
	if len(found) == 0 {
		f = LoopFile{Path: path, Effect: EffectCreate, Spec: spec, Diff: hunks("", config.FormatLoop(spec))}
		if spec.Kind == loop.KindScheduled {
			_, err = NextTimes(TimesQuery{Schedule: spec.Schedule, TZ: spec.TZ})
		}
		return f, inFile(path, err)
	}
	old := found[0].Spec
	f = LoopFile{Path: path, Effect: EffectNone, Spec: old, ID: found[0].ID, Revision: found[0].Revision}
	if spec.Kind != old.Kind {
		return f, loop.Invalid("name", "%s is a %s loop, and the %s loop %s has its name; rename one", path, spec.Kind, old.Kind, found[0].Slug)
	}
	if old.Kind != loop.KindScheduled {
		return f, nil
	}
	spec, err = inherit(spec, old)
	if err == nil && !spec.Equal(old) {
		f.Effect = EffectChange
		f.Spec = spec
		f.Diff = hunks(config.FormatLoop(old), config.FormatLoop(spec))
	}
	return f, inFile(path, err)
}

// inherit fills in what a file leaves to each person as it was decided for
// their loop, and spells the schedule as it is stored.
func inherit(spec, old loop.Spec) (loop.Spec, error) {
	spec.TZ = cmp.Or(spec.TZ, old.TZ)
	spec.From = cmp.Or(spec.From, old.From)
	spec.Pool = cmp.Or(spec.Pool, old.Pool)
	if spec.Agent == "" {
		spec.Profile = loop.Profile{Agent: old.Agent, Model: cmp.Or(spec.Model, old.Model), Effort: cmp.Or(spec.Effort, old.Effort)}
	}
	if stored, _, err := spec.Timed(time.Time{}); err == nil && stored.Schedule == old.Schedule {
		return stored, nil
	}
	spec, _, err := spec.Timed(time.Now())
	return spec, err
}

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return loop.Invalid("", "%s: %v", path, err)
}
