package step_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/step/steptest"
)

// eagerAgent speaks just enough ACP. As it starts it reports its process and
// the history it finds; its reply is its process, and its work a new file.
const eagerAgent = `acp:echo "$$ $RONDO_TOKEN $(git rev-list --count HEAD)" > %q
while read -r line; do
	[[ $line =~ \"id\":([^,}]+) ]] || continue
	case $line in *session/prompt*)
		touch "file-$$"
		echo '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s",` +
	`"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'$$'"}}}}'
	esac
	echo '{"jsonrpc":"2.0","id":'${BASH_REMATCH[1]}',"result":{"protocolVersion":1,"sessionId":"s","stopReason":"end_turn"}}'
done`

// standBy runs a build with a next token, and returns the step that should
// follow it and the process of the agent that was started ahead for that.
func standBy(l *steptest.Loop) (next step.Step, pid string) {
	dir := l.TempDir()
	path := filepath.Join(dir, "starts")
	must(l.T, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	must(l.T, err)
	l.Cleanup(func() { pipe.Close() })
	defer time.AfterFunc(time.Minute, func() { pipe.Close() }).Stop()

	l.Base.Writable = []string{dir}
	first, next := l.Turn(spec.RoleBuild, ""), l.Turn(spec.RoleBuild, "")
	first.Turn.Profile.Agent, first.Turn.NextToken = fmt.Sprintf(eagerAgent, path), next.Token
	next.Turn.Profile, next.Turn.Number, next.Turn.Prompt = first.Turn.Profile, 2, "Go on."
	next.Commit = l.Do(first, loop.EndFinished).Commit

	starts := bufio.NewScanner(pipe)
	for _, which := range []string{"first", "next"} {
		if !starts.Scan() {
			l.Fatalf("the %s agent did not start", which)
		}
	}
	pid, found, _ := strings.Cut(starts.Text(), " ")
	l.Equal("its token and history", found, next.Token+" 2")
	return next, pid
}

func TestTheNextAgentIsAdoptedOnlyIfAllMatches(t *testing.T) {
	changes := map[string]func(*steptest.Loop, *step.Step){
		"nothing":     func(*steptest.Loop, *step.Step) {},
		"token":       func(_ *steptest.Loop, s *step.Step) { s.Token += "x" },
		"commit":      func(_ *steptest.Loop, s *step.Step) { s.Commit = s.Root },
		"permission":  func(_ *steptest.Loop, s *step.Step) { s.Permission = spec.Full },
		"environment": func(_ *steptest.Loop, s *step.Step) { s.Env = append(s.Env, "NEW=1") },
		"setup":       func(_ *steptest.Loop, s *step.Step) { s.Setup = []string{"true"} },
		"allow":       func(_ *steptest.Loop, s *step.Step) { s.Turn.Allow = []string{"mail"} },
		"worktrees":   func(l *steptest.Loop, _ *step.Step) { l.Project.Git("worktree", "add", "--detach", l.TempDir()) },
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			l, _ := newLoop(t)
			next, pid := standBy(l)
			l.Expect(l.Round("true"), true)
			change(l, &next)
			out := l.Do(next, loop.EndFinished)
			l.Equal("adopted", out.Reply == pid, name == "nothing")
			l.Holds("changes", l.Changed(out.Commit), "file-"+out.Reply)
			l.Gone(pid)
		})
	}
}

func TestRestEndsTheNextAgent(t *testing.T) {
	l, local := newLoop(t)
	_, pid := standBy(l)
	local.Rest(l.Base.Loop)
	l.Gone(pid)
}

func TestAnAgentThatNeverStartsFails(t *testing.T) {
	l, _ := newLoop(t)
	s := l.Turn(spec.RoleBuild, "")
	s.Turn.Profile.Agent, s.Turn.Silence = "acp:sleep 600", 100*time.Millisecond
	l.Holds("error", l.Do(s, loop.EndFailed).Error, "did not start")
}

func TestWhatAnAgentChangesAsItExitsIsSaved(t *testing.T) {
	l, _ := newLoop(t)
	s := l.Turn(spec.RoleBuild, "")
	// It waits for the snapshot that is taken while it exits, and then changes a file without changing its size.
	s.Turn.Profile.Agent = fmt.Sprintf(eagerAgent, os.DevNull) + fmt.Sprintf(`
		trap 'rm file-$$; tr 0-9 1-90 <answer.txt >late; cat late >answer.txt' EXIT
		until git -C %q rev-parse -q --verify %s >/dev/null; do sleep 0.01; done`, l.Project.Dir, s.Turn.Ref)
	out := l.Do(s, loop.EndFinished)
	l.Equal("changes", strings.Fields(l.Changed(out.Commit)), "[answer.txt late]")
	l.Equal("its ref", l.Project.Git("rev-parse", s.Turn.Ref), out.Commit)
}
