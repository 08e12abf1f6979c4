package proc

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// request makes the command ready for a supervisor. The caller closes its ruleset.
func (c Command) request() (request, error) {
	if len(c.Args) == 0 {
		return request{}, errors.New("no command to start")
	}
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return request{}, err
	}
	// Otherwise a missing folder reads as a missing program.
	if _, err := os.Stat(dir); err != nil {
		return request{}, err
	}
	program := c.Args[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(dir, program)
	}
	program, err = LookPath(program, c.Env)
	if err != nil {
		return request{}, err
	}
	// Environ keeps the last value of each name.
	env := (&exec.Cmd{Env: append(slices.Clip(c.Env), "PWD="+dir)}).Environ()
	req := request{Path: program, Args: c.Args, Dir: dir, Env: env, Grace: cmp.Or(c.Grace, DefaultGrace), lock: c.Lock}
	if c.Policy == nil {
		return req, nil
	}
	confined, err := c.Policy.Confine()
	if err != nil {
		return request{}, err
	}
	req.ruleset = confined.Ruleset
	req.Confined = confined.Ruleset != nil
	req.Namespace = confined.Namespace
	if len(confined.Prefix) > 0 {
		req.Path = confined.Prefix[0]
		req.Args = slices.Concat(confined.Prefix, []string{program}, c.Args[1:])
	}
	return req, nil
}

// LookPath finds a program on the PATH of env, not that of this process. It
// passes over relative folders, where an agent could plant its own "bash".
// The error for a missing program matches exec.ErrNotFound.
func LookPath(program string, env []string) (string, error) {
	if strings.Contains(program, "/") {
		path, err := exec.LookPath(program)
		if errors.Is(err, os.ErrNotExist) {
			err = &exec.Error{Name: program, Err: exec.ErrNotFound}
		}
		return path, err
	}
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: program, Err: exec.ErrNotFound}
}
