package seal

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal/command"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// maxNamedPaths is how many paths are given to git, since a glob can name more than a command line holds.
const maxNamedPaths = 100

// checkCommitted refuses a command that names something which is in the person's
// checkout but will not be in a round's. Where the loop's own commands might
// make the file, it only warns.
func (s *survey) checkCommitted(ctx context.Context, p project.Project, settings spec.Spec, tests map[string]bool) ([]string, error) {
	for _, name := range settings.Copy {
		if _, err := os.Stat(filepath.Join(p.Root, name)); err != nil {
			return nil, fault.Invalid("copy", "there is no %s in %s; give a path from the project's top folder", name, p.Root)
		}
	}
	included, err := project.Included(ctx, p.Root)
	if err != nil {
		return nil, err
	}
	copied := slices.Concat(settings.Copy, included)
	warnings := s.warnOfOwnCheckout(p, settings)
	named := slices.DeleteFunc(slices.Clone(s.usage.Mentions), func(m command.Mention) bool {
		_, err := os.Lstat(filepath.Join(p.Dir, m.Path))
		return err != nil || m.Place != command.InLine || s.isProvided(m.Path, copied)
	})
	if len(named) == 0 {
		return warnings, nil
	}
	var paths []string
	if len(named) <= maxNamedPaths {
		for _, m := range named {
			paths = append(paths, m.Path)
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
		field, run := m.From.Field, m.From.Run
		changed := slices.ContainsFunc(dirty, func(file string) bool { return text.Within(file, m.Path) })
		switch {
		case changed && !s.tree.HasFile(m.Path):
			return nil, fault.Invalid(field, "%q names %s, which is not committed; commit it, or use %s",
				run, m.Path, fault.Setting("dirty"))
		case changed && head == s.commit && (m.Decides || tests[m.Path]):
			return nil, fault.Invalid(field, "%q names %s, which has uncommitted changes; commit them, or use %s",
				run, m.Path, fault.Setting("dirty"))
		case s.tree.HasFile(m.Path):
			continue
		}
		_, err := p.Repo().Run(ctx, "check-ignore", "--quiet", "./"+m.Path)
		switch {
		case git.ExitCode(err) > 0:
		case err != nil:
			return nil, err
		case m.First:
			return nil, fault.Invalid(field, "%q names %s, which git ignores; use %s, or make it in a setup step",
				run, m.Path, fault.Setting("copy", m.Path))
		default:
			const format = "%q names %s, which git ignores; unless an earlier command makes it, have it copied in"
			warnings = append(warnings, fmt.Sprintf(format, run, m.Path))
		}
	}
	return slices.Compact(warnings), nil
}

// warnOfOwnCheckout names absolute paths into the person's checkout, and programs of its virtual environment.
func (s *survey) warnOfOwnCheckout(p project.Project, settings spec.Spec) (warnings []string) {
	for _, m := range s.usage.Absolute {
		if text.Within(m.Path, p.Dir) && !command.IsInstalled(m.Path) {
			const format = "%q names %s in your own checkout, where the agent's work will not be; give a path from %s"
			warnings = append(warnings, fmt.Sprintf(format, m.From.Run, m.Path, folderName(settings.Folder)))
		}
	}
	for _, m := range s.usage.Mentions {
		venv, program, ok := strings.Cut(m.Path, "/bin/")
		maySetUp := len(settings.Setup) > 0 || s.tree.HasFile(path.Join(path.Dir(venv), "uv.lock"))
		if ok && oneOf(path.Base(venv), ".venv venv") && !maySetUp && !s.tree.HasFile(m.Path) {
			const format = "%q names %s, which a round's checkout will not have; activate that environment and name just %s"
			warnings = append(warnings, fmt.Sprintf(format, m.From.Run, m.Path, program))
		}
	}
	return warnings
}

// isProvided reports whether a round has a path whatever the state of the person's copy.
func (s *survey) isProvided(name string, copied []string) bool {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if s.usage.Written[dir] && (dir == name || !s.tree.HasFolder(dir)) {
			return true
		}
	}
	isCopied := slices.ContainsFunc(copied, func(c string) bool {
		return text.Within(name, path.Clean(c)) || text.Within(path.Clean(c), name)
	})
	return isCopied || s.tree.HasFolder(name) || command.IsInstalled(name) || s.tree.InSubmodule(name)
}
