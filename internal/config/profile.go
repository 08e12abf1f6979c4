package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

// Roles says which agent does what. It is all that a project's file may hold.
type Roles struct {
	// Profile serves every role that has none of its own. Default: no agent, which
	// leaves the choice to the caller, and that agent's own model and effort.
	spec.Profile `yaml:",inline"`
	Profiles     Profiles `yaml:"profiles"`
}

// Profiles holds the profile of each role. A model that its agent does not
// have fails every step of that role.
type Profiles struct {
	Prepare spec.Profile `yaml:"prepare"`
	Build   spec.Profile `yaml:"build"`
	Judge   spec.Profile `yaml:"judge"`
}

func (r *Roles) byPrefix() map[string]*spec.Profile {
	return map[string]*spec.Profile{
		"":                  &r.Profile,
		"profiles.prepare.": &r.Profiles.Prepare,
		"profiles.build.":   &r.Profiles.Build,
		"profiles.judge.":   &r.Profiles.Judge,
	}
}

// Project reads .rondo/config.yaml under a project's root, if there is one.
// That file arrives by git pull, so it can only choose among the agents that
// the user already has.
func (c Config) Project(root string) (Roles, error) {
	path := filepath.Join(root, ".rondo", "config.yaml")
	text, err := readOptional(path)
	if err != nil {
		return Roles{}, err
	}
	var roles Roles
	doc := newDocument(path)
	if err := doc.read(text, &roles); err != nil {
		return Roles{}, err
	}
	for prefix, p := range roles.byPrefix() {
		if strings.Contains(p.Agent, ":") {
			return Roles{}, doc.invalid(prefix+"agent",
				"a project's file cannot name a command; give it a name under agents in your own config.yaml, and use that name here")
		}
	}
	return roles, c.validateRoles(doc, &roles)
}

func (c Config) validateRoles(doc *document, roles *Roles) error {
	profiles := roles.byPrefix()
	for _, prefix := range slices.Sorted(maps.Keys(profiles)) {
		p := profiles[prefix]
		p.Agent, p.Effort = tidyAgent(p.Agent), strings.ToLower(p.Effort)
		if _, err := c.Command(p.Agent); p.Agent != "" && err != nil {
			return doc.invalid(prefix+"agent", "there is no agent %q", p.Agent).Among(c.AgentNames()...)
		}
		if err := cmp.Or(
			doc.require(isWord(p.Model), prefix+"model", "must be one word, the model's id"),
			doc.require(isWord(p.Effort), prefix+"effort", "must be one word, like high"),
		); err != nil {
			return err
		}
	}
	return nil
}

// Resolve returns the profile of a role in a loop: the loop's own choice, else
// the project's profile for that role, else the user's, else the default. Every
// role but judge and prepare is the builder. The agent is empty if nobody named
// one, and is still a name: Command turns it into what a step runs.
func (c Config) Resolve(role spec.Role, settings spec.Spec, project Roles) spec.Profile {
	user := c.Roles
	projectAgent := cmp.Or(project.Agent, user.Agent)
	defaults := []choice{{project.Profile, projectAgent}, {user.Profile, user.Agent}}
	builder := choose(settings.Profile, append([]choice{
		{project.Profiles.Build, projectAgent}, {user.Profiles.Build, user.Agent},
	}, defaults...))

	switch role {
	case spec.RolePrepare:
		return choose(spec.Profile{Agent: settings.PrepareAgent, Model: settings.PrepareModel, Effort: settings.PrepareEffort},
			append([]choice{
				{project.Profiles.Prepare, projectAgent}, {user.Profiles.Prepare, user.Agent}, {settings.Profile, builder.Agent},
			}, defaults...))
	case spec.RoleJudge:
		return choose(spec.Profile{Agent: settings.JudgeAgent, Model: settings.JudgeModel, Effort: settings.JudgeEffort}, append([]choice{
			{project.Profiles.Judge, cmp.Or(project.Profiles.Build.Agent, project.Agent, user.Profiles.Build.Agent, user.Agent)},
			{user.Profiles.Judge, cmp.Or(user.Profiles.Build.Agent, user.Agent)},
			{builder, builder.Agent},
		}, defaults...))
	default:
		return builder
	}
}

// choice is a profile, with the agent that its writer meant if it names none.
type choice struct {
	spec.Profile
	meant string
}

// choose fills the gaps in p from the choices, best first. A model or effort is
// taken only from a choice that was written for the chosen agent.
func choose(p spec.Profile, choices []choice) spec.Profile {
	p.Agent = tidyAgent(p.Agent)
	for _, c := range choices {
		p.Agent = cmp.Or(p.Agent, tidyAgent(c.Agent))
	}
	for _, c := range choices {
		if tidyAgent(cmp.Or(c.Agent, c.meant)) == p.Agent {
			p.Model, p.Effort = cmp.Or(p.Model, c.Model), cmp.Or(p.Effort, c.Effort)
		}
	}
	return p
}

// Command returns what an agent's name stands for: a built-in name,
// "acp:COMMAND" or "cmd:COMMAND".
func (c Config) Command(agent string) (string, error) {
	agent = tidyAgent(agent)
	if command, ok := c.Agents[agent]; ok {
		return command, nil
	}
	if isCommand(agent) || slices.Contains(registry.Names(), agent) {
		return agent, nil
	}
	return "", fault.Invalid("agent", "there is no agent %q", agent).Among(append(c.AgentNames(), "acp:COMMAND", "cmd:COMMAND")...)
}

// AgentNames lists the built-in agents, then the user's.
func (c Config) AgentNames() []string {
	return slices.Concat(registry.Names(), slices.Sorted(maps.Keys(c.Agents)))
}

// TidyAgents spells each name of a list in its usual way, and drops those that repeat.
func TidyAgents(names []string) (tidy []string) {
	for _, name := range names {
		if name := tidyAgent(name); !slices.Contains(tidy, name) {
			tidy = append(tidy, name)
		}
	}
	return tidy
}

// tidyAgent lowers the case of a name or prefix, and never that of a command.
func tidyAgent(agent string) string {
	if prefix, command, ok := strings.Cut(agent, ":"); ok {
		return strings.ToLower(prefix) + ":" + command
	}
	return strings.ToLower(agent)
}

func isCommand(agent string) bool {
	prefix, command, _ := strings.Cut(agent, ":")
	return (prefix == "acp" || prefix == "cmd") && strings.TrimSpace(command) != ""
}

// isWord reports whether text can go on an agent's command line as a value.
func isWord(text string) bool {
	return !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:/@[]+", r)
	})
}
