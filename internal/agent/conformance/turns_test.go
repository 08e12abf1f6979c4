package conformance

import (
	"context"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rondo/rondo/internal/agent"
	script "github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

func TestAnUnattendedTurnEditsRunsAndCallsOurTools(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.withTools()
		r.options.Unattended, r.options.Ephemeral = true, true
		r.options.Env = append(r.options.Env, "RONDO_TOKEN=for-the-shell")
		r.options.Launch = func(c proc.Command) (*proc.Process, error) {
			if strings.Contains(strings.Join(c.Args, " "), token) {
				t.Errorf("the token is on the command line: %q", c.Args)
			}
			return r.launch(c)
		}
		// 2,200 lines of these are long enough to be written to a file. Past 50 KiB,
		// OpenCode sometimes leaves a second copy that it never names.
		const words = "tell-tale-words"
		const reply = "You've hit your usage limit, said the ratelimit package, with 401 Unauthorized."
		r.Script("JOB", script.Write("made.txt", "by edit\n"), script.Shell(`printenv RONDO_TOKEN PATH | tee ran.txt; seq -f `+words+`%g 2200`),
			script.Call("echo_word", `{"word":"ping"}`), script.Say(reply))
		s := r.open()
		if n := len(r.Requests()); n != 0 {
			t.Fatalf("opening made %d model requests", n)
		}
		got := r.turn(t.Context(), s, "JOB: "+words, loop.EndFinished)

		if got.Reply != reply || got.Session == "" || got.Session != s.Info().ID {
			t.Errorf("result %+v, session %q", got, s.Info().ID)
		}
		contains(t, "the edit", r.file("made.txt"), "by edit\n")
		contains(t, "the shell's environment", r.file("ran.txt"), "for-the-shell", proc.Getenv(r.options.Env, "PATH"))
		contains(t, "the tool's result", r.Last().Result, "echoed ping with "+token+" [an argument]")
		if tools := r.of(transcript.Tool); len(tools) != 3 || !strings.Contains(tools[1].Text, "printenv") || r.lives == 0 {
			t.Errorf("tools %+v, with %d signs of life", tools, r.lives)
		}
		if i := slices.IndexFunc(r.requests, func(q agent.Request) bool { return q.Kind == agent.MCP || q.Kind == agent.Other }); i >= 0 {
			t.Errorf("our own tool needed permission: %+v", r.requests[i])
		}
		for _, tool := range []string{`"CronCreate"`, `"ScheduleWakeup"`, `create_goal`} {
			if strings.Contains(r.Last().Body, tool) {
				t.Errorf("the model is offered %s", tool)
			}
		}
		if want := int64(4 * script.TokensPerRequest); got.Usage.Tokens != want && r.agent.ReportsTokens {
			t.Errorf("%d tokens, want %d", got.Usage.Tokens, want)
		}
		if r.agent.ReportsCost && got.Usage.CostUSD <= 0 {
			t.Errorf("no cost in %+v", got.Usage)
		}

		s.Close()
		check(t, filepath.WalkDir(r.home, func(path string, d fs.DirEntry, err error) error {
			if err != nil || !d.Type().IsRegular() || strings.HasPrefix(path, filepath.Join(r.home, "tmp")) {
				return err
			}
			data, err := os.ReadFile(path)
			if strings.Contains(string(data), words) || strings.Contains(string(data), token) {
				t.Errorf("an ephemeral session is left in %s", path)
			}
			return err
		}))
	}, talking...)
}

