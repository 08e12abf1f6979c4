package runners

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/results"
)

// narrowed returns the arguments that run only some tests, or none if the command would not come to any of them.
// It reports false for a command that has to run as it is.
func (g goCommand) narrowed(c *call, folder string, only []results.ID) (args []string, ok bool) {
	// A flag for the test program ends the list of packages, wherever it stands.
	if g.files() != "" || len(g.packages) > 0 && !slices.Equal(g.packages, c.args[g.packagesAt:g.packagesAt+len(g.packages)]) {
		return nil, false
	}
	listArgs := slices.Concat([]string{"list", "-e", "-find", "-f", "{{.ImportPath}} {{.Dir}}"}, g.loadFlags(), g.packages)
	list := exec.Command(c.path, listArgs...)
	list.Dir = folder
	listed, err := list.Output()
	if err != nil {
		return nil, false
	}
	var packages, names []string
	for line := range strings.Lines(string(listed)) {
		path, dir, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		dir = realPath(dir)
		for _, id := range only {
			if id.File == dir {
				packages = append(packages, path)
				names = append(names, regexp.QuoteMeta(id.Name))
			}
		}
	}
	if len(packages) == 0 {
		return nil, true
	}
	args = slices.Clone(c.args)
	if len(g.packages) > 0 {
		args = slices.Replace(args, g.packagesAt, g.packagesAt+len(g.packages), slices.Compact(packages)...)
	}
	if !g.has("run") && !slices.Contains(names, "") {
		args = slices.Insert(args, g.flagsAt, "-run=^("+strings.Join(names, "|")+")$")
	}
	return args, true
}

// loadFlags returns the command's flags that have a say in which packages there are.
func (g goCommand) loadFlags() (flags []string) {
	for _, name := range []string{"tags", "mod", "modfile", "overlay"} {
		if value, ok := g.flags[name]; ok {
			flags = append(flags, "-"+name+"="+value)
		}
	}
	return flags
}
