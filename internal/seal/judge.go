package seal

import (
	"context"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// agentFiles are what agents obey as they start: instructions, settings, hooks,
// skills and MCP servers.
const agentFiles = `AGENTS.md AGENTS.override.md CLAUDE.md CLAUDE.local.md GEMINI.md
	.agents .claude .codex .gemini .opencode .mcp.json opencode.json opencode.jsonc`

// ForJudge returns a commit with the agents' own files as they were sealed, so
// that a builder cannot instruct its judge. It is the commit that was given if
// those are unchanged, and else a child of it that no ref keeps.
func ForJudge(ctx context.Context, repo git.Repo, commit string, seal loop.Seal) (string, error) {
	changes, err := repo.Changes(ctx, seal.Originals, commit)
	if err != nil {
		return "", err
	}
	originals, err := git.MatchEntries(ctx, strings.Fields(agentFiles), git.OldSides(changes))
	if err != nil {
		return "", err
	}
	undo := edits{}
	undo.add(originals)
	return undo.commitOn(ctx, repo, commit, "Put the agents' original instructions back")
}
