package registry

import "slices"

// localFiles says where an agent looks for settings and instructions near its work, as paths from a folder.
type localFiles struct {
	// instructions may also be read in the folders above the project.
	instructions []string
	settings     []string
}

var (
	claudeLocal = localFiles{
		instructions: []string{"CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules", "AGENTS.md"},
		settings: []string{
			".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".claude/skills", ".claude/commands", ".claude/agents",
			".claude/output-styles", ".mcp.json",
		},
	}
	codexLocal = localFiles{
		instructions: []string{"AGENTS.md", "AGENTS.override.md"},
		settings:     []string{".codex/config.toml", ".codex/hooks.json", ".codex/hooks", ".codex/rules", ".codex/skills", ".agents/skills"},
	}
	openCodeLocal = localFiles{
		instructions: []string{"AGENTS.md", "CLAUDE.md"},
		settings: []string{
			"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc", ".claude/skills", ".agents/skills",
			".opencode/agents", ".opencode/commands", ".opencode/plugins", ".opencode/skills", ".opencode/tools",
			".opencode/agent", ".opencode/command", ".opencode/plugin", ".opencode/skill", ".opencode/tool",
		},
	}
	geminiLocal = localFiles{
		instructions: []string{"GEMINI.md"},
		settings:     []string{".gemini", ".geminiignore", ".agents/skills"},
	}
)

// LocalFiles returns the paths, from a folder of the project, at which the agent finds its instructions
// and its settings. A line that names no built-in agent may start any, so it gets those of all.
func (a Agent) LocalFiles() (instructions, settings []string) {
	agents := a.named()
	if agents == nil {
		agents = Builtin()
	}
	for _, b := range agents {
		instructions, settings = append(instructions, b.local.instructions...), append(settings, b.local.settings...)
	}
	return slices.Compact(slices.Sorted(slices.Values(instructions))), slices.Compact(slices.Sorted(slices.Values(settings)))
}
