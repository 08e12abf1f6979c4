package sandbox

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func needABI(t testing.TB) int {
	abi, err := kernelABI()
	if err != nil {
		t.Skip(err)
	}
	return abi
}

func touch(t testing.TB, root string, names ...string) {
	for _, name := range names {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte("text"), 0o644))
	}
}

// confined calls f under the policy, as a kernel of that Landlock version would hold it.
func confined(t *testing.T, p Policy, abi int, f func()) {
	t.Helper()
	rules, err := p.ruleset(abi)
	must(t, err)
	defer rules.Close()
	must(t, Enter(rules, func() error { f(); return nil }))
}

// rights tries a file, and returns "", "r", "w" or "rw".
func rights(path string) (got string) {
	for i, mode := range []int{os.O_RDONLY, os.O_WRONLY} {
		if file, err := os.OpenFile(path, mode, 0); err == nil {
			file.Close()
			got += "rw"[i : i+1]
		}
	}
	return got
}

func TestDefaultPolicy(t *testing.T) {
	newest := needABI(t)
	usual := map[string]string{
		".bashrc": "r", ".agent/state": "rw", "dotfiles/ssh/key": "", "keys.env": "", ".config/rondo/config.yaml": "",
		"rondo/token": "", "rondo/trees/round/test": "", "rondo/caches/round/x": "", "rondo/bin/rondo": "r",
		"rondo/trees/work/main": "rw", "rondo/trees/work/.rondo/notes": "rw", "rondo/tmp/x": "rw", "rondo/caches/agent/x": "rw",
		"code/other": "r", "code/project/.venv/python": "r", "code/project/tests/open": "r",
		"code/project/tests/hidden": "", "code/project/.git/objects/x": "",
	}
	for name, tc := range map[string]struct {
		change func(*Layout)
		differ map[string]string
	}{
		"edits":     {func(*Layout) {}, nil},
		"read-only": {func(l *Layout) { l.ReadOnly = true }, map[string]string{"rondo/trees/work/main": "r"}},
		"everything inside a writable folder": {
			func(l *Layout) { l.Writable = []string{l.UserHome} }, map[string]string{".bashrc": "rw", "code/other": "rw"},
		},
	} {
		root := t.TempDir()
		for path := range usual {
			touch(t, root, path)
		}
		must(t, os.Symlink("dotfiles/ssh", root+"/.ssh"))
		must(t, os.Symlink("hidden", root+"/code/project/tests/alias"))
		must(t, os.Symlink(root+"/.bashrc", root+"/code/project/tests/hidden-link"))
		l := sample(root)
		l.Hidden = append(l.Hidden, root+"/code/project/tests/hidden-link")
		tc.change(&l)
		for abi := 1; abi <= min(newest, abiSignal); abi++ {
			confined(t, mustDefault(t, l), abi, func() {
				for path, want := range usual {
					if other, ok := tc.differ[path]; ok {
						want = other
					}
					if got := rights(filepath.Join(root, path)); got != want {
						t.Errorf("%s, version %d: %s has %q, want %q", name, abi, path, got, want)
					}
				}
			})
		}
	}
}

func TestShortcutsFailAndWorkSucceeds(t *testing.T) {
	abi := needABI(t)
	if abi < abiTruncate {
		t.Skip(describe(abi))
	}
	root := t.TempDir()
	l := sample(root)
	touch(t, root, ".bashrc", "rondo/trees/work/main", "rondo/tmp/x", "rondo/run/x", "code/project/tests/hidden")
	t.Chdir(root)
	server, err := net.Listen("unix", "rondo/run/s")
	must(t, err)
	defer server.Close()

	const hidden = "../../../code/project/tests/hidden"
	confined(t, mustDefault(t, l), abi, func() {
		for script, want := range map[string]bool{
			"mkdir -p a/b; echo x >a/b/f; mv a/b/f ../../tmp/; ln main a/l; ln -s main s; mkfifo p; rm -r a": true,
			"echo x >/dev/null; head -c1 /dev/urandom; ls ../../../code/project/tests":                       true,
			"ln " + hidden + " hard":                         false,
			"ln -s " + hidden + " soft; cat soft":            false,
			"mv " + hidden + " moved":                        false,
			"rm ../../../.bashrc":                            false,
			"mkdir ../../../.ssh":                            false,
			fmt.Sprintf("cat /proc/%d/environ", os.Getpid()): false,
		} {
			cmd := exec.Command("sh", "-ec", script)
			cmd.Dir = l.Workspace
			if err := cmd.Run(); (err == nil) != want {
				t.Errorf("%s: got %v", script, err)
			}
		}
		if os.Truncate(".bashrc", 0) == nil {
			t.Error("a file outside was emptied")
		}
		if conn, err := net.Dial("unix", "rondo/run/s"); err != nil {
			t.Errorf("the server's socket: %v", err)
		} else {
			conn.Close()
		}
	})
}

