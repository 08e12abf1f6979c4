package loop

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var chatNoon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

// Each order reads "verb|interval|life|prompt"; an error is given by a part of its text.
var loopOrders = map[string]string{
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

	"29s x": "30s to 1d", "1.5m x": "30s to 1d", "2d x": "30s to 1d", "0m x": "30s to 1d", "-5m x": "30s to 1d", "1h30m x": "30s to 1d",
	"5min x": "30s to 1d", "500ms x": "30s to 1d", "1w x": "30s to 1d", "99999999999999999999d x": "30s to 1d", "131071d x": "30s to 1d",
	"5m":                             "what to repeat",
	"5m /LOOP 1m x":                  "cannot start a /loop",
	"--until 8d x":                   "7 days",
	"5m x --until 8d":                "7 days",
	"--until 2027-03-01T11:00:00Z x": "in the future",
	"--until soon x":                 "not a time",
	"--until":                        "not a time",
}

func TestParseLoop(t *testing.T) {
	for text, want := range loopOrders {
		o, err := ParseLoop(text, chatNoon)
		got := string(o.Verb)
		if o.Verb == LoopStart {
			got = fmt.Sprintf("|%s|%s|%s", o.Every, Duration(o.Ends.Sub(chatNoon)), o.Prompt)
		}
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzParseLoop(f *testing.F) {
	for text := range loopOrders {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		o, err := ParseLoop(text, chatNoon)
		if err != nil || o.Verb != LoopStart {
			return
		}
		first, _ := FirstWord(o.Prompt)
		if first == "" || strings.EqualFold(first, "/loop") || !strings.Contains(text, o.Prompt) {
			t.Errorf("prompt %q", o.Prompt)
		}
		if every := o.Every.Std(); every != 0 && (every < minInterval || every > maxInterval) {
			t.Errorf("interval %v", every)
		}
		if life := o.Ends.Sub(chatNoon); life <= 0 || life > longLife {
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
