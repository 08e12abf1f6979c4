package step_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step/steptest"
	"github.com/rondo/rondo/internal/transcript"
)

// serveTools stands in for "rondo mcp", with a tool that says who called it.
func serveTools() {
	server := mcp.NewServer(&mcp.Implementation{Name: "rondo", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "loop_status", Description: "Say who calls."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			text := os.ExpandEnv("called by $RONDO_ROLE with $RONDO_TOKEN at $RONDO_SERVER")
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
	os.Exit(0)
}

// withAgents runs a test for each of the real agents, against a scripted model.
func withAgents(t *testing.T, names []string, test func(l *steptest.Loop, model *agenttest.Model, profile spec.Profile)) {
	bin := agenttest.Bin(t)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			model := agenttest.Start()
			t.Cleanup(model.Close)
			env, err := model.Env(bin, t.TempDir())
			must(t, err)
			l := steptest.New(t, open)
			l.Base.Env = env
			self, err := os.Executable()
			must(t, err)
			must(t, os.Mkdir(l.Home.Bin(), 0o700))
			must(t, os.Symlink(self, filepath.Join(l.Home.Bin(), "rondo")))
			test(l, model, spec.Profile{Agent: name})
		})
	}
}

func results(model *agenttest.Model) string {
	var all strings.Builder
	for _, r := range model.Requests() {
		fmt.Fprintln(&all, r.Result)
	}
	return all.String()
}

func TestRealAgentsBuildInsideTheSandbox(t *testing.T) {
	withAgents(t, agenttest.Names, func(l *steptest.Loop, model *agenttest.Model, profile spec.Profile) {
		l.Base.Seal.Hidden = []string{"tests/"}
		home := proc.Getenv(l.Base.Env, "HOME")
		model.Script("FIRST", agenttest.Write("new.txt", "new\n"), agenttest.Write(filepath.Join(home, "outside"), "x\n"),
			agenttest.Shell(fmt.Sprintf("cat %q/tests/check.sh; touch ~/outside", l.Project.Dir)), agenttest.Say("One."))
		model.Script("SECOND", agenttest.Shell("echo 42 > answer.txt"), agenttest.Call("loop_status", "{}"), agenttest.Say("Two."))

		first, second := l.Turn(spec.RoleBuild, ""), l.Turn(spec.RoleBuild, "")
		first.Turn.Profile, first.Turn.Prompt, first.Turn.NextToken = profile, "FIRST", second.Token
		out := l.Do(first, loop.EndFinished)
		l.Equal("changes", l.Changed(out.Commit), "new.txt")
		l.Holds("what the model saw", results(model), "Permission denied")
		l.Lacks("what the model saw", results(model), "walrus")
		if _, err := os.Stat(filepath.Join(home, "outside")); err == nil {
			l.Error("a file was written outside the workspace")
		}
		// Gemini refuses such an edit itself, and never asks.
		if profile.Agent != "gemini" {
			l.Holds("denied", fmt.Sprint(out.Denied), "outside")
		}
		l.Expect(l.Round("sh tests/check.sh"), false)

		second.Commit, second.Turn.Profile, second.Turn.Prompt = out.Commit, profile, "SECOND"
		out = l.Do(second, loop.EndFinished)
		l.Equal("reply and refusals", fmt.Sprint(out.Reply, out.Denied), "Two.[]")
		l.Equal("tokens were counted", out.Usage.Tokens > 0, true)
		l.Holds("what the model saw", results(model), "called by build with "+second.Token+" at "+address)
		l.Lacks("log", out.Log, second.Token)
		l.Expect(l.Round("sh tests/check.sh"), true)
	})
}

func TestRealAgentsKeepNoRecordOfThePreparer(t *testing.T) {
	withAgents(t, agenttest.Names, func(l *steptest.Loop, model *agenttest.Model, profile spec.Profile) {
		model.Script("", agenttest.Shell("cat tests/check.sh"))
		s := l.Turn(spec.RolePrepare, "")
		s.Turn.Profile = profile
		l.Do(s, loop.EndFinished)
		l.Holds("what the model saw", results(model), "walrus")
		must(l.T, filepath.WalkDir(proc.Getenv(l.Base.Env, "HOME"), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if content, _ := os.ReadFile(path); strings.Contains(string(content), "walrus") {
					l.Errorf("%s holds the hidden text", path)
				}
			}
			return err
		}))
	})
}

func TestNobodyAnswersARealAgentInAStep(t *testing.T) {
	withAgents(t, []string{"claude"}, func(l *steptest.Loop, model *agenttest.Model, profile spec.Profile) {
		model.Script("", agenttest.Ask("Which colour?", "red", "blue"))
		s := l.Turn(spec.RoleRun, "")
		s.Turn.Profile = profile
		l.Holds("question", l.Do(s, loop.EndAsked).Question, "Which colour?")

		model.Script("PLAN", agenttest.Propose("First this, then that."))
		site, err := runner.NewHost(l.Home, address).Prepare(runner.Place{
			ID: "plan", Project: l.Project.Dir, Dir: l.Project.Dir, Permission: spec.ReadOnly, Env: l.Base.Env,
		})
		must(l.T, err)
		defer site.Close()
		session, err := site.Open(l.Context(), runner.Options{Profile: profile, Role: spec.RolePlan, Plan: true})
		must(l.T, err)
		defer session.Close()
		r := session.Run(l.Context(), runner.TurnOptions{Prompt: "PLAN"}, func(transcript.Entry) {})
		l.Equal("plan", fmt.Sprint(r.End, ": ", r.Reply), "finished: First this, then that.")
	})
}

func TestAChatWithARealAgentAsksAndResumes(t *testing.T) {
	withAgents(t, []string{"claude", "codex"}, func(l *steptest.Loop, model *agenttest.Model, profile spec.Profile) {
		model.Script("EDIT", agenttest.Write("chat.txt", "hello\n"))
		model.Script("AGAIN", agenttest.Say("Still here."))
		site, err := runner.NewHost(l.Home, address).Prepare(runner.Place{
			ID: "chat", Project: l.Project.Dir, Dir: l.Project.Dir, Permission: spec.Ask, Env: l.Base.Env,
		})
		must(l.T, err)
		defer site.Close()
		options := runner.Options{Profile: profile, Role: spec.RoleChat}
		session, err := site.Open(l.Context(), options)
		must(l.T, err)
		defer session.Close()
		for _, allow := range []bool{false, true} {
			person := func(context.Context, agent.Request) agent.Answer { return agent.Answer{Allow: allow} }
			r := session.Run(l.Context(), runner.TurnOptions{Prompt: "EDIT", Ask: person}, func(transcript.Entry) {})
			l.Equal("end", r.End, loop.EndFinished)
			l.Equal("the edit was made", l.Project.Git("status", "--porcelain") != "", allow)
			options.Resume = r.Session
		}
		session.Close()

		resumed, err := site.Open(l.Context(), options)
		must(l.T, err)
		defer resumed.Close()
		l.Equal("reply", resumed.Run(l.Context(), runner.TurnOptions{Prompt: "AGAIN"}, func(transcript.Entry) {}).Reply, "Still here.")
		l.Holds("the conversation", model.Last().Body, "chat.txt")
	})
}
