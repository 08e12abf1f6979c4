package pool_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/pool/temporaltest"
	"github.com/rondo/rondo/internal/spec"
)

func TestALoopWaitsForItsPoolAndRunsThere(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	f.workerEnv = []string{"TEMPORAL_API_KEY=not-for-agents"}
	f.worker("linux")
	f.Write("project/.env", "copied\n")
	f.Env = append(f.Env, "CALLER=only-here")
	f.until("answer", fmt.Sprintf(`if test $RONDO_ROLE = judge; then
			rondo tool submit_verdict '{"verdicts": [{"check": 2, "pass": true, "reason": "it is"}]}'; exit
		fi
		echo "$MACHINE,$CALLER,$TEMPORAL_API_KEY,$(cat .env),$(cat .rondo/PROGRESS.md)" > "$OUT/saw$RONDO_ITERATION"
		{ grep -rsa 'wal[r]us' %[1]q/machines/mac %[1]q/project %[1]q/state; git cat-file --batch-all-objects --batch | grep -a 'wal[r]us'
			cat %[1]q/state/token; rondo ls; echo searched; } > "$OUT/found" 2>/dev/null
		echo noted > .rondo/PROGRESS.md; echo $((40 + RONDO_ITERATION)) > answer; hold go; echo built`, f.Root),
		append(checked, "--pool", "macos", "--hide", "tests/", "--copy", ".env", "--judge", "It is a number")...)

	f.awaitReason("answer", loop.ReasonNoWorker)
	f.holds("show", f.Rondo(0, "show", "answer"), "rondo worker --pool macos")
	f.worker("mac", "--pool", "macos", "--slots", "1")
	f.equal("the first build's world", f.awaitFile("saw1"), "mac,,,copied,")
	f.equal("state", f.view("answer").State, loop.Running)
	f.holds("workers", strings.Join(strings.Fields(f.Rondo(0, "workers")), " "), "mac macos 1/1")
	f.holds("workers", f.Rondo(0, "workers"), "answer build-1")

	f.release("go")
	f.passes("answer", "1 finished on mac, 2 finished on mac")
	f.equal("the second build's world", f.awaitFile("saw2"), "mac,,,copied,noted")
	f.equal("what a build found after a round on its worker", f.awaitFile("found"), "searched")
	f.equal("the branch", f.Sh("git diff --name-only main rondo/answer"), "answer")
	f.holds("logs", f.Rondo(0, "logs", "answer"), "built")

	history := f.history()
	f.holds("Temporal's database", history[:min(len(history), 1<<26)], f.view("answer").ID)
	for _, private := range []string{"secret answer", "check.sh", "RONDO_ROLE", "not-for-agents", "only-here"} {
		f.equal("Temporal's database holds "+private, strings.Contains(history, private), false)
	}

	f.Env = append(f.Env, "TEMPORAL_API_KEY=not-for-agents")
	f.until("here", `echo "42$TEMPORAL_API_KEY" > answer; echo done`, append(checked, "--pool", "local")...)
	f.passes("here", "1 finished on ")
}

func TestOneSlotServesBothQueues(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	f.worker("only", "--slots", "1")
	alone := `mkdir "$OUT/busy" || touch "$OUT/clash"; sleep 0.2; rmdir "$OUT/busy"`
	names := []string{"a", "b", "c"}
	for _, name := range names {
		f.until(name, alone+"; echo 42 > answer; echo done", "--check", fmt.Sprintf("OUT=%q; %s; sh tests/check.sh", f.out, alone))
	}
	for _, name := range names {
		f.passes(name, "1 finished on only")
	}
	f.equal("the shared folder", f.Sh("ls ../out"), "")
}

func TestSIGTERMDrainsAWorker(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	w := f.worker("old")
	f.until("answer", `echo > "$OUT/began"; hold go; echo 42 > answer; echo done`, checked...)
	f.awaitFile("began")
	w.signal(syscall.SIGTERM)
	f.Await("the worker to drain", func() bool { return f.workers()[0].Draining })
	f.release("go")
	f.equal("its exit", w.Wait(), nil)
	f.equal("workers", len(f.workers()), 0)
	f.awaitReason("answer", loop.ReasonNoWorker)
	f.worker("new")
	f.passes("answer", "1 finished on old")
}

func TestStopReachesAWorkerAndAStepThatWaits(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	f.until("answer", `touch half; echo > "$OUT/began"; hold never`, checked...)
	stop := func() {
		f.Rondo(0, "stop", "answer")
		f.awaitReason("answer", loop.ReasonPaused)
	}
	stop()
	f.worker("w")
	f.Rondo(0, "resume", "answer", "--detach")
	f.awaitFile("began")
	stop()
	f.equal("builds", f.builds("answer"), "1 stopped on w")
	f.equal("the branch", f.Sh("git diff --name-only main rondo/answer"), "half")
}

