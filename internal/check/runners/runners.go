// Package runners learns from the test runners that a command starts what
// became of each test, with no change to the command. It does not decide
// whether a check has passed.
//
// A runner is reached in one of four ways: by a hook that its interpreter loads,
// by a wrapper on the PATH, by its output, or by its report files. Each of them
// yields the same events.
package runners

// A runner is a test runner, or an interpreter in which several are hooked.
type runner interface {
	// attach adds to the plan the ways in which the runner is reached.
	attach(*plan)
}

var all = []runner{goTest{}, cargo{}, ctest{}, python{}, node{}, ruby{}, maven, gradle}

// A plan says how all the runners are reached. A session and the wrappers that
// it installs each make the same one.
type plan struct {
	// dir is the session's folder, which holds a copy of the hooks.
	dir       string
	variables []variable
	// wrappers has a function, or nil, for each program that gets a wrapper. With
	// nil, the wrapper only restores variables that the command has overwritten.
	wrappers map[string]wrapFunc
	// parsers read the command's output, for runners started by their full path.
	parsers map[string]func(origin, emitFunc) parser
}

// A variable is an entry that must be in a list in the environment.
type variable struct{ name, entry, separator string }

// An origin is a command's text, and the absolute paths of its tree and of the folder where it starts.
type origin struct{ command, tree, folder string }

// A parser turns the output of a runner into events.
type parser interface {
	// line takes one line, without colour codes.
	line(string)
	// end is called when the output has ended.
	end()
}

func newPlan(dir string) *plan {
	p := &plan{dir: dir, wrappers: map[string]wrapFunc{}, parsers: map[string]func(origin, emitFunc) parser{}}
	for _, r := range all {
		r.attach(p)
	}
	return p
}
