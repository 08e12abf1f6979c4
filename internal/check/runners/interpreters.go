package runners

import (
	"path/filepath"
	"strconv"
	"strings"
)

// The runners of an interpreted language are hooked from inside, so it does not
// matter how they are started. Each has a file in the folder "hooks".

// hook returns the path of the session's copy of a hook.
func (p *plan) hook(path ...string) string {
	return filepath.Join(p.dir, hooksParent, "hooks", filepath.Join(path...))
}

// python hooks pytest and unittest.
type python struct{}

func (python) attach(p *plan) {
	p.variables = append(p.variables, variable{"PYTHONPATH", p.hook("python"), ":"})
	for _, program := range []string{"python", "python3", "pytest"} {
		p.wrappers[program] = nil
	}
}

// node hooks "node --test", Jest, Vitest and Mocha.
type node struct{}

func (node) attach(p *plan) {
	preload := "--require " + strconv.Quote(p.hook("node", "preload.cjs"))
	p.variables = append(p.variables, variable{"NODE_OPTIONS", preload, " "})
	p.wrappers["node"] = nil
}

// ruby hooks RSpec, minitest and test-unit.
type ruby struct{}

func (ruby) attach(p *plan) {
	// RUBYOPT has no way to quote a space.
	if preload := p.hook("ruby", "preload.rb"); !strings.ContainsAny(preload, " \t") {
		p.variables = append(p.variables, variable{"RUBYOPT", "-r" + preload, " "})
	}
}