func TestWhatCannotTravelIsRefused(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	f.worker("w")
	halts := func(name, why string, flags ...string) {
		f.until(name, "true", append(checked, flags...)...)
		f.awaitReason(name, loop.ReasonSetup)
		f.holds("detail", f.view(name).Detail, why)
	}
	f.Sh("head -c 9000000 /dev/zero > big")
	halts("big", "at most 8 MiB", "--copy", "big")
	f.Sh("rm big; echo '*.bin filter=lfs' > .gitattributes; git add -A; git commit -qm lfs")
	halts("lfs", "pool to local")
	f.Sh(`git rm -q .gitattributes; git config -f .gitmodules submodule.lib.path lib; git add -A
		git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm submodule`)
	halts("submodule", "see .gitmodules")
	f.equal("Temporal's database holds a worker's error", strings.Contains(f.history(), "at most 8 MiB"), false)

	f.Write("state/config.yaml", f.settings+"destinations:\n  box: {create: 'true', remove: 'true'}\n")
	look := []string{"schedule", "manual", "Look", "--name", "look", "--agent", "cmd:true"}
	f.refuses(f.Fixture, 2, "--pool local", append(look, "--destination", "box")...)
	f.Rondo(0, look...)
	f.refuses(f.Fixture, 2, "--pool local", "edit", "look", "--destination", "box")

	w := f.machine("w")
	f.refuses(w, 1, "running here already", "worker", "--name", "w")
	f.refuses(w, 2, "slots", "worker", "--slots", "0")
	f.refuses(f.Fixture, 2, "letters, digits", "until", "Do it", "--check", "false", "--agent", "cmd:true", "--pool", "a b")
}

func TestAScheduledLoopRemembersAcrossWorkers(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	agent := `cmd:echo $MACHINE >> .rondo/MEMORY.md; touch "$MACHINE"; ` +
		`rondo tool report "{\"outcome\": \"ok\", \"summary\": \"$(echo $(cat .rondo/MEMORY.md))\"}"`
	f.Rondo(0, "schedule", "0 0 1 1 *", "Look around", "--name", "look", "--agent", agent, "--if", `test -n "$MACHINE"`)
	for _, name := range []string{"first", "second"} {
		w := f.worker(name)
		f.Rondo(0, "run", "look")
		w.signal(syscall.SIGTERM)
		f.equal("the worker's exit", w.Wait(), nil)
	}
	var runs []loop.Run
	f.JSON(&runs, 0, "runs", "look")
	f.holds("summary", runs[0].Summary, "first second")
	f.equal("what the run left", f.Sh("git diff --name-only main "+runs[0].Commit), "second")
}

func TestAWorkerCanShareTheServersHome(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	beside := *f.World
	beside.Env = append([]string{"RONDO_SERVER=" + f.url}, f.Env...)
	f.start(&beside, "worker", "--name", "w").await("takes steps")
	f.until("answer", fmt.Sprintf(`! grep -qrsa 'wal[r]us' %[1]q && ! cat %[1]q/token && echo 42 > answer && rondo tool loop_status {}`,
		f.Home), append(checked, "--hide", "tests/")...)
	f.passes("answer", "1 finished on w")
}

func TestSettingTemporalUpMovesNoLoop(t *testing.T) {
	t.Parallel()
	temporal, f := temporaltest.Start(t), newCluster(t)
	file := func(name, agent string) {
		f.Write("project/.rondo/loops/"+name+".md", "---\nschedule: manual\nagent: 'cmd:"+agent+"'\n---\nLook\n")
	}
	pool := func(name string) string {
		var d ops.Detail
		f.JSON(&d, 0, "show", name)
		return d.Spec.Pool
	}
	file("old", "true")
	f.Rondo(0, "apply", "--yes")
	f.Rondo(0, "keep", "--check", "false", "manual", "--name", "guard", "--agent", "cmd:true")
	f.Rondo(0, "server", "stop")

	f.settings = temporal.Config()
	f.serve()
	file("old", "echo other")
	file("new", "true")
	f.Rondo(0, "apply", "--yes")
	f.equal("the pools", pool("old")+" "+pool("new"), "local default")
	f.equal("a second apply finds a change", strings.Contains(f.Rondo(0, "apply", "--yes", "--json"), string(ops.EffectChange)), false)
	f.Rondo(0, "run", "guard")
	var views []loop.View
	f.JSON(&views, 0, "ls")
	repair := views[slices.IndexFunc(views, func(v loop.View) bool { return v.Kind == spec.KindGoal })]
	f.equal("the repair's pool", pool(repair.Name), loop.LocalPool)
}

func TestRealAgentsBuildOnAWorker(t *testing.T) {
	t.Parallel()
	agenttest.Bin(t)
	f := startCluster(t, "")
	// Only the worker has the agents, and their logins.
	m := f.machine("w")
	model := m.ScriptModel()
	m.Write("state/config.yaml", f.settings)
	f.start(m.World, "worker", "--name", "w").await("takes steps")
	for _, name := range agenttest.Names {
		before := len(model.Requests())
		model.Script("Goal of "+name, agenttest.Call("loop_status", "{}"),
			agenttest.Shell("grep -rsah 'wal[r]us' "+m.Root+"; echo 42 > answer"), agenttest.Say("Done."))
		f.Rondo(0, append([]string{"until", "Goal of " + name, "--name", name, "--agent", name, "--hide", "tests/"}, checked...)...)
		f.passes(name, "1 finished on w")
		requests := model.Requests()[before:]
		f.equal(name+" reported tokens", f.view(name).Tokens > 0, true)
		f.equal(name+" got loop_status over MCP",
			slices.ContainsFunc(requests, func(r agenttest.Request) bool { return strings.Contains(r.Result, "max_iterations") }), true)
		f.equal(name+" saw the hidden file",
			slices.ContainsFunc(requests, func(r agenttest.Request) bool { return strings.Contains(r.Body, "walrus") }), false)
	}
}
