package ops

import (
	"cmp"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/engine/budget"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// chooseAgents writes into a spec which agent has each role, so that a later change of the
// defaults cannot change the loop, and refuses what those agents cannot do.
func (o *Ops) chooseAgents(wanted spec.Spec, p project.Project, made *Created) (spec.Spec, error) {
	settings, err := o.machine.Config.Current()
	if err != nil {
		return wanted, err
	}
	roles, err := settings.Project(p.Root)
	if err != nil {
		return wanted, err
	}
	wanted.Pool, err = o.choosePool(wanted, settings)
	if err != nil {
		return wanted, err
	}
	asked := wanted
	wanted.Profile = settings.Resolve(spec.RoleBuild, asked, roles)
	if wanted.Agent == "" {
		first, err := registry.First(p.Env)
		if err != nil {
			return wanted, err
		}
		wanted.Agent = first.Name
		made.Remarks = append(made.Remarks, "Using "+first.Name+", the first agent installed; --agent chooses another.")
	}
	// A role with no agent of its own follows the builder, also through later edits.
	if judge := settings.Resolve(spec.RoleJudge, asked, roles); judge != wanted.Profile && wanted.Kind != spec.KindScheduled {
		wanted.JudgeAgent = judge.Agent
		wanted.JudgeModel = judge.Model
		wanted.JudgeEffort = judge.Effort
	}
	if prepare := settings.Resolve(spec.RolePrepare, asked, roles); prepare != wanted.Profile && wanted.Kind == spec.KindGoal {
		wanted.PrepareAgent = prepare.Agent
		wanted.PrepareModel = prepare.Model
		wanted.PrepareEffort = prepare.Effort
	}

	names := []string{wanted.Agent}
	if judge := wanted.ProfileFor(spec.RoleJudge).Agent; judge != wanted.Agent && (len(wanted.Judge) > 0 || wanted.Kind == spec.KindPipeline) {
		names = append(names, judge)
	}
	for _, name := range names {
		if err := o.checkCaps(name, wanted, p.Env, made); err != nil {
			return wanted, err
		}
	}
	wanted.Fallback, err = o.namedFallbacks(wanted, p.Env, made)
	if err != nil {
		return wanted, err
	}
	if _, err := settings.Command(cmp.Or(wanted.PrepareAgent, wanted.Agent)); err != nil {
		return wanted, err
	}
	if wanted.Permission.Sandboxed() && !loop.Remote(wanted.Pool) {
		_, err = sandbox.Probe()
	}
	return wanted, err
}

// Agent finds an agent by any name that a person can give it.
func (o *Ops) Agent(name string) (registry.Agent, error) { return o.machine.Agent(name) }

// checkCaps refuses a cap that an agent gives us no means to hold.
func (o *Ops) checkCaps(name string, wanted spec.Spec, env []string, made *Created) error {
	a, err := o.Agent(name)
	switch {
	case err != nil:
		return err
	case wanted.MaxCost != nil && !a.ReportsCost:
		return fault.Invalid("max-cost", "%s reports no cost, so this cap could not be held; use another limit, or another agent",
			text.Clip(name, 40))
	case wanted.MaxTokens != nil && !a.ReportsTokens:
		return fault.Invalid("max-tokens", "%s reports no tokens, so this cap could not be held; use another limit, or another agent",
			text.Clip(name, 40))
	}
	settings := o.machine.Settings()
	caps, _ := wanted.Left(spec.Usage{})
	if err := budget.RequireCap(settings, a, caps); err != nil {
		return err
	}
	if warning := budget.Uncounted(settings, a); warning != "" {
		made.Warnings = append(made.Warnings, warning)
	}
	if billing := a.Billing(env); billing != "" && !loop.Remote(wanted.Pool) {
		made.Warnings = append(made.Warnings, billing)
	}
	return nil
}

// Environment is what a chat runs with, by the same rule as a loop.
func (o *Ops) Environment(path string, callerEnv []string) ([]string, error) {
	return o.machine.Environment(loop.Loop{Path: path}, callerEnv)
}
