package tui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestMain(m *testing.M) { rondotest.Main(m) }

// terminal is a tmux server of the test's own, with one shell in the project.
type terminal struct {
	rondotest.Fixture
	tmux, socket string
}

func openTerminal(d rondotest.Fixture, line string) terminal {
	tmux := machinetest.Program(d.T, "tmux")
	dir, err := os.MkdirTemp("/tmp", "tmux") // A socket's path must be short.
	if err != nil {
		d.T.Fatal(err)
	}
	term := terminal{d, tmux, filepath.Join(dir, "s")}
	term.do("-u", "-f", "/dev/null", "new-session", "-d", "-x", "80", "-y", "24", "bash", "-c", line+`; echo "exit $?"; read`)
	d.T.Cleanup(func() {
		term.do("kill-server")
		_ = os.RemoveAll(dir)
	})
	return term
}

func (term terminal) do(args ...string) string {
	term.T.Helper()
	out, err := term.Command(term.tmux, append([]string{"-S", term.socket}, args...)...).CombinedOutput()
	if err != nil {
		term.T.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (term terminal) press(keys ...string) { term.do(append([]string{"send-keys"}, keys...)...) }

func (term terminal) send(text string) {
	term.press("-l", text)
	term.press("Enter")
}

func (term terminal) paste(text string) {
	term.do("load-buffer", term.Write("out/paste", text), ";", "paste-buffer", "-p")
}

func (term terminal) click(x, y int) {
	term.press("-l", fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", x, y))
}

// see waits for a screen that shows each text, and none that is given after a "!".
func (term terminal) see(texts ...string) (screen string) {
	term.T.Helper()
	if !rondotest.Eventually(func() bool {
		screen = term.do("capture-pane", "-p")
		for _, text := range texts {
			if text, absent := strings.CutPrefix(text, "!"); strings.Contains(screen, text) == absent {
				return false
			}
		}
		return true
	}) {
		term.T.Fatalf("want %q on the screen:\n%s", texts, screen)
	}
	term.T.Logf("\n%s", screen)
	return screen
}
