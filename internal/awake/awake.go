// Package awake keeps the machine from going to sleep for being idle while work runs:
// with caffeinate on macOS, and with systemd-inhibit on Linux. The screen still locks,
// and closing a laptop's lid still suspends it.
package awake

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/proc"
)

// linger covers the gap between two steps. A machine that has been idle
// for long enough sleeps as soon as nothing holds it.
const linger = 30 * time.Second

// machine is the one keeper of this process.
var machine = keeper{start: func() io.Closer { return inhibit(runtime.GOOS, os.Environ()) }}

// Hold keeps the machine awake until shortly after the last holder has called
// release. On a system that offers no way, it does nothing.
func Hold() (release func()) { return machine.hold() }

type keeper struct {
	start func() io.Closer

	mu      sync.Mutex
	holders int
	// releases counts the holds that have ended, so that a timer can tell whether it is the latest.
	releases  int
	inhibitor io.Closer
}

func (k *keeper) hold() (release func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.holders++
	if k.inhibitor == nil {
		k.inhibitor = k.start()
	}
	return k.release
}

func (k *keeper) release() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.holders--
	k.releases++
	this := k.releases
	time.AfterFunc(linger, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.holders == 0 && k.releases == this && k.inhibitor != nil {
			k.inhibitor.Close()
			k.inhibitor = nil
		}
	})
}

// inhibit starts the system's program, or returns nil. The program runs cat,
// which ends when its input is closed, and so also when this process is killed.
func inhibit(system string, env []string) io.Closer {
	// To inhibit "idle" as well would keep some desktops from locking the screen.
	args := []string{"systemd-inhibit", "--what=sleep", "--who=Rondo", "--why=A loop is running", "cat"}
	if system == "darwin" {
		args = []string{"caffeinate", "-i", "cat"}
	}
	program, err := proc.LookPath(args[0], env)
	if err != nil {
		return nil
	}
	cmd := exec.Command(program, args[1:]...)
	cmd.Dir = "/"
	cmd.Env = env
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	go func() { _ = cmd.Wait() }()
	return input
}
