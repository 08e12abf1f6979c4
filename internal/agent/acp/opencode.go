package acp

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// OpenCode runs the opencode on the PATH.
type OpenCode struct{}

var openCodeData = state.Folder{
	Variable: "XDG_DATA_HOME", Usual: ".local/share", Name: "opencode", Holds: state.OnlySessions,
	History:   []string{"*.db*", "storage", "project", "snapshot", "tool-output", "plans", "worktree", "log"},
	Rewritten: []string{"auth.json", "mcp-auth.json"},
}

// OpenCodeSettings is the folder of the person's settings for OpenCode.
var OpenCodeSettings = state.Folder{Variable: "XDG_CONFIG_HOME", Usual: ".config", Name: "opencode", Holds: state.OnlySettings}

// OpenCodeState is all that OpenCode keeps, but for its cache: a sandbox has caches of its own.
var OpenCodeState = state.State{
	Folders: []state.Folder{
		openCodeData,
		{
			Variable: "XDG_STATE_HOME", Usual: ".local/state", Name: "opencode", Holds: state.OnlySessions,
			History: []string{"prompt-history.jsonl", "prompt-stash.jsonl"},
		},
		OpenCodeSettings,
	},
	Elsewhere: func(env []string) []string {
		db := proc.Getenv(env, "OPENCODE_DB")
		if db != "" && !filepath.IsAbs(db) {
			db = filepath.Join(openCodeData.Path(env), db)
		}
		return []string{db, db + "-wal"}
	},
	Adapt: func(_ []string, s *state.StandIn) error {
		if !s.Saves {
			s.Set("OPENCODE_DB=:memory:")
		}
		return nil
	},
}

// Open starts OpenCode and a session in it.
func (OpenCode) Open(ctx context.Context, o agent.Options) (agent.Session, error) {
	config, err := openCodeConfig(o)
	if err != nil {
		return nil, agent.Fail(loop.EndSetup, "OPENCODE_CONFIG_CONTENT must be a JSON object with no comments: %v", err)
	}
	port := newOpenCodePort()
	vars := []string{
		port.guard(), "OPENCODE_CONFIG_CONTENT=" + config, "OPENCODE_PERMISSION=" + openCodePermissions(o),
		// Over ACP its question reaches nobody, and the turn hangs.
		"OPENCODE_ENABLE_QUESTION_TOOL=0",
	}
	if o.Ephemeral && o.Resume == "" {
		// At its usual level, the log has every command.
		vars = append(vars, "OPENCODE_DB=:memory:", "OPENCODE_LOG_LEVEL=ERROR")
	}
	args := []string{"acp"}
	if o.Unattended {
		vars = append(vars, "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS=0", "OPENCODE_LOG_LEVEL=ERROR")
		args = append(args, "--print-logs") // Only its log shows that it is waiting for the model service.
	}
	if o.Ahead && port.choose() {
		args = append(args, "--port", port.number)
	}
	var child *stdio.Child
	o.LockRenewals = func() (unlock func()) {
		if child.CutShort() {
			awaitOpenCodeRenewal(o, child.Info().Models)
		}
		return func() {}
	}
	child, err = stdio.Start(o, vars, "opencode", args...)
	if err != nil {
		return nil, err
	}
	session, err := open(ctx, child, o, dialect{
		mcp: openCodeMCP, announcesRun: true, resumesInFirstFolder: true, failedRequest: openCodeFailedRequest,
		removeSession: func(_ string, outputFiles []string) {
			for _, path := range outputFiles {
				stdio.RemoveSessionFiles(openCodeData.Path(o.Env), filepath.Base(path), "tool-output/ID")
			}
		},
	})
	if err == nil && port.number != "" {
		go port.warmUp(o.Env)
	}
	return session, err
}

// openCodeConfig adds to the settings that the user passes by variable.
func openCodeConfig(o agent.Options) (string, error) {
	config := map[string]json.RawMessage{}
	if given := proc.Getenv(o.Env, "OPENCODE_CONFIG_CONTENT"); given != "" && strings.TrimSpace(given) != "null" {
		if err := json.Unmarshal([]byte(given), &config); err != nil {
			return "", err
		}
	}
	if config["experimental"] == nil {
		// Otherwise one refusal ends the turn, as if it were finished.
		config["experimental"] = json.RawMessage(`{"continue_loop_on_deny":true}`)
	}
	if o.Ephemeral {
		// Its snapshots are copies of the workspace, kept in its state folder.
		config["snapshot"] = json.RawMessage(`false`)
	}
	text, err := json.Marshal(config)
	return string(text), err
}

// openCodePermissions makes OpenCode ask, which by default it hardly does. The
// last rule that matches wins, so they are written in order, after the user's.
func openCodePermissions(o agent.Options) string {
	var rules []string
	own := strings.TrimSpace(proc.Getenv(o.Env, "OPENCODE_PERMISSION"))
	if json.Valid([]byte(own)) && strings.HasPrefix(own, "{") && strings.Contains(own, ":") {
		rules = append(rules, own[1:len(own)-1])
	}
	// An MCP tool is named SERVER_TOOL.
	rules = append(rules, `"*_*":"ask"`, `"plan_enter":"deny"`, `"plan_exit":"deny"`)
	// These replace the user's own rules for the same tools, refusals too, so
	// they are left out where no person would see the request.
	if !o.Unattended {
		rules = append(rules, `"bash":"ask"`, `"webfetch":"ask"`)
		if !o.Plan {
			rules = append(rules, `"edit":"ask"`)
		}
	}
	return "{" + strings.Join(rules, ",") + "}"
}

func openCodeMCP(title string) (server, tool string, ok bool) {
	if title == "doom_loop" || title == "external_directory" || strings.ContainsAny(title, " /") {
		return "", "", false
	}
	return strings.Cut(title, "_")
}

// openCodeFailedRequest leaves out the requests to the small model, such as for a title, which the turn does not need.
func openCodeFailedRequest(line string) (cause string, ok bool) {
	fields, cause, ok := strings.Cut(line, " error.error=")
	if quoted, err := strconv.QuotedPrefix(cause); err == nil {
		cause, _ = strconv.Unquote(quoted)
	}
	ok = ok && strings.Contains(fields, `message="stream error"`) && !strings.Contains(fields, "small=true")
	return strings.TrimPrefix(cause, "AI_APICallError: "), ok
}
