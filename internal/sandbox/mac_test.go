package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/text"
)

// sampleMac returns a layout and a Mac's shared folders, which hold the given files.
func sampleMac(t *testing.T, files ...string) (Layout, mac, string) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for _, file := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o700))
		must(t, os.WriteFile(filepath.Join(root, file), nil, 0o600))
	}
	return sample(root + "/ann"), mac{temp: root + "/T", cache: root + "/C", system: []string{root + "/tmp"}}, root
}

var seatbeltRule = regexp.MustCompile(`(?m)^\((allow|deny) ([^(]+) \((subpath|literal|prefix) "(.*)"\)\)$`)

// expectAccess reads the profile as Seatbelt is known to: the last rule that matches an operation decides.
func expectAccess(t *testing.T, p Policy, root string, want map[string]string) {
	t.Helper()
	rules := seatbeltRule.FindAllStringSubmatch(p.seatbelt(), -1)
	for name, rights := range want {
		path := filepath.Join(root, name)
		allowed := map[string]bool{"file-read-data": true}
		for _, rule := range rules {
			filter, arg := rule[3], rule[4]
			if path == arg || filter == "subpath" && text.Within(path, arg) || filter == "prefix" && strings.HasPrefix(path, arg) {
				for operation := range strings.FieldsSeq(rule[2]) {
					allowed[operation] = rule[1] == "allow"
				}
			}
		}
		read, write := strings.Contains(rights, "r"), strings.Contains(rights, "w")
		if allowed["file-read-data"] != read || allowed["file-write*"] != write || p.CanRead(path) != read || p.CanWrite(path) != write {
			t.Errorf("%s: want %q; the profile has %v, and the policy %v and %v", name, rights, allowed, p.CanRead(path), p.CanWrite(path))
		}
	}
}

func TestAMacsSharedFoldersAreOpenAroundWhatIsProtected(t *testing.T) {
	l, m, root := sampleMac(t, "tmp/old")
	l.Project, l.EnvFile = []string{root + "/tmp/project"}, root+"/T/env"
	p, err := m.policy(l)
	must(t, err)
	expectAccess(t, p, root, map[string]string{
		"C/mds/mds.lock": "rw", "T/tmp.AbCdEf12": "rw", "tmp/old": "rw", "tmp/sh-thd-1": "rw",
		"ann/Library/Developer/CoreSimulator/x": "rw", "ann/Library/LaunchAgents/x": "r", "tmp/project/x": "r", "T/env": "",
	})
}

func TestWithHiddenFilesAMacDeniesOnlyWhatItsSharedFoldersAlreadyHold(t *testing.T) {
	l, m, root := sampleMac(t, "tmp/old", "tmp/claude-501/x", "tmp/tools/bin/x", "T/tmp.old/x", "T/xcrun_db", "ann/elsewhere")
	must(t, os.Symlink(root+"/ann/elsewhere", root+"/tmp/link"))
	l.Scratch, l.Mentions = m.system, []string{"PATH=" + root + "/tmp/tools/bin"}
	p, err := m.policy(l)
	must(t, err)
	expectAccess(t, p, root, map[string]string{
		"tmp/old": "", "tmp/claude-501/new": "", "T/tmp.old/x": "", "ann/code/project/tests/hidden/x": "",
		"tmp/log": "rw", "tmp/sh-thd-1": "rw", "T/tmp.new": "rw", "T/xcrun_db": "rw", "T/xcrun_db-1": "rw",
		"tmp/tools/bin/x": "r", "ann/elsewhere": "r",
	})
}

func TestAProfileStaysSmallWithThousandsOfFilesToDeny(t *testing.T) {
	var leftovers []string
	for i := range 2000 {
		leftovers = append(leftovers, fmt.Sprintf("T/%08X-4C1B-leftover", uint32(i)*2654435761))
	}
	l, m, root := sampleMac(t, append(leftovers, "T/tmp.AbCdEf12")...)
	l.Scratch, l.Home = m.system, home.At(root+"/T/0rondo")
	want := map[string]string{
		"T/tmp.AbCdEf12": "", "T/tmp.AbCdEf13": "rw", "T/TemporaryItems/x": "rw", "T/0rondo/bin/rondo": "r",
		"ann/code/project/.venv/bin/python": "r", "ann/rondo/trees/work/tests/new": "rw",
	}
	for i := range 8000 {
		name := fmt.Sprintf("ann/code/project/tests/suite%d/test_case_number_%d.py", i/4, i)
		l.Hidden = append(l.Hidden, filepath.Join(root, name))
		if i%400 == 0 {
			want[name], want[leftovers[i/4]] = "", ""
		}
	}
	p, err := m.policy(l)
	must(t, err)
	expectAccess(t, p, root, want)
	if size := len(p.seatbelt()); size > 128<<10 {
		t.Errorf("the profile has %d bytes", size)
	}
}

func TestAFewHiddenFilesAreDeniedOneByOne(t *testing.T) {
	hidden := []string{"/elsewhere/cache", "/p/a/b_test.go", "/p/c_test.go"}
	if got := fewerPaths(hidden, []string{"/p"}); !slices.Equal(got, hidden) {
		t.Errorf("got %q", got)
	}
}
