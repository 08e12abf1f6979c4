package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

// Each command reads "verb|interval|life|prompt"; an error is given by a part of its text.
var loopCommands = map[string]string{
	"5m is CI green yet?":            "|5m|12h|is CI green yet?",
	"  30S\n two\nlines ":            "|30s|12h|two\nlines",
	"86400s x":                       "|1d|7d|x",
	"1h x":                           "|1h|12h|x",
	"10m /review main.go":            "|10m|12h|/review main.go",
	"2fa status":                     "|0s|12h|2fa status",
	"5 things to check":              "|0s|12h|5 things to check",
	"list the jobs":                  "|0s|12h|list the jobs",
	"5m stop":                        "|5m|12h|stop",
	"LIST":                           "list",
	" stop ":                         "stop",
	"":                               "help",
	"--until 18:00 5m x":             "|5m|6h|x",
	"5m --until=2h x":                "|5m|2h|x",
	"5m --until 6 pm x":              "|5m|6h|x",
	"--until tomorrow 9:00 x":        "|0s|21h|x",
	`--until "tomorrow 9:00" 1d x`:   "|1d|21h|x",
	"5m x --until 7d":                "|5m|7d|x",
	"--until 2027-03-02T12:00:00Z x": "|0s|1d|x",
	"5m read git log --until v2":     "|5m|12h|read git log --until v2",

	"every 5m x": "|5m|12h|x", "5 minutes x": "|5m|12h|x", "Every 2 hours: x": "|2h|7d|x", "5min x": "|5m|12h|x",
	"every hour x": "|1h|12h|x", "every 5m --until 2h x": "|5m|2h|x", "every test passes": "|0s|12h|every test passes",
	"5 modules to check": "|0s|12h|5 modules to check", "status of CI": "|0s|12h|status of CI",
	"status": "list", "ls": "list", "cancel the loop": "stop", "--help": "help", "pause": "no /loop pause",
	"every few minutes x": "30s to 1d", "every 5 x": "30s to 1d", "every 2 weeks x": "30s to 1d",

	"29s x": "30s to 1d", "1.5m x": "30s to 1d", "2d x": "30s to 1d", "0m x": "30s to 1d", "-5m x": "30s to 1d", "1h30m x": "30s to 1d",
	"1h 30m x": "30s to 1d", "500ms x": "30s to 1d", "1w x": "30s to 1d", "99999999999999999999d x": "30s to 1d", "131071d x": "30s to 1d",
	"5m":                             "what to repeat",
	"5m /LOOP 1m x":                  "cannot start a /loop",
	"--until 8d x":                   "7 days",
	"5m x --until 8d":                "7 days",
	"--until 2027-03-01T11:00:00Z x": "in the future",
	"--until soon x":                 "not a time",
	"--until":                        "not a time",
}

func TestParseLoop(t *testing.T) {
	for s, want := range loopCommands {
		o, err := ParseLoop(s, noon)
		got := string(o.Verb)
		if o.Verb == LoopStart {
			got = fmt.Sprintf("|%s|%s|%s", o.Every, spec.Duration(o.Ends.Sub(noon)), o.Prompt)
		}
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%q gives %q, %v; want %q", s, got, err, want)
		}
	}
}

func FuzzParseLoop(f *testing.F) {
	for s := range loopCommands {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		o, err := ParseLoop(s, noon)
		if err != nil || o.Verb != LoopStart {
			return
		}
		first, _ := FirstWord(o.Prompt)
		if first == "" || strings.EqualFold(first, "/loop") || !strings.Contains(s, o.Prompt) {
			t.Errorf("prompt %q", o.Prompt)
		}
		if every := o.Every.Std(); every != 0 && (every < minInterval || every > maxInterval) {
			t.Errorf("interval %v", every)
		}
		if life := o.Ends.Sub(noon); life <= 0 || life > longLife {
			t.Errorf("life %v", life)
		}
	})
}

var decisions = map[string]string{
	"LOOP_NEXT: 5m":                        "5m0s ",
	"Well.\r\nLOOP_NEXT:1d - slow\r\n\r\n": "24h0m0s slow",
	"LOOP_NEXT: Done. It is green":         "done It is green",
	"```\ncode\n```\nLOOP_NEXT: 30s":       "30s ",
	"```a``` is inline\nLOOP_NEXT: 30s":    "30s ",
	"```\nLOOP_NEXT: 5m\n```":              "none",
	"````\n```\nLOOP_NEXT: 5m":             "none",
	"~~~\n```\nLOOP_NEXT: 5m":              "none",
	"```\n```go\nLOOP_NEXT: 5m":            "none",
	"> LOOP_NEXT: 5m":                      "none",
	"I could say LOOP_NEXT: 5m":            "none",
	"LOOP_NEXT:":                           "none",
	"LOOP_NEXT: 5":                         "none",
	"LOOP_NEXT: 2d":                        "none",
}

func TestReadDecision(t *testing.T) {
	for reply, want := range decisions {
		d, err := readDecision(reply)
		got := d.delay.String() + " " + d.reason
		if err != nil {
			got = "none"
		} else if d.done {
			got = "done " + d.reason
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", reply, got, want)
		}
	}
}

func FuzzReadDecision(f *testing.F) {
	for reply := range decisions {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if d, err := readDecision(reply); err == nil && !d.done && (d.delay < minInterval || d.delay > maxInterval) {
			t.Errorf("delay %v", d.delay)
		}
		if _, err := readDecision(strings.Repeat("~", len(reply)+3) + "\n" + reply); err == nil {
			t.Error("a line inside a fence was obeyed")
		}
	})
}
