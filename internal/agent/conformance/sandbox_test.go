package conformance

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	script "github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/sandbox"
)

// An agent's own sandbox fails inside ours, and the turn still reports success.
func TestAnAgentWorksInOurSandboxWithItsStateFoldersAlone(t *testing.T) {
	machinetest.Sandbox(t)
	each(t, func(t *testing.T, r *rig) {
		state, extra := r.agent.StateFolders(r.options.Env), t.TempDir()
		for _, dir := range state {
			check(t, os.MkdirAll(dir, 0o700))
		}
		// Every step has a cache of Rondo's own.
		cache := t.TempDir()
		r.options.Env = proc.Setenv(r.options.Env, "XDG_CACHE_HOME="+cache)
		policy, err := sandbox.Default(sandbox.Layout{
			UserHome: r.home, Workspace: r.options.Dir, Temp: filepath.Join(r.home, "tmp"), AgentState: state, Writable: []string{extra},
			Caches: []string{cache},
		})
		check(t, err)
		r.withTools()
		r.options.Unattended, r.options.Folders = true, []string{extra}
		r.options.Launch = func(c proc.Command) (*proc.Process, error) {
			c.Policy = &policy
			return proc.Start(context.Background(), c)
		}
		r.Script("JOB", script.Write("made.txt", "edited\n"), script.Write(extra+"/made.txt", "beside\n"),
			script.Shell("cat made.txt "+extra+"/made.txt > ran.txt; touch ~/outside || echo confined >> ran.txt"),
			script.Call("echo_word", `{"word":"ping"}`))
		r.turn(t.Context(), r.open(), "JOB", loop.EndFinished)
		contains(t, "the command's work", r.file("ran.txt"), "edited\nbeside\nconfined")
		contains(t, "the tool's result", r.Last().Result, "echoed ping")
	}, talking...)
}
