package ops

import (
	"cmp"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/engine/budget"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/sandbox"
)

// chooseAgents writes into a spec which agent has each role, so that a later change of the
// defaults cannot change the loop, and refuses what those agents cannot do.
func (o *Ops) chooseAgents(spec loop.Spec, p project.Project, made *Created) (loop.Spec, error) {
	settings, err := o.machine.Config.Current()
	if err != nil {
		return spec, err
	}
	roles, err := settings.Project(p.Root)
	if err != nil {
		return spec, err
	}
	spec.Pool, err = o.choosePool(spec, settings)
	if err != nil {
		return spec, err
	}
	asked := spec
	spec.Profile = settings.Resolve(loop.RoleBuild, asked, roles)
	if spec.Agent == "" {
		first, err := registry.First(p.Env)
		if err != nil {
			return spec, err
		}
		spec.Agent = first.Name
		made.Remarks = append(made.Remarks, "Using "+first.Name+", the first agent installed; --agent chooses another.")
	}
	// A role with no agent of its own follows the builder, also through later edits.
	if judge := settings.Resolve(loop.RoleJudge, asked, roles); judge != spec.Profile && spec.Kind != loop.KindScheduled {
		spec.JudgeAgent = judge.Agent
		spec.JudgeModel = judge.Model
		spec.JudgeEffort = judge.Effort
	}
	if prepare := settings.Resolve(loop.RolePrepare, asked, roles); prepare != spec.Profile && spec.Kind == loop.KindGoal {
		spec.PrepareAgent = prepare.Agent
		spec.PrepareModel = prepare.Model
		spec.PrepareEffort = prepare.Effort
	}

	names := []string{spec.Agent}
	if judge := spec.ProfileFor(loop.RoleJudge).Agent; judge != spec.Agent && (len(spec.Judge) > 0 || spec.Kind == loop.KindPipeline) {
		names = append(names, judge)
	}
	for _, name := range names {
		if err := o.checkCaps(name, spec, p.Env, made); err != nil {
			return spec, err
		}
	}
	if _, err := settings.Command(cmp.Or(spec.PrepareAgent, spec.Agent)); err != nil {
		return spec, err
	}
	if spec.Permission.Sandboxed() && !loop.Remote(spec.Pool) {
		_, err = sandbox.Probe()
	}
	return spec, err
}

// Agent finds an agent by any name that a person can give it.
func (o *Ops) Agent(name string) (registry.Agent, error) { return o.machine.Agent(name) }

// checkCaps refuses a cap that an agent gives us no means to hold.
func (o *Ops) checkCaps(name string, spec loop.Spec, env []string, made *Created) error {
	a, err := o.Agent(name)
	switch {
	case err != nil:
		return err
	case spec.MaxCost != nil && !a.ReportsCost:
		return loop.Invalid("max-cost", "%s reports no cost, so this cap could not be held; use another limit, or another agent",
			loop.Clip(name, 40))
	case spec.MaxTokens != nil && !a.ReportsTokens:
		return loop.Invalid("max-tokens", "%s reports no tokens, so this cap could not be held; use another limit, or another agent",
			loop.Clip(name, 40))
	}
	settings := o.machine.Settings()
	caps, _ := spec.Left(loop.Usage{})
	if err := budget.RequireCap(settings, a, caps); err != nil {
		return err
	}
	if warning := budget.Uncounted(settings, a); warning != "" {
		made.Warnings = append(made.Warnings, warning)
	}
	if billing := a.Billing(env); billing != "" && !loop.Remote(spec.Pool) {
		made.Warnings = append(made.Warnings, billing)
	}
	return nil
}

// Environment is what a chat runs with, by the same rule as a loop.
func (o *Ops) Environment(path string, callerEnv []string) ([]string, error) {
	return o.machine.Environment(loop.Loop{Path: path}, callerEnv)
}
