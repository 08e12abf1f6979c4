package seal

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// uncommitted refuses a command that names something which is in the person's
// checkout but will not be in a round's. Where the loop's own commands might
// make the file, it only warns.
func (r *reach) uncommitted(ctx context.Context, p project.Project, commit string, spec loop.Spec, tests map[string]bool) (warnings []string, err error) {
	for _, m := range r.absolute {
		if within(m.path, p.Dir) && !isInstalled(m.path) {
			warnings = append(warnings, fmt.Sprintf("%q names %s in your own checkout, where the agent's work will not be; give a path from the project's top folder", m.from.run, m.path))
		}
	}
	for _, name := range spec.Copy {
		if _, err := os.Stat(filepath.Join(p.Root, name)); err != nil {
			return nil, loop.Invalid("copy", "there is no %s in %s; give a path from the project's top folder", name, p.Root)
		}
	}
	for _, m := range r.mentions {
		venv, program, ok := strings.Cut(m.path, "/bin/")
		if ok && oneOf(venv, ".venv venv") && len(spec.Setup) == 0 && !r.has("uv.lock") && !r.has(m.path) {
			warnings = append(warnings, fmt.Sprintf("%q names %s, which a round's checkout will not have; activate that environment and name just %s", m.from.run, m.path, program))
		}
	}
	named := slices.DeleteFunc(slices.Clone(r.mentions), func(m mention) bool {
		_, err := os.Lstat(filepath.Join(p.Dir, m.path))
		copied := slices.ContainsFunc(spec.Copy, func(c string) bool { return within(m.path, path.Clean(c)) || within(path.Clean(c), m.path) })
		return err != nil || m.via != direct || copied || r.written[m.path] || r.dirs[m.path] || isInstalled(m.path) || r.inSubmodule(m.path)
	})
	if len(named) == 0 {
		return warnings, nil
	}
	var paths []string
	// A glob can name more files than a command line holds.
	if len(named) <= 100 {
		for _, m := range named {
			paths = append(paths, m.path)
		}
	}
	dirty, err := p.Uncommitted(ctx, paths...)
	if err != nil {
		return nil, err
	}
	head, err := p.Lookup(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	for _, m := range named {
		changed := slices.ContainsFunc(dirty, func(file string) bool { return within(file, m.path) })
		switch {
		case changed && !r.has(m.path):
			return nil, loop.Invalid(m.from.field, "%q names %s, which is not committed; commit it, or add --dirty", m.from.run, m.path)
		case changed && head == commit && (m.lock || tests[m.path]):
			return nil, loop.Invalid(m.from.field, "%q names %s, which has uncommitted changes; commit them, or add --dirty", m.from.run, m.path)
		case r.has(m.path):
			continue
		}
		_, err := p.Repo().Run(ctx, "check-ignore", "--quiet", "./"+m.path)
		switch {
		case git.ExitCode(err) > 0:
		case err != nil:
			return nil, err
		case m.first:
			return nil, loop.Invalid(m.from.field, "%q names %s, which git ignores; add --copy %[2]s, or make it in a --setup step", m.from.run, m.path)
		default:
			warnings = append(warnings, fmt.Sprintf("%q names %s, which git ignores; unless an earlier command makes it, add --copy %[2]s", m.from.run, m.path))
		}
	}
	return slices.Compact(warnings), nil
}

func (r *reach) inSubmodule(file string) bool {
	for ; file != "."; file = path.Dir(file) {
		if r.files[file].Mode == git.ModeSubmodule {
			return true
		}
	}
	return false
}

func within(file, dir string) bool { return file == dir || strings.HasPrefix(file, dir+"/") }
