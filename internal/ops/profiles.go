package ops

import (
	"context"
	"maps"
	"slices"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/spec"
)

// UsableAgents lists the agents' names, less the built-in ones that are not installed. A pool's workers may have any.
func (o *Ops) UsableAgents() []string {
	settings := o.machine.Settings()
	env, _ := o.machine.Environment(loop.Loop{}, nil) // A broken env_file leaves the server's own PATH.
	return slices.DeleteFunc(settings.AgentNames(), func(name string) bool {
		a, err := o.Agent(name)
		return err == nil && a.Missing(env) && settings.Temporal.Address == ""
	})
}

// CheckProfiles refuses a change to the settings that gives a role a model or an effort which its agent does not offer.
// Any other mistake is left for the saving to report.
func (o *Ops) CheckProfiles(ctx context.Context, changes map[string]string) error {
	after, invalid := o.machine.Config.Preview(changes)
	if invalid != nil {
		after = o.machine.Settings()
	}
	env, _ := o.machine.Environment(loop.Loop{}, nil)
	for _, p := range changedProfiles(o.machine.Settings(), after) {
		if p.Agent == "" {
			first, _ := registry.First(env)
			p.Agent = first.Name
		}
		report := o.probe(ctx, runner.Place{Permission: spec.Full, Env: env}, p)
		if report.Installed && report.Problem != nil && report.Problem.End == loop.EndUnavailable {
			return fault.Invalid(keyOf(p, changes), "%s", report.Problem.Cause)
		}
	}
	return nil
}

// changedProfiles lists the profiles that are new to some role, and name a model or an effort.
func changedProfiles(before, after config.Config) (changed []spec.Profile) {
	for _, role := range []spec.Role{spec.RoleBuild, spec.RolePrepare, spec.RoleJudge} {
		p := after.Resolve(role, spec.Spec{}, config.Roles{})
		if p.Model+p.Effort != "" && p != before.Resolve(role, spec.Spec{}, config.Roles{}) && !slices.Contains(changed, p) {
			changed = append(changed, p)
		}
	}
	return changed
}

// keyOf finds the change that chose a profile's model, or else its effort or its agent.
func keyOf(p spec.Profile, changes map[string]string) string {
	for _, value := range []string{p.Model, p.Effort, p.Agent} {
		for _, key := range slices.Sorted(maps.Keys(changes)) {
			if value != "" && changes[key] == value {
				return key
			}
		}
	}
	return ""
}
