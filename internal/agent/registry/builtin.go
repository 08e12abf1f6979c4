package registry

import "strings"

// Builtin returns the agents that have a name of their own, in order of preference.
func Builtin() []Agent { return nil }

// stateOfLine gives a shell line the state folders of the built-in agents that
// it names, so that "cmd:codex exec" and "acp:claude-agent-acp" can start.
func stateOfLine(line string) func(env []string) []string {
	return func(env []string) []string {
		var folders []string
		for _, a := range Builtin() {
			if strings.Contains(line, a.Name) {
				folders = append(folders, a.state(env)...)
			}
		}
		return folders
	}
}
