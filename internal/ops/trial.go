package ops

import (
	"context"
	"runtime"
	"strings"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/spec"
)

// examineSandbox tries the real sandbox, with each agent that works outside it.
func (o *Ops) examineSandbox(ctx context.Context, callerEnv []string, reports []registry.Report) (findings []Finding) {
	var names []string
	for _, r := range reports {
		if r.Problem == nil {
			names = append(names, r.Name)
		}
	}
	// The reports were made with this environment, so it can be had.
	env, _ := o.machine.Environment(loop.Loop{}, callerEnv)
	for _, t := range runner.NewHost(o.machine.Home, "").TrySandbox(ctx, env, nil, o.withLogins(names...)) {
		f := Finding{Subject: "sandbox", Tone: loop.Good, Text: t.Text, Fix: t.Fix}
		if t.Fix != "" {
			f.Tone = loop.Bad
		}
		findings = append(findings, f)
	}
	return findings
}

// trySandboxFirst tries the sandbox before a Mac's first loop, since Rondo's own tests have never run on one.
func (o *Ops) trySandboxFirst(ctx context.Context, s spec.Spec, env []string, made *Created) error {
	if runtime.GOOS != "darwin" || !s.Permission.Sandboxed() || loop.Remote(s.Pool) {
		return nil
	}
	warnings, err := runner.NewHost(o.machine.Home, "").TrySandboxOnce(ctx, env, s.With, o.withLogins(s.Agent))
	made.Warnings = append(made.Warnings, warnings...)
	return err
}

// withLogins leaves out the "cmd:" agents, which are never started to see whether they work.
func (o *Ops) withLogins(names ...string) map[string]registry.Agent {
	agents := map[string]registry.Agent{}
	for _, name := range names {
		if a, err := o.Agent(name); err == nil && !strings.HasPrefix(a.Name, "cmd:") {
			agents[name] = a
		}
	}
	return agents
}

// examineHome warns of a space in the path of the workspaces, as an early home on a Mac has.
func (o *Ops) examineHome() []Finding {
	if !strings.Contains(o.machine.Home.Dir, " ") {
		return nil
	}
	return []Finding{{
		Subject: "state", Tone: loop.Info, Text: o.machine.Home.Dir + " has a space in its path, which breaks some makefiles and node-gyp",
		Fix: "if checks fail only under Rondo, run `rondo server stop`, move that folder to a path with no space, and set RONDO_HOME to it",
	}}
}
