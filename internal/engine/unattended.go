package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// notThisShell ends each warning of something that works in the person's shell and would not in a run.
const notThisShell = "Runs have the server's environment, the PATH saved with the loop and the env_file of config.yaml"

// widenPath adds to a loop's PATH the folders of a caller's that it lacks. They
// go last, so that no edit can change which program a run already finds.
func widenPath(saved string, lent []string) string {
	dirs := filepath.SplitList(saved)
	for _, dir := range filepath.SplitList(proc.Getenv(lent, "PATH")) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// lacks says what a scheduled loop's settings name that its runs will not find.
func (e *Engine) lacks(l loop.Loop, env, lent []string) (warnings []string) {
	agent, _ := e.settings().Command(l.Spec.Agent)
	lines := append([]string{agent, l.Spec.If}, l.Spec.Setup...)
	for _, c := range l.Spec.Check {
		lines = append(lines, c.Run)
	}
	seen := map[string]bool{"PATH": true, "PWD": true, "OLDPWD": true, "TMPDIR": true}
	os.Expand(strings.Join(lines, "\n"), func(name string) string {
		name, _, _ = strings.Cut(name, ":")
		if here := proc.Getenv(lent, name); !seen[name] && here != "" && here != proc.Getenv(env, name) {
			warnings = append(warnings, fmt.Sprintf("Its runs will not have this shell's $%s. %s; put it in that file.", name, notThisShell))
		}
		seen[name] = true
		return ""
	})
	for _, file := range l.Spec.Copy {
		if !home.Exists(filepath.Join(l.Project, file)) {
			warnings = append(warnings, fmt.Sprintf("Its runs would fail: the project has no %s to copy.", file))
		}
	}
	for _, dir := range l.Spec.Writable {
		if !home.Exists(dir) {
			warnings = append(warnings, fmt.Sprintf("Its runs cannot write in %s until you make that folder.", dir))
		}
	}
	return warnings
}
