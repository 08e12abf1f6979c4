package journeys

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
)

const (
	offered    = "to decide later"
	untilWeeks = `rondo until weeks --check 'test -e weeks' --agent 'cmd:grep -o "Start on Monday" >> weeks; echo built >> weeks'`
)

// terminalRun is a shell line that runs at a terminal, which script(1) provides.
type terminalRun struct {
	rondotest.Fixture
	cmd  *exec.Cmd
	keys io.Writer
	// read is how much of the output has been answered.
	read int
}

func runAtTerminal(d rondotest.Fixture, line string) *terminalRun {
	r := &terminalRun{Fixture: d, cmd: d.Command("script", "-qefc", line, d.Write("screen", ""))}
	keys, err := r.cmd.StdinPipe()
	if err == nil {
		err = r.cmd.Start()
	}
	if err != nil {
		d.T.Fatal(err)
	}
	r.keys = keys
	d.T.Cleanup(func() {
		_ = r.cmd.Process.Kill() // It has ended, unless the test has failed.
		if d.T.Failed() {
			d.T.Log(r.screen())
		}
	})
	return r
}

func (r *terminalRun) screen() string {
	text, _ := os.ReadFile(filepath.Join(r.Root, "screen"))
	return string(text)
}

// answer waits for a question, and presses keys.
func (r *terminalRun) answer(question, keys string) {
	r.T.Helper()
	r.Await(question, func() bool { return strings.Contains(r.screen()[r.read:], question) })
	r.read = len(r.screen())
	if _, err := io.WriteString(r.keys, keys); err != nil {
		r.T.Fatal(err)
	}
}

// ends waits for the exit code, and checks the state in which the loop is left.
func (r *terminalRun) ends(code int, state loop.State) {
	r.T.Helper()
	if err := r.cmd.Wait(); r.cmd.ProcessState.ExitCode() != code {
		r.T.Fatalf("got %v, want exit %d", err, code)
	}
	var v loop.View
	r.JSON(&v, 0, "show", "weeks")
	if v.State != state {
		r.T.Fatalf("the loop is in %s, want %s", v.State, state)
	}
}

func TestReviewOffersTheDiffSendingBackAndApproval(t *testing.T) {
	t.Parallel()
	r := runAtTerminal(rondotest.New(t, nil), "exec "+untilWeeks)
	r.answer(offered, "d\n")
	r.answer(offered, "s\n")
	if !strings.Contains(r.screen(), "+built") {
		t.Error("the diff was not shown")
	}
	r.answer("What should the agent change?", "Start on Monday\n")
	r.answer(offered, "a\n")
	r.ends(0, loop.Done)
	r.Sh("grep Monday weeks")
}

func TestApprovingAtTheOfferAsksAboutManualChecksAndTestChanges(t *testing.T) {
	t.Parallel()
	d := rondotest.New(t, map[string]string{"want": "53\n"})
	r := runAtTerminal(d, `exec rondo until weeks --check 'grep 54 want' --lock want --manual Tidy --no-judge --agent 'cmd:echo 54 > want'`)
	r.answer(offered, "a\n")
	r.answer("Have you seen", "\n")
	r.answer(offered, "a\n")
	r.answer("Have you seen", "y\n")
	r.answer("Accept these changes", "n\n")
	r.answer(offered, "a\n")
	r.answer("Have you seen", "y\n")
	r.answer("Accept these changes", "y\n")
	r.ends(0, loop.Done)
}

func TestLeavingTheOfferKeepsTheLoopInReview(t *testing.T) {
	for name, c := range map[string]struct {
		flags, keys string
		code        int
	}{
		"Enter":           {"", "\n", 0},
		"Ctrl+D":          {"", "\x04", 0},
		"Ctrl+C":          {"", "\x03", 130},
		"another command": {"", "a.out\n", 0},
		"a manual check":  {" --manual Tidy", "\n", 4},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := runAtTerminal(rondotest.New(t, nil), "exec "+untilWeeks+c.flags)
			r.answer(offered, c.keys)
			r.ends(c.code, loop.Review)
		})
	}
}

func TestProgramsGetNoOffer(t *testing.T) {
	for name, c := range map[string]struct{ line, typed string }{
		"a script":          {line: untilWeeks + " && true"},
		"JSON":              {line: "exec " + untilWeeks + " --json"},
		"no input":          {line: "exec " + untilWeeks + " < /dev/null"},
		"redirected output": {line: "exec " + untilWeeks + " > ../result"},
		"CI":                {line: "export CI=true; exec " + untilWeeks},
		"wait":              {line: untilWeeks + " --detach; exec rondo wait"},
		"keys typed ahead":  {line: "until test -e ../typed; do sleep 0.05; done; exec " + untilWeeks, typed: "a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := runAtTerminal(rondotest.New(t, nil), c.line)
			r.answer("", c.typed)
			r.Write("typed", "")
			r.ends(0, loop.Review)
			if strings.Contains(r.screen(), offered) {
				t.Error("the offer was made")
			}
		})
	}
}
