package ops

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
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
	Spec spec.Spec `json:"spec"`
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
		slug := text.Slug(f.Spec.Name)
		if other := named[slug]; other != "" {
			return nil, fault.Invalid("name", "%s and %s are both called %s; rename one", other, f.Path, slug)
		}
		files = append(files, f)
		named[slug] = f.Path
	}
	return files, nil
}

func (o *Ops) weigh(p project.Project, path string) (f LoopFile, err error) {
	settings, err := config.LoadLoop(filepath.Join(p.Dir, path), spec.KindGoal)
	if err != nil {
		return f, err
	}
	settings.Name = cmp.Or(strings.TrimSpace(settings.Name), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if err := settings.Validate(); err != nil {
		return f, inFile(path, err)
	}
	found := o.Loops(func(l *loop.Loop) bool {
		return l.Project == p.Root && (l.Named(settings.Name) || l.Slug == text.Slug(settings.Name))
	})
	if len(found) == 0 {
		f = LoopFile{Path: path, Effect: EffectCreate, Spec: settings, Diff: hunks("", config.FormatLoop(settings))}
		if settings.Kind == spec.KindScheduled {
			_, err = NextTimes(TimesQuery{Schedule: settings.Schedule, TZ: settings.TZ})
		}
		return f, inFile(path, err)
	}
	old := found[0].Spec
	f = LoopFile{Path: path, Effect: EffectNone, Spec: old, ID: found[0].ID, Revision: found[0].Revision}
	if settings.Kind != old.Kind {
		return f, fault.Invalid("name", "%s is a %s loop, and the %s loop %s has its name; rename one", path, settings.Kind, old.Kind,
			found[0].Slug)
	}
	if old.Kind != spec.KindScheduled {
		return f, nil
	}
	settings, err = inherit(settings, old)
	if err == nil && !settings.Equal(old) {
		f.Effect = EffectChange
		f.Spec = settings
		f.Diff = hunks(config.FormatLoop(old), config.FormatLoop(settings))
	}
	return f, inFile(path, err)
}

// inherit fills in what a file leaves to each person as it was decided for
// their loop, and spells the schedule as it is stored.
func inherit(settings, old spec.Spec) (spec.Spec, error) {
	settings.TZ = cmp.Or(settings.TZ, old.TZ)
	settings.From = cmp.Or(settings.From, old.From)
	settings.Pool = cmp.Or(settings.Pool, old.Pool)
	switch {
	case len(settings.Fallback) == 0:
		settings.Fallback = old.Fallback
	case slices.Equal(settings.Fallback, []string{spec.NoFallback}):
		settings.Fallback = nil
	}
	if settings.Agent == "" {
		settings.Profile = spec.Profile{Agent: old.Agent, Model: cmp.Or(settings.Model, old.Model), Effort: cmp.Or(settings.Effort, old.Effort)}
	}
	if stored, _, err := settings.Timed(time.Time{}); err == nil && stored.Schedule == old.Schedule {
		return stored, nil
	}
	settings, _, err := settings.Timed(time.Now())
	return settings, err
}

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fault.Invalid("", "%s: %v", path, err)
}
