package ops

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/spec"
)

// Agents describes every agent that has a name, as it would run with an
// environment, or with the server's if that is nil.
func (o *Ops) Agents(ctx context.Context, callerEnv []string) ([]registry.Report, error) {
	env, err := o.machine.Environment(loop.Loop{}, callerEnv)
	if err != nil {
		return nil, err
	}
	return o.probeAll(ctx, runner.Place{Permission: spec.Full, Env: env}), nil
}

// AgentsFor is Agents for a chat's agent, for which nothing is started outside a
// sandbox unless it has the permission full.
func (o *Ops) AgentsFor(ctx context.Context, c rules.Chat) ([]registry.Report, error) {
	env, err := o.Environment(c.Path, nil)
	if err != nil {
		return nil, err
	}
	place := runner.Place{Project: c.Project, Permission: spec.Edits, Env: env}
	if c.Permission == spec.Full {
		place.Permission = spec.Full
	}
	return o.probeAll(ctx, place), nil
}

func (o *Ops) probeAll(ctx context.Context, place runner.Place) []registry.Report {
	names := o.machine.Settings().AgentNames()
	reports := make([]registry.Report, len(names))
	var probes sync.WaitGroup
	for i, name := range names {
		probes.Go(func() { reports[i] = o.probe(ctx, place, spec.Profile{Agent: name}) })
	}
	probes.Wait()
	return reports
}

// probeLoop tries a loop's agent as its turns would start it.
func (o *Ops) probeLoop(ctx context.Context, l loop.Loop, env []string) *registry.Problem {
	place := runner.Place{Project: l.Project, Permission: l.Spec.Permission, Env: env, Writable: l.Spec.Writable, With: l.Spec.With}
	return o.probe(ctx, place, l.Spec.Profile).Problem
}

// probe learns whether a profile could take a turn, without asking a model anything.
func (o *Ops) probe(ctx context.Context, place runner.Place, p spec.Profile) registry.Report {
	a, err := o.Agent(p.Agent)
	if err != nil {
		return registry.Report{Name: p.Agent, Problem: &registry.Problem{End: loop.EndUnavailable, Cause: err.Error()}}
	}
	report := runner.NewHost(o.machine.Home, "").Probe(ctx, a, place, p)
	report.Name = p.Agent
	return report
}

// Finding is one thing that the doctor looked at.
type Finding struct {
	Subject string    `json:"subject"`
	Tone    loop.Tone `json:"tone"`
	Text    string    `json:"text"`
	Fix     string    `json:"fix,omitempty"`
}

func finding(subject, good string, err error) Finding {
	if err != nil {
		return Finding{Subject: subject, Tone: loop.Bad, Text: err.Error()}
	}
	return Finding{Subject: subject, Tone: loop.Good, Text: good}
}

// Doctor examines this machine from inside the server, where loops run.
func (o *Ops) Doctor(ctx context.Context, callerEnv []string) []Finding {
	git, gitErr := project.GitVersion(ctx)
	confinement, sandboxErr := sandbox.Probe()
	_, configErr := o.machine.Config.Current()
	findings := []Finding{
		finding("git", git, gitErr),
		finding("sandbox", confinement, sandboxErr),
		finding("config", o.machine.Home.Config, configErr),
	}
	if err := proc.TryMounts(); err != nil && sandboxErr == nil && runtime.GOOS == "linux" {
		findings = append(findings, noMounts(err))
	}
	if open := sandbox.SocketsLeftOpen(proc.TryMounts() == nil); open != "" && sandboxErr == nil {
		findings = append(findings, Finding{Subject: "sockets", Tone: loop.Warn, Text: open, Fix: "Linux 7.1 or later closes them all"})
	}

	reports, err := o.Agents(ctx, callerEnv)
	if err != nil {
		return append(findings, finding("env_file", "", err))
	}
	none := !slices.ContainsFunc(reports, func(r registry.Report) bool { return r.Installed })
	for _, r := range reports {
		f := finding(r.Name, strings.TrimSpace(r.Version+" "+r.Billing), nil)
		switch {
		case r.Problem != nil:
			f = Finding{Subject: r.Name, Tone: loop.Bad, Text: r.Problem.Cause, Fix: r.Problem.Fix}
			// One agent is enough, so a missing one is no fault while another is there.
			if !r.Installed && !none {
				f.Tone = loop.Info
			}
		case f.Text == "":
			f.Text = "ready"
		}
		findings = append(findings, f)
	}
	if sandboxErr == nil {
		findings = append(findings, o.examineSandbox(ctx, callerEnv, reports)...)
	}
	return slices.Concat(findings, o.examineHome(), o.examineUnattended(ctx))
}

// noMounts explains why commands get no private folders. The error has come from another process, as text.
func noMounts(err error) Finding {
	const effect = ", so sandboxed commands cannot write ~/.cache, and when files are hidden the agent cannot read /tmp"
	f := Finding{Subject: "mounts", Tone: loop.Warn}
	// Linux reports a limit on namespaces as a full disk.
	if strings.HasSuffix(err.Error(), syscall.ENOSPC.Error()) {
		f.Text = "user or mount namespaces are switched off on this system" + effect
		f.Fix = "run `sudo sysctl user.max_user_namespaces=15000 user.max_mnt_namespaces=15000`, and then `rondo server stop`"
		return f
	}
	f.Text = fmt.Sprintf("this system does not let Rondo make a user namespace (%v)%s", err, effect)
	f.Fix = "allow user namespaces in the container's settings or in an AppArmor profile for rondo, and then run `rondo server stop`"
	return f
}

// examineUnattended tries the agent of each loop that will run with no terminal
// behind it, in the environment that it will have.
func (o *Ops) examineUnattended(ctx context.Context) (findings []Finding) {
	type setting struct {
		spec.Profile
		path string
	}
	tried := map[setting]bool{}
	for _, l := range o.Loops(func(l *loop.Loop) bool { return l.State == loop.Active && !loop.Remote(l.Spec.Pool) }) {
		if s := (setting{l.Spec.Profile, l.Path}); !tried[s] {
			tried[s] = true
			env, _ := o.machine.Environment(*l, nil)
			if p := o.probeLoop(ctx, *l, env); p != nil {
				findings = append(findings, Finding{Subject: l.Slug, Tone: loop.Bad, Text: fmt.Sprintf("its runs would fail: %s", p.Cause), Fix: p.Fix})
			}
		}
	}
	return findings
}