func TestASessionKeepsItsProfileAcrossTurnsAndAResume(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.options.Profile = r.profile
		r.Script("FIRST", script.Say("one"))
		r.Script("SECOND", script.Say("two"))
		r.Script("THIRD", script.Say("three"))
		s := r.open()
		first := r.turn(t.Context(), s, "FIRST", loop.EndFinished)
		cost := first.Usage.CostUSD
		sameAsFirst := func(got loop.Result, reply string) {
			t.Helper()
			if got.Reply != reply || got.Usage.Tokens != script.TokensPerRequest || math.Abs(got.Usage.CostUSD-cost) > 1e-9 {
				t.Errorf("got %+v, want %q at the usage of the first turn, %+v", got, reply, first.Usage)
			}
			if last := r.Last(); last.Model != r.model || last.Effort != r.profile.Effort {
				t.Errorf("asked for %q at %q, want %q at %q", last.Model, last.Effort, r.model, r.profile.Effort)
			}
			contains(t, "the conversation", r.Last().Body, "FIRST")
		}
		sameAsFirst(first, "one")
		long := "SECOND " + strings.Repeat("a long prompt ", 15000) + "and its end"
		sameAsFirst(r.turn(t.Context(), s, long, loop.EndFinished), "two")
		contains(t, "the prompt", r.Last().Prompt, long)
		if info := s.Info(); len(info.Models) < 2 || len(info.Commands) == 0 {
			t.Errorf("info %+v", info)
		}
		s.Close()
		if !s.Ended() {
			t.Error("the session has not ended")
		}

		r.options.Resume = first.Session
		if r.protocol == "acp" {
			cost = 0 // nothing says what the session had cost before
		}
		sameAsFirst(r.turn(t.Context(), r.open(), "THIRD", loop.EndFinished), "three")
		if said := r.of(transcript.Text); len(said) != 1 {
			t.Errorf("history was replayed: %+v", said)
		}
	}, talking...)
}

func TestAnUnavailableChoiceListsTheValidOnes(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		for p, valid := range map[spec.Profile]string{
			{Model: "nonesuch"}:                          r.profile.Model,
			{Model: r.profile.Model, Effort: "nonesuch"}: r.profile.Effort,
		} {
			r.options.Profile = p
			_, err := r.tryOpen()
			if err == nil || agent.ResultOf(err).End != loop.EndUnavailable {
				t.Fatalf("%+v: got %v", p, err)
			}
			contains(t, "the error", err.Error(), `"nonesuch"`, valid)
		}
	})
}

// running returns a command that runs until it is killed, a channel that is
// closed once it has started, and one that is closed once it is gone.
func running(r *rig) (command string, started, gone chan struct{}) {
	pipe := filepath.Join(r.options.Dir, "pipe")
	check(r.t, syscall.Mkfifo(pipe, 0o600))
	started, gone = make(chan struct{}), make(chan struct{})
	go func() {
		f, _ := os.Open(pipe)
		close(started)
		_, _ = io.Copy(io.Discard, f)
		f.Close()
		close(gone)
	}()
	return "tail -f /dev/null > pipe", started, gone
}

func TestCancellingStopsTheTurnAndItsCommandButNotTheSession(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		command, started, gone := running(r)
		r.Script("SLOW", script.Shell(command))
		r.Script("AFTER", script.Say("still here"))
		s := r.open()
		ctx, cancel := context.WithCancel(t.Context())
		// A silent command must show as an open tool, or it would count as a hang.
		shown := make(chan struct{})
		show := sync.OnceFunc(func() { close(shown) })
		r.watch = func(e transcript.Entry) {
			if e.Kind == transcript.Tool {
				show()
			}
		}
		if !r.agent.ToolsVisible {
			show()
		}
		go func() { <-started; <-shown; cancel() }()
		r.turn(ctx, s, "SLOW", loop.EndStopped)
		await(t, gone, "the command is still running")
		if s.Ended() {
			t.Fatal("the agent had to be killed")
		}
		contains(t, "the reply", r.turn(t.Context(), s, "AFTER", loop.EndFinished).Reply, "still here")
	})
}

func await(t *testing.T, signal chan struct{}, otherwise string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience/4)
	defer cancel()
	select {
	case <-signal:
	case <-ctx.Done():
		t.Fatal(otherwise)
	}
}
