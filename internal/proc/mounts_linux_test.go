package proc

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/sandbox"
)

// sharedFolder returns a folder with these files, and skips the test where it cannot be made private.
func sharedFolder(t *testing.T, files ...string) string {
	if err := TryMounts(); err != nil {
		machinetest.Lacks(t, err)
	}
	root := t.TempDir()
	for _, name := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("text"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func runUnder(t *testing.T, p sandbox.Policy, dir, script string) (string, bool) {
	t.Helper()
	var out strings.Builder
	p.Writable = append(p.Writable, os.DevNull)
	c := Command{Args: []string{"sh", "-ec", script}, Dir: dir, Env: []string{"PATH=/usr/bin:/bin"}, Policy: &p}
	exit, err := Run(t.Context(), c, &out)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), exit.Code == 0
}

func TestPrivateFoldersKeepRandomPolicies(t *testing.T) {
	folders, files := []string{"."}, []string{}
	for i := 0; len(folders) < 30; i++ {
		folders = append(folders, folders[i]+"/a", folders[i]+"/b")
		files = append(files, folders[i]+"/f")
	}
	root, paths := sharedFolder(t, files...), slices.Concat(folders[1:], files)
	// The file directly in the private folder could be made anew.
	files = files[1:]
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (chosen []string) {
		for range random.IntN(7) {
			chosen = append(chosen, filepath.Join(root, paths[random.IntN(1+random.IntN(len(paths)))]))
		}
		return chosen
	}
	for range 30 {
		p, want := sandbox.Policy{Writable: some(), Unreadable: append(some(), root), Readable: some()}, ""
		for _, file := range files {
			if p.CanRead(filepath.Join(root, file)) {
				want += "read " + file + "\n"
			}
			if p.CanWrite(filepath.Join(root, file)) {
				want += "write " + file + "\n"
			}
		}
		p.Private = []sandbox.PrivateFolder{{Path: root}}
		got, _ := runUnder(t, p, root, `exec 2>/dev/null; echo own >new; cat new
			for f in `+strings.Join(files, " ")+`; do true <$f && echo read $f; true >>$f && echo write $f; done`)
		if got != "own\n"+want {
			t.Fatalf("under %+v got:\n%swant:\n%s", p, got, want)
		}
	}
}

func TestPrivateFoldersShowNothingElse(t *testing.T) {
	root := sharedFolder(t, "copy", "project/open", "project/hidden", "project/src/main", "work/main")
	server, err := net.Listen("unix", filepath.Join(root, "s"))
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if err := os.Symlink("project/open", filepath.Join(root, "link")); err != nil {
		t.Fatal(err)
	}
	p := sandbox.Policy{
		Unreadable: []string{root, root + "/project/hidden"}, Readable: []string{root + "/project"}, Writable: []string{root + "/work"},
		Private: []sandbox.PrivateFolder{{Path: root}},
	}
	for script, want := range map[string]bool{
		"mkdir d; echo x >d/log; mv d/log work/; cat work/log link; test -S s":  true,
		fmt.Sprintf("test $(id -u):$(id -g) = %d:%d", os.Getuid(), os.Getgid()): true,
		"cat copy": false,
		"cat project/hidden 2>&1 | grep -q denied":                    true,
		"cat project/hidden":                                          false,
		"touch project/new":                                           false,
		"ln project/open work/open":                                   false,
		"mount -o remount,bind,rw project/src; touch project/src/new": false,
	} {
		if out, ok := runUnder(t, p, root, script); ok != want {
			t.Errorf("%s: passed is %v, with:\n%s", script, ok, out)
		}
	}
	if _, err := os.Stat(root + "/d"); err == nil {
		t.Error("the command wrote to the real folder")
	}
}

func TestPrivateFoldersAreLeftOutIfAMountFails(t *testing.T) {
	root := sharedFolder(t, "cache/old", "other/old")
	if err := os.Symlink("other", root+"/own"); err != nil {
		t.Fatal(err)
	}
	p := sandbox.Policy{Private: []sandbox.PrivateFolder{{Path: root + "/cache", Backing: root + "/own"}}}
	if out, ok := runUnder(t, p, root, "cat cache/old; touch cache/new other/new"); ok || strings.Count(out, "denied") != 2 {
		t.Errorf("a link led the mount elsewhere:\n%s", out)
	}
}

func TestAnOrdinaryUserGetsPrivateFolders(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("these tests already run as one")
	}
	const someone = 54321
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run", "^TestPrivateFolders")
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin", "RONDO_TEST_STRICT=" + os.Getenv("RONDO_TEST_STRICT")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: someone, Gid: someone}}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "TestPrivateFoldersShow") {
		t.Errorf("%v:\n%s", err, out)
	}
}
