// Package demo holds a small project, and a scripted agent to work on it, so
// that Rondo can be tried with no account. The project needs only python3,
// and the agent bash.
package demo

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/spec"
)

var (
	//go:embed all:sample
	sample embed.FS
	//go:embed agent.sh
	script []byte
)

// Agent is the name that the demo's config gives to the scripted agent.
const Agent = "scripted"

// Demo is a sample project with a state folder of its own.
type Demo struct {
	Project, Home string
	// Env holds the variable through which the scripted agent is found.
	Env []string
}

// Make lays the demo out in an empty folder.
func Make(ctx context.Context, dir string) (Demo, error) {
	agent := filepath.Join(dir, "agent.sh")
	d := Demo{Project: filepath.Join(dir, "project"), Home: filepath.Join(dir, "state"), Env: []string{"SCRIPTED_AGENT=" + agent}}
	if _, err := exec.LookPath("python3"); err != nil {
		return d, fault.Refused("the sample project is written in Python, and python3 is not installed; install it")
	}
	files, err := fs.Sub(sample, "sample")
	if err != nil {
		return d, err
	}
	config := "agents: {" + Agent + `: 'cmd:bash "$SCRIPTED_AGENT"'}` + "\nnotices: {desktop: false}\n"
	if err := errors.Join(
		os.CopyFS(d.Project, files), os.WriteFile(agent, script, 0o600),
		os.Mkdir(d.Home, 0o700), os.WriteFile(filepath.Join(d.Home, "config.yaml"), []byte(config), 0o600),
	); err != nil {
		return d, err
	}
	// The person's git config could ask for a signature, or lack an identity.
	repo := git.Repo{WorkTree: d.Project, GitDir: filepath.Join(d.Project, ".git"), Vars: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	for _, args := range [][]string{
		{"init", "--initial-branch=main"},
		{"add", "--all"},
		{"-c", "user.name=Rondo demo", "-c", "user.email=demo@example.com", "commit", "--message=Add the sample"},
	} {
		if _, err := repo.Run(ctx, args...); err != nil {
			return d, err
		}
	}
	return d, nil
}

// Spec is the demo's loop.
func Spec() spec.Spec {
	s := spec.Defaults(spec.KindGoal)
	s.Name, s.Agent = "slugify", Agent
	s.NoSetup = true // The sample has nothing to install.
	s.Text = "Make slugify drop punctuation, and leave no hyphen at either end"
	return s
}
