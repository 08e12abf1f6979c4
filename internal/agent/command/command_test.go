package command

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

func TestTurn(t *testing.T) {
	const limit = "You've hit your limit · resets 7am"
	for _, c := range []struct {
		line         string
		end          loop.End
		reply, cause string
	}{
		{line: `wc -c | tr -d ' '`, end: loop.EndFinished, reply: "300000"},
		{line: `true`, end: loop.EndFinished},
		{line: `echo "$LIMIT"; echo "$LIMIT" >&2`, end: loop.EndFinished, reply: limit},
		{line: `yes é | head -n 20000 | tr -d '\n'`, end: loop.EndFinished, reply: strings.Repeat("é", 20000)},
		{line: `echo half; echo broke >&2; exit 3`, end: loop.EndFailed, reply: "half", cause: "code 3: broke"},
		{line: `nonesuch`, end: loop.EndFailed, cause: "nonesuch: command not found"},
		{line: `echo "$LIMIT" >&2; exit 1`, end: loop.EndUsageLimit, cause: limit},
		{line: `echo "$LIMIT"; exit 1`, end: loop.EndUsageLimit, reply: limit, cause: limit},
		{line: `echo "It said: $LIMIT"; exit 1`, end: loop.EndFailed, reply: "It said: " + limit, cause: "code 1"},
		{line: `(echo "$LIMIT"; seq 9) >&2; exit 1`, end: loop.EndFailed, cause: "9"},
		{line: `echo 'Not logged in' >&2; exit 1`, end: loop.EndLogin, cause: "Not logged in"},
	} {
		t.Run(c.line, func(t *testing.T) {
			o := agent.Options{Dir: t.TempDir(), Env: []string{"PATH=/usr/bin:/bin", "LIMIT=" + limit}, Launch: agent.Unconfined}
			s, err := Driver{Line: c.line}.Open(t.Context(), o)
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			got := s.Turn(t.Context(), agent.TurnInput{Prompt: strings.Repeat("x", 300000), Sink: func(e transcript.Entry) {
				if !utf8.ValidString(e.Text) {
					t.Error("a chunk splits a character")
				}
			}})
			if got.End != c.end || got.Reply != c.reply || !strings.Contains(got.Error, c.cause) {
				t.Errorf("got %s, %q, %.100q", got.End, got.Error, got.Reply)
			}
		})
	}
}
