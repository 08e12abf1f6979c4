package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/sandbox"
)

// escape prints the ids of three processes that ignore SIGTERM: a background
// job, one in a session of its own, and an orphan in another.
const escape = `trap '' TERM; sleep 600 & echo $!; setsid sleep 600 & echo $!; (setsid sleep 600 & echo $!);`

func readPids(t *testing.T, r io.Reader, n int) []int {
	t.Helper()
	pids := make([]int, n)
	for i := range pids {
		if _, err := fmt.Fscan(r, &pids[i]); err != nil {
			t.Fatal(err)
		}
	}
	return pids
}

func wantGone(t *testing.T, pids []int) {
	t.Helper()
	for _, pid := range pids {
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("process %d is still there", pid)
		}
	}
}

// awaitExit blocks until a process that is no child of ours has exited.
func awaitExit(t *testing.T, pid int) {
	t.Helper()
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 60_000)
		if n > 0 {
			return
		}
		if err == nil {
			t.Fatalf("process %d is still there", pid)
		}
	}
}

func supervisorPid(t *testing.T) int {
	t.Helper()
	out, _ := run(t, shell(`echo $PPID`))
	return readPids(t, strings.NewReader(out), 1)[0]
}

func TestNothingOutlivesTheCommand(t *testing.T) {
	out, exit := run(t, shell(escape+`exit 7`))
	if exit != (Exit{Code: 7}) {
		t.Errorf("got %+v", exit)
	}
	wantGone(t, readPids(t, strings.NewReader(out), 3))
}

func TestStopEndsAForkingCommandAndNoOther(t *testing.T) {
	other := mustStart(t, shell(`read -r; exit 5`))
	p := mustStart(t, shell(escape+`while :; do setsid sleep 600 & echo $!; sleep 0.005; done`))
	pids := readPids(t, p.Stdout, 5)
	p.Stop()
	if _, err := p.Wait(); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(p.Stdout)
	wantGone(t, append(pids, readPids(t, strings.NewReader(string(rest)), len(strings.Fields(string(rest))))...))
	other.Stdin.Close()
	if exit, _ := other.Wait(); exit != (Exit{Code: 5}) {
		t.Errorf("the other command ended as %+v", exit)
	}
}

func TestNothingOutlivesAKilledServer(t *testing.T) {
	lock := filepath.Join(t.TempDir(), "lock")
	server := exec.Command("/proc/self/exe", "server", lock, escape+`echo $$ $PPID; wait`)
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	pids := readPids(t, out, 5)

	over, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Hold(over, lock); !errors.Is(err, context.Canceled) {
		t.Errorf("a held lock gave %v", err)
	}
	_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL)
	_ = server.Wait()
	held, err := Hold(t.Context(), lock)
	if err != nil {
		t.Fatal(err)
	}
	held.Close()
	wantGone(t, pids[:4])
	awaitExit(t, pids[4])
}

func TestAKilledSupervisorIsAnError(t *testing.T) {
	p := mustStart(t, shell(`sleep 600 & echo $! $PPID; wait`))
	pids := readPids(t, p.Stdout, 2)
	_ = syscall.Kill(pids[1], syscall.SIGKILL)
	if exit, err := p.Wait(); err == nil || exit.Code == 0 {
		t.Errorf("got %v, %v", exit, err)
	}
	awaitExit(t, pids[0])
}

func TestASupervisorEndsWithItsCommand(t *testing.T) {
	awaitExit(t, supervisorPid(t))
}

func TestCommandsInheritOnlyTheirStreams(t *testing.T) {
	machinetest.Sandbox(t)
	c := shell(`ls /proc/$$/fd; :`)
	c.Policy = &sandbox.Policy{}
	c.Lock, _ = Hold(t.Context(), filepath.Join(t.TempDir(), "lock"))
	defer c.Lock.Close()
	if out, _ := run(t, c); out != "0\n1\n2\n" {
		t.Errorf("open files: %q", out)
	}
}

func TestAPolicyHoldsOnlyItsOwnCommand(t *testing.T) {
	machinetest.Sandbox(t)
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("contents"), 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range 6 {
		c, confined := shell("cat "+secret), i%2 == 0
		if confined {
			c.Policy = &sandbox.Policy{Unreadable: []string{secret}}
		}
		if out, _ := run(t, c); (out == "contents") == confined {
			t.Errorf("confined %v: got %q", confined, out)
		}
	}
}

func TestASandboxedCommandCannotSignalItsSupervisorOrTheServer(t *testing.T) {
	machinetest.Sandbox(t)
	if about, _ := sandbox.Probe(); strings.Contains(about, "signals") {
		t.Skip(about)
	}
	c := shell(`kill -0 $PPID && echo supervisor; kill -0 ` + strconv.Itoa(os.Getpid()) + ` && echo server
		sleep 600 & kill $! && echo own`)
	c.Policy = &sandbox.Policy{}
	if out, _ := run(t, c); strings.Count(out, "not permitted") != 2 || !strings.Contains(out, "own") {
		t.Errorf("got %q", out)
	}
}
