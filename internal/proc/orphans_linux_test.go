package proc

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
)

// With no subreaper, Linux treats orphans as macOS does.
func TestOrphansInSessionsOfTheirOwnAreFoundWithNoSubreaper(t *testing.T) {
	var started []int
	tracker := newOrphanTracker(-1, func(pid int) []byte {
		if !slices.Contains(started, pid) {
			return nil
		}
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		return environment
	})
	// Each orphan prints its own id, so that it has its environment by then. "env -i" stands for a program whose environment is hidden.
	const orphan = `sh -c 'echo $$; exec sleep 600' &`
	orphansOf := func(mark, script string, count int, seen bool) []int {
		cmd := exec.Command("sh", "-c", script+" read line")
		cmd.Env = []string{"PATH=/usr/bin:/bin", mark}
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		input, _ := cmd.StdinPipe()
		output, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		pids := readPids(t, output, count)
		t.Cleanup(func() { signalAll(pids, syscall.SIGKILL) })
		started = append(started, pids...)
		if seen {
			tracker.supervisor = cmd.Process.Pid
			tracker.look(processes())
		}
		input.Close()
		_ = cmd.Wait()
		return pids
	}
	want := slices.Concat(
		orphansOf(tracker.mark, "setsid env -i "+orphan, 1, true),
		orphansOf(tracker.mark, "setsid "+orphan, 1, false),
		orphansOf(tracker.mark, orphan+" env -i "+orphan, 2, false),
	)
	orphansOf(tracker.mark+"-of-another-command", orphan, 1, false)

	slices.Sort(want)
	if got := slices.Sorted(slices.Values(tracker.descendants(processes()))); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheVariableNeverLeadsIntoTheSessionOfAnother(t *testing.T) {
	const supervisor, launchd, application, login, shell, marked = -50, 1, 1 << 23, 1<<23 + 1, 1<<23 + 2, 1<<23 + 3
	var tracker *orphanTracker
	tracker = newOrphanTracker(supervisor, func(pid int) []byte {
		if pid == application || pid == marked {
			return []byte(tracker.mark + "\x00")
		}
		return nil
	})
	all := []process{
		{launchd, 0, launchd}, {application, launchd, launchd}, {login, launchd, login}, {shell, login, login}, {marked, shell, login},
	}
	for range 2 {
		if got := tracker.descendants(all); !slices.Equal(got, []int{marked}) {
			t.Errorf("got %v", got)
		}
	}
}
