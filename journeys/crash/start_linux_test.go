package crash

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
)

// They race first for a home that is empty, and then for a dead server's.
func TestTwentyCommandsStartOneServer(t *testing.T) {
	m := newMachine(rondotest.New(t, nil))
	for round := range 2 {
		var commands sync.WaitGroup
		for i := range 20 {
			commands.Go(func() {
				cmd := m.Command(m.program, "until", fmt.Sprintf("draft %d %d", round, i), "--draft", "--agent", "cmd:true")
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			})
		}
		commands.Wait()
		var loops []loop.View
		m.JSON(&loops, 0, "ls")
		if len(loops) != 20*(round+1) {
			t.Fatalf("%d loops after round %d", len(loops), round)
		}
		var status api.Status
		m.JSON(&status, 0, "server", "status")
		winner := fmt.Sprint(status.PID, " ")
		m.awaitGone(func(process string) bool { return !strings.HasPrefix(process, winner) })
		if !slices.ContainsFunc(m.processes(), func(process string) bool { return strings.HasPrefix(process, winner) }) {
			t.Fatalf("the server %d is none of this world's", status.PID)
		}
		m.must(syscall.Kill(status.PID, syscall.SIGKILL))
		m.awaitGone(func(string) bool { return true })
	}
	m.stored()
}

// No socket's path can be this long. The agent must still reach its tools.
func TestALongHome(t *testing.T) {
	d := rondotest.New(t, nil)
	d.Env = append(d.Env, "RONDO_HOME="+filepath.Join(d.Root, strings.Repeat("a rather long näme/", 12)))
	d.Rondo(0, "until", "long", "--check", "grep long status", "--agent", "cmd:rondo tool loop_status > status")
	d.Rondo(0, "approve", "long")
}

// A terminal sends Ctrl+C to the whole foreground group, not to the server alone.
func TestCtrlCOnAForegroundServerSavesTheBuild(t *testing.T) {
	m := newMachine(rondotest.New(t, nil))
	m.server = m.Command(m.program, "serve")
	m.server.SysProcAttr.Setpgid = true
	m.must(m.server.Start())
	var status api.Status
	m.Await("the server", func() bool {
		m.JSON(&status, 0, "server", "status")
		return status.Running
	})
	out := filepath.Join(m.Root, "out")
	m.Rondo(0, "until", "held", "--check", "false", "--detach", "--writable", out, "--agent", "cmd:touch partial "+out+"/began; sleep 600")
	m.AwaitFile("out/began")
	m.must(syscall.Kill(-m.server.Process.Pid, syscall.SIGINT))
	m.must(m.server.Wait())
	m.Sh("git show rondo/held:partial")
	if l := m.stored()[0]; l.Reason != loop.ReasonInterrupted {
		t.Errorf("%s: %s", l.Reason, l.Detail)
	}
}

// The person's hooks and ssh run under git, and under no step's supervisor.
func TestAHookThatHangsEndsWithTheServer(t *testing.T) {
	m := newMachine(rondotest.New(t, nil))
	m.start()
	m.Write("project/.git/hooks/pre-commit", "#!/bin/sh\nrm $0\ntouch "+m.Root+"/out/began\nsleep 600\n")
	m.Rondo(0, "until", "hooked", "--check", "test -e new", "--agent", "cmd:touch new")
	m.Rondo(0, "approve", "hooked", "--detach")
	m.AwaitFile("out/began")
	m.kill()
	m.awaitGone(func(string) bool { return true })
	m.Rondo(3, "wait", "hooked")
	if left := m.Sh("find .git $TMPDIR $RONDO_HOME -name 'rondo-landing*'"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
	m.Rondo(0, "resume", "hooked")
	m.Sh("test -e new")
}
