package journeys

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/rondotest"
)

// The agent puts control codes wherever it can put text: a window's title, the
// clipboard, a cleared screen, the one-byte form of CSI, and reversed text.
const garbler = `
raw=$(printf 'x\033]0;title\007\033]52;c;aGk=\007\033[2J\302\2332J\342\200\256\010y')
json='x\u001b]0;title\u0007\u001b[2J\u009b2J\u202e\by'
printf '%s\n' "$raw" | tee "$raw" .rondo/PROGRESS.md .rondo/MEMORY.md
printf '%s\n' "$raw" >&2
case $RONDO_ROLE.$RONDO_ITERATION in
build.1)
	mkfifo "pipe$raw"
	rondo tool propose_check "{\"about\": \"$json\", \"command\": \"$json\"}"
	rondo tool ask_user "{\"question\": \"$json\"}" ;;
build.2) exit 1 ;;
build.3) touch done "${raw}_test.go" ;;
judge.*) rondo tool submit_verdict "{\"verdicts\": [{\"check\": 2, \"pass\": true, \"reason\": \"$json\"}], \"digest\": \"$json\"}" ;;
run.*) rondo tool report "{\"outcome\": \"attention\", \"summary\": \"$json\"}" ;;
esac
`

func TestNoCommandPassesOnControlCodes(t *testing.T) {
	d := rondotest.New(t, nil)
	d.Env = append(d.Env, "AGENT=cmd:sh "+d.Write("agent.sh", garbler), "TERM=xterm")
	for _, line := range []string{
		`until goal --check 'cat x*; test -e done' --judge Tidy --agent "$AGENT"`,
		"show goal", "show goal --json", "inbox", "inbox --json", "reject goal 3", "resume goal", "show goal",
		"logs goal --prompts", "logs goal --json", "diff goal", "diff goal --stat", "diff goal --json", "ls",
		`schedule manual Look --name look --permission edits --agent "$AGENT"`, "run look", "runs look", "runs look --json",
		"show look", "diff look", "memory show look", "memory log look", "inbox",
		`chat --agent "$AGENT" <<< hello`,
	} {
		// script(1) gives the command a terminal.
		d.Write("line", "rondo "+line)
		shown := d.Sh(`script -qc 'bash ../line' /dev/null < /dev/null`)
		if strings.Contains(shown, "rondo: ") {
			t.Fatalf("rondo %s: %s", line, shown)
		}
		for _, code := range []string{"\x1b]", "\x07", "\x1b[2J", "\u009b", "\u202e", "\b"} {
			if strings.Contains(shown, code) {
				t.Errorf("rondo %s printed %q in %q", line, code, shown)
			}
		}
	}
	if logs := d.Rondo(0, "logs", "goal", "--json"); !strings.Contains(logs, `\u001b]52;`) {
		t.Errorf("the codes never reached Rondo: %s", logs)
	}
}

// The setup step and the agent each end only once the status line has named them.
func TestStatusLineTellsSetupFromTheBuild(t *testing.T) {
	d := rondotest.New(t, nil)
	screen := filepath.Join(t.TempDir(), "screen")
	await := d.Write("await.sh", `from=$(wc -c < "$SCREEN"); until tail -c "+$from" "$SCREEN" | grep -q "$1"; do sleep 0.1; done`)
	d.Env = append(d.Env, "TERM=xterm", "SCREEN="+screen, "AWAIT="+await)
	d.Write("line", `stty cols 300 rows 40
rondo until goal --permission full --check 'test -e made' --check-timeout 1m --build-time 1m \
	--setup "sh $AWAIT 'Setting up .*await.sh'" --agent "cmd:sh $AWAIT Building && touch made"`)
	shown := d.Sh(`script -qefc 'bash ../line' "$SCREEN" < /dev/null`)
	if line := regexp.MustCompile(`Building .*await\.sh.*`).FindString(shown); line != "" {
		t.Errorf("a setup step was shown as the build: %q", line)
	}
}
