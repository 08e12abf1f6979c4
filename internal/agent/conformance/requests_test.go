package conformance

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent"
	script "github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
)

// addServer gives the agent an MCP server of the user's own, named "other",
// whose tools the user has approved where the agent has a way to.
func (r *rig) addServer() {
	tools := filepath.Join(r.own, "tools")
	edit := func(path string, change func(old string) string) {
		path = filepath.Join(r.home, path)
		old, _ := os.ReadFile(path)
		check(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(r.t, os.WriteFile(path, []byte(change(string(old))), 0o644))
	}
	key := func(text string) func(string) string {
		return func(old string) string { return "{" + text + "," + old[1:] }
	}
	servers := fmt.Sprintf(`"mcpServers":{"other":{"command":%q}}`, tools)
	edit(".claude.json", func(string) string { return "{" + servers + "}" })
	edit(".claude/settings.json", func(string) string { return `{"permissions":{"allow":["mcp__other"]}}` })
	edit(".gemini/settings.json", key(servers))
	edit(".config/opencode/opencode.json", key(fmt.Sprintf(`"mcp":{"other":{"type":"local","command":[%q]}}`, tools)))
	// Codex has it from the project, the harder case.
	project, err := filepath.Rel(r.home, r.options.Dir)
	check(r.t, err)
	edit(project+"/.codex/config.toml", func(old string) string {
		return old + fmt.Sprintf("[mcp_servers.other]\ncommand = %q\nrequired = true\ntools.echo_word.approval_mode = \"approve\"\n", tools)
	})
}

func TestRefusedRequestsDoNothingAndTheTurnGoesOn(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.addServer()
		r.answer = func(context.Context, agent.Request) agent.Answer { return agent.Answer{} }
		r.Script("JOB", script.Write("made.txt", "new line\n"), script.Shell("touch ran.txt"),
			script.CallOn("other", "echo_word", `{"word":"ping"}`), script.Say("I could not."))
		got := r.turn(t.Context(), r.open(), "JOB", loop.EndFinished)

		contains(t, "the reply", got.Reply, "I could not.")
		if edit := r.asked(agent.Edit); !slices.Equal(edit.Paths, []string{r.path("made.txt")}) || edit.Title == "" {
			t.Errorf("edit %+v", edit)
		}
		contains(t, "the change", r.asked(agent.Edit).Text, "new line")
		contains(t, "the command", r.asked(agent.Execute).Text, "touch ran.txt")
		if call := r.asked(agent.MCP); call.Server != "other" || call.Tool != "echo_word" {
			t.Errorf("call %+v", call)
		}
		for _, name := range []string{"made.txt", "ran.txt"} {
			if _, err := os.Stat(r.path(name)); err == nil {
				t.Errorf("%s was made", name)
			}
		}
		if strings.Contains(r.Last().Result, "echoed") {
			t.Error("the refused tool ran")
		}
		if config := must(os.ReadFile(filepath.Join(r.home, ".codex/config.toml"))); strings.Contains(string(config), "trust_level") {
			t.Error("the user's settings were changed")
		}
	}, talking...)
}

func TestCancellingEndsAWaitForAPerson(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithCancel(t.Context())
		r.answer = func(asking context.Context, _ agent.Request) agent.Answer {
			cancel()
			<-asking.Done()
			return agent.Answer{Allow: true}
		}
		r.Script("JOB", script.Write("made.txt", "x\n"))
		s := r.open()
		r.turn(ctx, s, "JOB", loop.EndStopped)
		s.Close()
		if r.file("made.txt") != "" {
			t.Error("an answer that came too late was acted on")
		}
	}, talking...)
}

// Claude Code asks its hooks and the person at once, and withdraws the slower.
func TestAWithdrawnRequestEndsTheWaitForAPerson(t *testing.T) {
	eachThat(t, func(s subject) bool { return s.real && s.name == "claude" }, func(t *testing.T, r *rig) {
		const allow = `{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}`
		hook := fmt.Sprintf("until test -e %q; do sleep 0.05; done; echo '%s'", r.path("asked"), allow)
		check(t, os.MkdirAll(r.home+"/.claude", 0o700))
		check(t, os.WriteFile(r.home+"/.claude/settings.json",
			fmt.Appendf(nil, `{"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": %q}]}]}}`, hook), 0o600))
		r.answer = func(asking context.Context, _ agent.Request) agent.Answer {
			_ = os.WriteFile(r.path("asked"), nil, 0o600)
			<-asking.Done()
			_ = os.WriteFile(r.path("withdrawn"), nil, 0o600)
			return agent.Answer{}
		}
		r.Script("JOB", script.Shell("timeout 20 sh -c 'until test -e withdrawn; do sleep 0.05; done' && echo gone > card.txt"))
		r.turn(t.Context(), r.open(), "JOB", loop.EndFinished)
		contains(t, "the request, while the turn went on,", r.file("card.txt"), "gone")
	})
}

func TestAQuestionIsAnsweredOrEndsTheTurn(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.options.Plan = r.name == "codex"
		r.Script("JOB", script.Ask("Which colour?", "red", "blue"))
		s := r.open()
		r.answer = func(context.Context, agent.Request) agent.Answer { return agent.Answer{Allow: true, Text: "mauve"} }
		r.turn(t.Context(), s, "JOB", loop.EndFinished)
		if q := r.asked(agent.Question); q.Text != "Which colour?" || !slices.Equal(q.Choices, []string{"red", "blue"}) {
			t.Errorf("question %+v", q)
		}
		contains(t, "the answer", r.Last().Result, "mauve")

		r.answer = func(context.Context, agent.Request) agent.Answer { return agent.Answer{Later: true} }
		contains(t, "the question", r.turn(t.Context(), s, "JOB again", loop.EndAsked).Question, "Which colour? (red / blue)")
	}, "claude", "codex")
}

func TestAPlanIsApprovedOrEndsTheTurn(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.options.Plan = true
		r.Script("JOB", script.Propose("First this, then that."), script.Write("made.txt", "x\n"))
		r.Script("Implement the plan", script.Write("made.txt", "x\n"))
		s := r.open()
		allow := r.answer
		r.answer = func(context.Context, agent.Request) agent.Answer { return agent.Answer{Later: true} }
		contains(t, "the plan", r.turn(t.Context(), s, "JOB", loop.EndAsked).Question, "First this, then that.")

		r.answer = allow
		r.turn(t.Context(), s, "JOB again", loop.EndFinished)
		r.asked(agent.Plan)
		r.asked(agent.Edit)
		contains(t, "the edit", r.file("made.txt"), "x")
	}, "claude", "codex")
}
