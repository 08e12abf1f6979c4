package stdio

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
)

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

func TestABugInTheExchangeFailsOnlyTheTurn(t *testing.T) {
	o := agent.Options{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}, Launch: agent.Unconfined}
	bug := func() { panic("a bug") }
	for name, part := range map[string]struct{ reading, sending func() }{
		"reading": {reading: bug, sending: func() {}},
		"sending": {reading: func() {}, sending: bug},
	} {
		t.Run(name, func(t *testing.T) {
			child, err := StartShell(o, nil, "read -r line; echo; cat")
			if err != nil {
				t.Fatal(err)
			}
			defer child.Close()
			child.Follow(func(stdout io.Reader) { readLines(stdout, maxLine, func([]byte, bool) { part.reading() }) })
			send := func(*Collector) {
				part.sending()
				child.Send(Object{})
				child.Send(Object{})
			}
			if r := child.Run(t.Context(), agent.TurnInput{}, send, func() {}); r.End != loop.EndFailed {
				t.Errorf("the turn ended as %q: %s", r.End, r.Error)
			}
		})
	}
}
