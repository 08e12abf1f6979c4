package ops

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// notThisShell ends each warning of something that works in the person's shell and would not in a run.
const notThisShell = "Runs have the server's environment, the PATH saved with the loop and the env_file of config.yaml"

// missingForRuns says what a scheduled loop's settings name that its runs will not find.
func (o *Ops) missingForRuns(l loop.Loop, env, callerEnv []string) (warnings []string) {
	agent, _ := o.machine.Settings().Command(l.Spec.Agent)
	lines := append([]string{agent, l.Spec.If}, l.Spec.Setup...)
	for _, c := range l.Spec.Check {
		lines = append(lines, c.Run)
	}
	seen := map[string]bool{"PATH": true, "PWD": true, "OLDPWD": true, "TMPDIR": true}
	os.Expand(strings.Join(lines, "\n"), func(name string) string {
		name, _, _ = strings.Cut(name, ":")
		if here := proc.Getenv(callerEnv, name); !seen[name] && here != "" && here != proc.Getenv(env, name) {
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
