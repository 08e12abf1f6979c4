package crash

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/rondotest"
)

var fills = flag.Int("fills", 12, "how many times to fill the disk")

// diskVar names the small disk, in the run of the test that has one.
const diskVar = "RONDO_TEST_DISK"

// The project and the state share the disk. It fills at a random moment, and
// half the time the server is killed before there is room again.
func TestFullDisk(t *testing.T) {
	disk := os.Getenv(diskVar)
	if disk == "" {
		onSmallDisk(t)
		return
	}
	t.Setenv("TMPDIR", disk)
	l, faultTimer, ballast := newLifecycle(t, *seed, false), newFaultTimer(), filepath.Join(disk, "ballast")
	met := map[string]int{}
	for range *fills {
		// Drawn first, since the person's act draws too, and runs beside the fault.
		room, kill := l.random.Int64N(2)*l.random.Int64N(256<<10), l.random.IntN(2) == 0
		now, err := faultTimer.injectFault(l, func(done <-chan struct{}) {
			l.fill(ballast, room)
			// A server that cannot record a step's end keeps trying, and never rests.
			select {
			case <-done:
			case <-time.After(2 * time.Second):
			}
			if kill {
				l.kill()
			}
			l.must(os.Remove(ballast))
		})
		if l.server == nil {
			l.stored()
			l.awaitGone(func(string) bool { return true })
			l.start()
		}
		l.verify()
		t.Logf("%s: %v; then %s %s %s", now, err, l.view.State, l.view.Reason, l.view.Detail)
		met[string(now)]++
		// What could not be saved must still be in the workspace.
		kept := l.Sh(`git log -p --all; cat $RONDO_HOME/trees/*/work/loop*/* 2>/dev/null; true`)
		if lost := l.missing(kept); len(lost) > 0 {
			t.Fatalf("files that the agent wrote are lost: %v", lost)
		}
		l.Sh("git fsck --no-dangling --no-progress")
	}
	l.finish()
	l.kill()
	l.stored()
	t.Logf("the disk filled during: %v", met)
}

// Nobody makes room here, so Rondo has only what it set aside.
func TestAnAgentFillsTheDisk(t *testing.T) {
	disk := os.Getenv(diskVar)
	if disk == "" {
		onSmallDisk(t)
		return
	}
	t.Setenv("TMPDIR", disk)
	l := newLifecycle(t, *seed, false)
	start := func(code int, name, agent string, more ...string) {
		l.Rondo(code, append([]string{"until", name, "--check", "test -e done", "--no-judge", "--agent", "cmd:" + agent}, more...)...)
	}
	says := func(script, want string) {
		t.Helper()
		if got := l.Sh(script); !strings.Contains(got, want) {
			t.Fatalf("%s:\n%s\nwant %q", script, got, want)
		}
	}
	start(0, "landed", "touch done")
	l.Rondo(0, "approve", "landed")
	start(0, "slow", "touch started; sleep 600", "--detach")
	l.Sh(`until test -e $RONDO_HOME/trees/*/work/started; do sleep 0.05; done`)

	start(3, "hog", "cat /dev/urandom > big")
	says("rondo show hog", "is full")
	l.fill(filepath.Join(disk, "ballast"), 0)
	says("rondo stop slow --json", `"halted"`)

	l.kill()
	l.fill(filepath.Join(disk, "more-ballast"), 0)
	l.start()
	says("rondo resume slow 2>&1; rondo show slow", "is full")
	says("rondo prune --all", "landed")
	l.Rondo(0, "rm", "hog", "--yes")
	l.Sh(`head -c 20000000 /dev/zero > ../room-again`)
}

// fill takes all of the disk but a few spare bytes.
func (m *machine) fill(path string, spare int64) {
	f, err := os.Create(path)
	m.must(err)
	defer f.Close()
	var size int64
	for piece := int64(64 << 20); piece >= 4096; {
		if syscall.Fallocate(int(f.Fd()), 0, size, piece) == nil {
			size += piece
		} else {
			piece /= 2
		}
	}
	m.must(f.Truncate(max(size-spare, 0)))
}

// onSmallDisk runs the test again, with a tmpfs that only it can see.
func onSmallDisk(t *testing.T) {
	binary, err := os.Stat(rondotest.Binary())
	if err != nil {
		t.Fatal(err)
	}
	disk := t.TempDir()
	mounted := []string{"--mount", "sh", "-c", `mount -t tmpfs -o "size=$(($1 + 128000000))" none "$2" && shift 2 && exec "$@"`,
		"sh", strconv.FormatInt(binary.Size(), 10), disk}
	if os.Getuid() != 0 {
		mounted = append([]string{"--map-root-user"}, mounted...)
	}
	if out, err := exec.Command("unshare", append(mounted, "true")...).CombinedOutput(); err != nil {
		machinetest.Lacks(t, fmt.Sprintf("no private mount can be made here: %v: %s", err, out))
	}
	again := []string{os.Args[0], "-test.run=^" + t.Name() + "$", "-test.v", fmt.Sprint("-fills=", *fills), fmt.Sprint("-seed=", *seed)}
	cmd := exec.Command("unshare", slices.Concat(mounted, again)...)
	cmd.Env = append(os.Environ(), diskVar+"="+disk, rondotest.Built())
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatal(err)
	}
}
