package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/sandbox"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "server" {
		playServer(os.Args[2], os.Args[3])
	}
	os.Exit(m.Run())
}

// playServer runs a script under a lock, as a server that is about to be killed.
func playServer(lock, script string) {
	c := shell(script)
	c.Lock, _ = Hold(context.Background(), lock)
	_, _ = Run(context.Background(), c, os.Stdout)
	os.Exit(0)
}

func shell(script string) Command {
	return Command{Args: []string{"bash", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}, Grace: 50 * time.Millisecond}
}

func mustStart(t *testing.T, c Command) *Process {
	t.Helper()
	p, err := Start(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func run(t *testing.T, c Command) (string, Exit) {
	t.Helper()
	var out strings.Builder
	exit, err := Run(t.Context(), c, &out)
	if err != nil {
		t.Error(err)
	}
	return out.String(), exit
}

// writeProgram keeps a supervisor from being forked with the file open,
// which would make it too busy to run.
func writeProgram(t *testing.T, path, content string) {
	t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestStreamsSurviveWait(t *testing.T) {
	p := mustStart(t, shell(`cat; echo err >&2; exit 3`))
	fmt.Fprint(p.Stdin, "in")
	p.Stdin.Close()
	exit, err := p.Wait()
	stdout, _ := io.ReadAll(p.Stdout)
	stderr, _ := io.ReadAll(p.Stderr)
	if err != nil || exit != (Exit{Code: 3}) || string(stdout) != "in" || string(stderr) != "err\n" {
		t.Errorf("got %v, %v, %q, %q", exit, err, stdout, stderr)
	}
}

func TestEnvironmentIsExactlyAsGiven(t *testing.T) {
	t.Setenv("OURS", "leaked")
	big := strings.Repeat("x", 100_000)
	c := shell(`echo "$A ${#B}${#C}${#D} $OURS$GOMAXPROCS"`)
	c.Env = append(c.Env, "A=first", "A=\xff", "B="+big, "C="+big, "D="+big)
	if out, _ := run(t, c); out != "\xff 100000100000100000 \n" {
		t.Errorf("got %q", out)
	}
}

func TestProgramsAreFoundOnTheGivenPath(t *testing.T) {
	dir := t.TempDir()
	writeProgram(t, filepath.Join(dir, "mine"), "#!/bin/sh\necho found")
	for _, c := range []Command{{Args: []string{"mine"}, Env: []string{"PATH=" + dir}}, {Args: []string{"./mine"}, Dir: dir}} {
		if out, _ := run(t, c); out != "found\n" {
			t.Errorf("%v: got %q", c.Args, out)
		}
	}
	t.Chdir(dir)
	for _, name := range []string{"sh", "mine", "./absent"} {
		_, err := Start(t.Context(), Command{Args: []string{name}, Dir: dir, Env: []string{"PATH=.:"}})
		if !errors.Is(err, exec.ErrNotFound) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "junk")
	writeProgram(t, path, "junk")
	if _, err := Start(t.Context(), Command{Args: []string{path}}); err == nil || !strings.Contains(err.Error(), "exec format") {
		t.Errorf("got %v", err)
	}
}

func TestStopInterruptsFirst(t *testing.T) {
	c := shell(`trap 'echo saved; exit 0' TERM; echo ready; read -r`)
	c.Grace = time.Minute
	p := mustStart(t, c)
	out := bufio.NewReader(p.Stdout)
	_, _ = out.ReadString('\n')
	p.Stop()
	rest, _ := io.ReadAll(out)
	if exit, _ := p.Wait(); exit != (Exit{Stopped: true}) || string(rest) != "saved\n" {
		t.Errorf("got %+v, %q", exit, rest)
	}
}

func TestCancelKillsWhatIgnoresTheInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p, err := Start(ctx, shell(`trap '' TERM; echo ready; sleep 600`))
	if err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(p.Stdout).ReadString('\n')
	cancel()
	if exit, _ := p.Wait(); exit != (Exit{Code: 137, Signal: syscall.SIGKILL, Stopped: true}) {
		t.Errorf("got %+v", exit)
	}
}

func TestAStopThatCrossesTheEndIsNoError(t *testing.T) {
	for range 10 {
		p := mustStart(t, shell(`:`))
		_, _ = io.ReadAll(p.Stdout)
		p.Stop()
		if _, err := p.Wait(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPipeHeldByAnotherProcessStillEnds(t *testing.T) {
	p, err := openPipes(true)
	if err != nil {
		t.Fatal(err)
	}
	defer p.closeTheirs()
	fmt.Fprint(p.theirs[1], "last words")
	p.finish()
	if out, err := io.ReadAll(p.stdout); string(out) != "last words" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

func BenchmarkRun(b *testing.B) {
	policy := &sandbox.Policy{Unreadable: []string{filepath.Join(os.Getenv("HOME"), ".local/share/rondo")}}
	b.Run("os-exec", func(b *testing.B) {
		for b.Loop() {
			_, _ = exec.Command("/bin/true").CombinedOutput()
		}
	})
	for name, policy := range map[string]*sandbox.Policy{"supervised": nil, "sandboxed": policy} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Run(b.Context(), Command{Args: []string{"/bin/true"}, Policy: policy}, io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
