package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/mcp"
)

func (a *app) mcp() *cobra.Command {
	cmd := a.command("mcp", "Serve Rondo's tools over MCP on stdin and stdout", "rondo mcp install\nrondo mcp -C ~/src/app",
		func([]string) error {
			// An editor keeps this running for days, and the server exits when it is idle.
			connect := func() (*api.Client, error) { return (&app{ctx: a.ctx, err: a.err}).connect() }
			return mcp.Serve(a.ctx, connect, a.toolCall(""))
		})
	cmd.AddCommand(a.command("install [AGENT]", "Register `rondo mcp` with Claude Code and Codex, or one of them",
		"rondo mcp install\nrondo mcp install codex", a.installMCP))
	return cmd
}

// toolCall says where the person's own agent works. The server ignores that for any other.
func (a *app) toolCall(tool string) api.ToolCall {
	return api.ToolCall{Tool: tool, Dir: a.folder(), Path: os.Getenv("PATH")}
}

// mcpEntry is a server as most editors' settings spell one.
type mcpEntry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

func (a *app) installMCP(names []string) error {
	known := []string{"claude", "codex"}
	if len(names) > 0 && !slices.Contains(known, names[0]) {
		return fault.Invalid("agent", "Rondo cannot register itself with %q; with no AGENT it prints what any other needs",
			names[0]).Among(known...)
	}
	if len(names) == 0 {
		names = slices.DeleteFunc(known, func(name string) bool {
			_, err := exec.LookPath(name)
			return err != nil
		})
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	entry := mcpEntry{Command: self, Args: []string{"mcp"}}
	if h, err := home.Find(); err == nil && os.Getenv("RONDO_HOME") != "" {
		entry.Env = map[string]string{"RONDO_HOME": h.Dir}
	}
	for _, name := range names {
		if err := a.register(name, entry); err != nil {
			return err
		}
		a.tell("Registered with %s, for every project.", name)
	}
	if !a.json {
		a.tell("Any other agent or editor needs this, with the project as its working folder:")
	}
	return a.printJSON(map[string]map[string]mcpEntry{"mcpServers": {agent.ServerName: entry}})
}

// register has the agent change its own settings, whose format is its own affair.
func (a *app) register(program string, entry mcpEntry) error {
	args := []string{"mcp", "add", agent.ServerName}
	if program == "claude" {
		// It refuses to replace an entry, and fails to remove one that is not there.
		_ = exec.CommandContext(a.ctx, program, "mcp", "remove", agent.ServerName, "--scope", "user").Run()
		args = append(args, "--scope", "user")
	}
	for name, value := range entry.Env {
		args = append(args, "--env", name+"="+value)
	}
	out, err := exec.CommandContext(a.ctx, program, slices.Concat(args, []string{"--", entry.Command}, entry.Args)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("register with %s: %w\n%s", program, err, bytes.TrimSpace(out))
	}
	return nil
}
