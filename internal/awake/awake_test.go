package awake

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

type counter struct{ started, closed int }

func (c *counter) Close() error {
	c.closed++
	return nil
}

func TestOneInhibitorSpansStepsThatOverlapOrFollowEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c counter
		k := keeper{start: func() io.Closer {
			c.started++
			return &c
		}}
		after := func(d time.Duration, want counter) {
			t.Helper()
			time.Sleep(d)
			synctest.Wait()
			k.mu.Lock()
			defer k.mu.Unlock()
			if c != want {
				t.Fatalf("got %+v, want %+v", c, want)
			}
		}
		first, second := k.hold(), k.hold()
		first()
		after(time.Hour, counter{1, 0})
		second()
		after(linger-time.Second, counter{1, 0})
		k.hold()()
		after(linger-time.Second, counter{1, 0})
		after(time.Second, counter{1, 1})
		k.hold()()
		after(linger, counter{2, 2})
	})
}

func TestTheSystemsProgramRunsUntilItsInputIsClosed(t *testing.T) {
	for system, want := range map[string]string{
		"darwin": "caffeinate -i cat\nended\n",
		"linux":  "systemd-inhibit --what=sleep --who=Rondo --why=A loop is running cat\nended\n",
	} {
		dir := t.TempDir()
		if inhibit(system, []string{"PATH=" + dir}) != nil {
			t.Errorf("%s: something was started with no program on the PATH", system)
		}
		calls := filepath.Join(dir, "calls")
		if err := syscall.Mkfifo(calls, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"caffeinate", "systemd-inhibit"} {
			standIn := "#!/bin/sh\nexec >\"$PATH/calls\"\necho " + name + " \"$@\"\nread -r line\necho ended\n"
			if err := os.WriteFile(filepath.Join(dir, name), []byte(standIn), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		inhibit(system, []string{"PATH=" + dir}).Close()
		if got, _ := os.ReadFile(calls); string(got) != want {
			t.Errorf("%s: got %q", system, got)
		}
	}
}
