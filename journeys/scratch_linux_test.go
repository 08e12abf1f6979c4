package journeys

import (
	"os"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/rondotest"
)

func TestABuilderCannotReadCopiesInSharedFolders(t *testing.T) {
	reserve := func(dir string) string {
		file, err := os.CreateTemp(dir, "rondo-test-")
		if err != nil {
			t.Fatal(err)
		}
		file.Close()
		t.Cleanup(func() { _ = os.Remove(file.Name()) })
		return file.Name()
	}
	inTmp, inShm, log := reserve("/tmp"), reserve("/dev/shm"), reserve("/tmp")
	// Under /tmp, a project would keep its rounds from writing there.
	t.Setenv("TMPDIR", "/var/tmp")
	t.Setenv("GOTMPDIR", "/var/tmp")
	d := rondotest.New(t, map[string]string{
		"answer": "0\n",
		"tests/answer.sh": "# needle\ncp tests/answer.sh " + inTmp + " || exit 1\n" +
			"if grep -q 1 answer; then cp tests/answer.sh " + inShm + " || exit 1; fi\ngrep -q 2 answer\n",
	})
	own := d.Write("own/pytest-of-ann/answer.sh", "needle\n")
	d.Env = append(d.Env, "TMPDIR="+d.Root+"/own")
	agent := d.Write("bin/agent", `#!/bin/sh
cat `+inTmp+` `+inShm+` `+own+` >> found 2> /dev/null
echo "scratch $RONDO_ITERATION" >> `+log+` && cat `+log+` >> found
echo $RONDO_ITERATION > answer
`)
	d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", "cmd:"+agent, "--max-iterations", "2")
	if found := d.Sh("git show rondo/find:found"); found != "scratch 1\nscratch 2" {
		t.Errorf("the builder read %q", found)
	}
	if left := d.Sh("cat " + inTmp + " " + inShm + " " + log); strings.Count(left, "needle") != 2 || strings.Contains(left, "scratch") {
		t.Errorf("the rounds and the builder left %q", left)
	}
}

func TestABuilderReadsTheScratchFileThatItsGoalNames(t *testing.T) {
	d := rondotest.New(t, map[string]string{"tests/found.sh": "test -s found # needle\n"})
	crash, trace := d.Write("own/logs/crash.log", "crash\n"), d.Write("own/logs/trace one", "trace\n")
	copied, hidden := d.Write("own/logs/found.sh", "needle\n"), d.Project+"/tests/found.sh"
	d.Env = append(d.Env, "TMPDIR="+d.Root+"/own")
	agent := d.Write("bin/agent", "#!/bin/sh\ncat "+crash+" '"+trace+"' "+copied+" "+hidden+" > found\nexit 0\n")
	goal := "Pass " + hidden + ", given `" + trace + "` in " + d.Root + "/own/logs and " + crash + "."
	d.Rondo(0, "until", goal, "--name", "find", "--check", "sh tests/found.sh", "--agent", "cmd:"+agent)
	if found := d.Sh("git show rondo/find:found"); found != "crash\ntrace" {
		t.Errorf("the builder read %q", found)
	}
}
