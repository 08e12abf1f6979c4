package ops

import (
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// namedFallbacks returns the fallbacks that a loop names. It refuses one that is unknown, or that could not hold the loop's caps.
func (o *Ops) namedFallbacks(wanted spec.Spec, env []string, made *Created) ([]string, error) {
	names := config.TidyAgents(wanted.Fallback)
	if slices.Contains(names, spec.NoFallback) {
		if len(names) > 1 {
			return nil, fault.Invalid("fallback", "%s cannot be given together with an agent; leave one of them out", spec.NoFallback)
		}
		return nil, nil
	}
	for _, name := range names {
		if err := o.checkFallback(name, wanted, env, made); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// usualFallbacks returns those of config.yaml that suit a new loop. The person did not name them for this loop, so one that
// could not hold its caps is left out, and not refused.
func (o *Ops) usualFallbacks(wanted spec.Spec, env []string, made *Created) (names []string) {
	for _, name := range config.TidyAgents(o.machine.Settings().Fallback) {
		if name == wanted.Agent {
			continue
		}
		if err := o.checkFallback(name, wanted, env, made); err != nil {
			made.Warnings = append(made.Warnings, fmt.Sprintf("The fallback %s of config.yaml is left out (%v).", text.Clip(name, 40), err))
			continue
		}
		names = append(names, name)
	}
	return names
}

func (o *Ops) checkFallback(name string, wanted spec.Spec, env []string, made *Created) error {
	a, err := o.Agent(name)
	if err != nil {
		known := append(o.machine.Settings().AgentNames(), "acp:COMMAND", "cmd:COMMAND")
		return fault.Invalid("fallback", "there is no agent %q", text.Clip(name, 40)).Among(known...)
	}
	if err := o.checkCaps(name, wanted, env, made); err != nil {
		return err
	}
	if a.Missing(env) && !loop.Remote(wanted.Pool) {
		made.Warnings = append(made.Warnings, fmt.Sprintf("The fallback %s is not on the PATH. Install it with `%s`.", name, a.Install))
	}
	return nil
}
