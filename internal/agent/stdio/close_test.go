package stdio

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/proc"
)

func TestMain(m *testing.M) {
	proc.Supervise()
	m.Run()
}

func TestAnEphemeralAgentCanSaveBeforeItExitsAndRenewalsStayLocked(t *testing.T) {
	dir := t.TempDir()
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	var closedBeforeLock, savedBeforeUnlock bool
	o := agent.Options{Dir: dir, Env: []string{"PATH=" + os.Getenv("PATH")}, Launch: agent.Unconfined, Ephemeral: true}
	o.LockRenewals = func() func() {
		closedBeforeLock = exists("closed")
		return func() { savedBeforeUnlock = exists("saved") }
	}
	child, err := StartShell(o, nil, "cat; touch closed; sleep 0.1; touch saved")
	if err != nil {
		t.Fatal(err)
	}
	child.Follow(func(stdout io.Reader) { _, _ = io.Copy(io.Discard, stdout) })
	child.Close()
	if closedBeforeLock || !savedBeforeUnlock {
		t.Errorf("closed before the lock: %v; saved before the unlock: %v", closedBeforeLock, savedBeforeUnlock)
	}
}