func TestFilesMadeAfterThePolicy(t *testing.T) {
	needABI(t)
	root := t.TempDir()
	touch(t, root, "rondo/trees/work/main", "code/project/tests/open", "code/project/src/main")
	c, err := mustDefault(t, sample(root)).Confine()
	must(t, err)
	defer c.Ruleset.Close()
	later := map[string]string{
		".ssh/key": "", "rondo/logs/x": "", "code/project/tests/hidden": "", "code/project/src/new": "r", "rondo/trees/work/new": "rw",
	}
	for path := range later {
		touch(t, root, path)
	}
	must(t, Enter(c.Ruleset, func() error {
		for path, want := range later {
			if got := rights(filepath.Join(root, path)); got != want {
				t.Errorf("%s has %q, want %q", path, got, want)
			}
		}
		return nil
	}))
}

func TestTheKernelAgreesWithRandomPolicies(t *testing.T) {
	abi, root := needABI(t), t.TempDir()
	paths, files := []string{root}, []string{}
	for i := 0; len(paths) < 40; i++ {
		paths = append(paths, paths[i]+"/a", paths[i]+"/b")
		touch(t, paths[i], "f")
		files = append(files, paths[i]+"/f")
	}
	paths = append(paths, files...)
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (chosen []string) {
		for range random.IntN(6) {
			chosen = append(chosen, paths[random.IntN(1+random.IntN(len(paths)))])
		}
		return chosen
	}
	for range 100 {
		p, want := Policy{Writable: some(), Unreadable: some(), Readable: some()}, map[string]string{}
		for _, file := range files {
			want[file] = map[access]string{readable: "r", writable: "rw"}[p.accessTo(file)]
		}
		confined(t, p, abi, func() {
			for _, file := range files {
				if got := rights(file); got != want[file] {
					t.Errorf("%s has %q, want %q, under %+v", file, got, want[file], p)
				}
			}
		})
	}
}

// manyHidden hides every other one of 5,000 files.
func manyHidden(t testing.TB) (p Policy, files []string) {
	root := t.TempDir()
	for i := range 5000 {
		files = append(files, fmt.Sprintf("%s/%d/%d", root, i/100, i))
		touch(t, "/", files[i])
		if i%2 == 0 {
			p.Unreadable = append(p.Unreadable, files[i])
		}
	}
	return p, files
}

func TestThousandsOfHiddenFiles(t *testing.T) {
	p, files := manyHidden(t)
	confined(t, p, needABI(t), func() {
		for i, file := range files {
			if got := rights(file); (got == "") != (i%2 == 0) {
				t.Errorf("%s has %q", file, got)
			}
		}
	})
}

func BenchmarkConfineManyHidden(b *testing.B) {
	p, _ := manyHidden(b)
	for b.Loop() {
		c, err := p.Confine()
		must(b, err)
		c.Ruleset.Close()
	}
}

func TestNoLandlockNamesTheWayOut(t *testing.T) {
	for _, errno := range []syscall.Errno{syscall.ENOSYS, syscall.EOPNOTSUPP, syscall.EPERM} {
		if err := noLandlock(errno); !strings.Contains(err.Error(), "permission full") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("these tests already run as one")
	}
	const nobody = 65534
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run", "DefaultPolicy|Shortcuts|FilesMade|KernelAgrees")
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "TestDefaultPolicy") {
		t.Errorf("%v:\n%s", err, out)
	}
}
