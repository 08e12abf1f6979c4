package runners

import (
	"path/filepath"
	"strconv"
)

// The runners of an interpreted language are hooked from inside, so it does not
// matter how they are started. Each has a file in the folder "hooks".

// python hooks pytest and unittest.
type python struct{}

func (python) attach(p *plan) {
	p.variables = append(p.variables, variable{"PYTHONPATH", filepath.Join(p.dir, "hooks", "python"), ":"})
	for _, program := range []string{"python", "python3", "pytest"} {
		p.wrappers[program] = nil
	}
}

// node hooks "node --test", Jest, Vitest and Mocha.
type node struct{}

func (node) attach(p *plan) {
	preload := "--require " + strconv.Quote(filepath.Join(p.dir, "hooks", "node", "preload.cjs"))
	p.variables = append(p.variables, variable{"NODE_OPTIONS", preload, " "})
	p.wrappers["node"] = nil
}
