package agent

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/rondo/rondo/internal/loop"
)

var classes = map[loop.End][]string{
	loop.EndUsageLimit: {
		"You've hit your limit · resets 7am",
		"You’ve hit your session limit ∙ resets 7:30am (Europe/Zurich)",
		"You've hit your weekly limit - resets Aug 3, 7am",
		"You've hit your 5-hour limit · resets 9:06am (UTC)",
		"You've hit your Opus limit · resets 7pm",
		"You're out of extra usage · resets 9pm",
		"You're out of usage credits · resets 9pm",
		"Claude AI usage limit reached|1762952400",
		"You've hit your usage limit. Upgrade to Pro, or purchase more credits or try again at 8:00 PM.",
		"You've hit your usage limit. Try again later.",
		"You have exhausted your capacity on this model. Your quota will reset after 21h34m10s.",
		"You have exhausted your daily quota on this model.",
		"Reconnecting... 5/5\nERROR: You've hit your usage limit.\n    at main.js:1",
		"OUT OF JUICE",
	},
	loop.EndBilling: {
		"You've hit your monthly spend limit", "You’ve hit your org’s monthly spend limit · resets Feb 1",
		"Your org is out of usage · add funds to continue", "Your seat type doesn't include usage credits",
		"Your usage allocation has been disabled by your admin", "Your group's usage limit is set to $0",
		"Credit balance is too low", "Your workspace is out of credits",
		"Quota exceeded", "Quota exceeded. Check your plan and billing details.",
	},
	loop.EndLogin: {
		"Not logged in", "Not logged in · Please run /login", "Invalid API key", "OAuth token has expired",
		"API Error: 401", "401", "unexpected status 401 Unauthorized", "Your access token could not be refreshed",
		"API key not valid. Please pass a valid API key.",
	},
	loop.EndOutage: {
		"Server is temporarily limiting requests (not your usage limit)", "API Error: 529 Overloaded", "API Error: 500 Boom",
		"API Error: Connection refused — a firewall or proxy may be blocking it (ECONNREFUSED)",
		"unexpected status 503 Service Unavailable", "We’re currently experiencing high demand, which may cause temporary errors.",
		"Internal error: Overloaded", "Internal error: Cannot connect to API: Unable to connect.",
		`{"error":{"code":500,"message":"Boom"}}`, "exception TypeError: fetch failed sending request",
		"curl: (6) Could not resolve host: model.example",
	},
	loop.EndFailed: {
		"", "API Error: 400 prompt is too long", "503 tests failed", "panic at main.go:529", "the function is overloaded twice",
		"Reconnecting... 2/5", "Reconnecting... 2/5 (unexpected status 401 Unauthorized)",
		"Attempt 1 failed: You have exhausted your capacity. Your quota will reset after 2s. Retrying after 2000ms",
		"lines 418-429 of ratelimit.go", "panic at main.go:401", "401 tests failed",
		"write notes.txt: Disk quota exceeded", "You are not logged in to any GitHub hosts",
	},
}

func TestClassify(t *testing.T) {
	for want, texts := range classes {
		for _, text := range texts {
			if got := Classify(text, time.Now(), []string{`out of \w+ce`}); got.End != want || got.Message != text {
				t.Errorf("%q: got %+v, want %s", text, got, want)
			}
		}
	}
}

func TestIsRefusal(t *testing.T) {
	for text, want := range map[string]bool{
		"You've hit your limit · resets 7am\n":         true,
		"Invalid API key · Please run /login":          true,
		"API Error: 529 Overloaded":                    true,
		"The log says: You've hit your limit":          false,
		"Invalid API key is what the test prints.\nSo": false,
		"": false,
	} {
		if IsRefusal(text, nil) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

var resetTimes = []struct{ text, now, want string }{
	{"resets 10am", "2026-08-01 09:00", "2026-08-01 10:00"},
	{"resets 10am", "2026-08-01 10:03", ""},
	{"resets 11:55pm", "2026-08-01 00:02", ""},
	{"resets 2:30am", "2026-08-01 23:00", "2026-08-02 02:30"},
	{"resets 12am", "2026-08-31 20:00", "2026-09-01 00:00"},
	{"resets 12pm", "2026-08-01 08:00", "2026-08-01 12:00"},
	{"resets 14:30", "2026-08-01 08:00", "2026-08-01 14:30"},
	{"resets 7am", "2027-03-13 23:00", "2027-03-14 07:00"}, // the clocks change between
	{"resets 7:30am (Europe/Zurich)", "2026-08-01 23:00", "2026-08-02 01:30"},
	{"resets 7am (Nowhere/Land)", "2026-08-01 23:00", ""},
	{"resets Aug 3, 7am (UTC)", "2026-08-01 09:00", "2026-08-03 03:00"},
	{"resets Aug 3 at 7pm", "2026-08-01 09:00", "2026-08-03 19:00"},
	{"resets Aug 3, 7am", "2026-08-03 07:03", ""},
	{"resets Jan 2", "2026-12-30 09:00", "2027-01-02 00:00"},
	{"resets Jan 2, 7am", "2026-12-30 09:00", "2027-01-02 07:00"},
	{"resets Dec 31, 11pm", "2027-01-01 00:10", ""},
	{"usage limit reached|1762952400", "2025-11-12 06:00", "2025-11-12 08:00"},
	{"usage limit reached|1762952400", "2026-08-01 06:00", ""},
	{"or try again at 8:00 PM.", "2026-08-01 09:00", "2026-08-01 20:00"},
	{"Try again at 8:00\u202fPM.", "2026-08-01 09:00", "2026-08-01 20:00"},
	{"try again at Jul 23rd, 2026 4:15 AM.", "2026-07-20 09:00", "2026-07-23 04:15"},
	{"try again in 2 days 17 hours 14 minutes.", "2026-08-01 00:00", "2026-08-03 17:14"},
	{"try again in 1 hour, 5 minutes", "2026-08-01 00:00", "2026-08-01 01:05"},
	{"Your quota will reset after 21h34m60s.", "2026-08-01 00:00", "2026-08-01 21:35"},
	{"try again in 999999 days", "2026-08-01 00:00", ""},
	{"try again later", "2026-08-01 00:00", ""},
}

func TestResetTime(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	at := func(text string) time.Time {
		parsed, _ := time.ParseInLocation("2006-01-02 15:04", text, zone)
		return parsed
	}
	for _, c := range resetTimes {
		if got := ResetTime(c.text, at(c.now)); !got.Equal(at(c.want)) {
			t.Errorf("%q at %s: got %v, want %q", c.text, c.now, got.In(zone), c.want)
		}
	}
}

func FuzzClassify(f *testing.F) {
	for _, texts := range classes {
		for _, text := range texts {
			f.Add(text, "", uint32(1798880774))
		}
	}
	for _, c := range resetTimes {
		f.Add("You've hit your limit, "+c.text, "(", uint32(1785542400))
	}
	f.Fuzz(func(t *testing.T, text, pattern string, epoch uint32) {
		now := time.Unix(int64(epoch), 0)
		got := Classify(text, now, []string{pattern})
		if classes[got.End] == nil {
			t.Fatalf("end %q", got.End)
		}
		if wait := got.ResetAt.Sub(now); !got.ResetAt.IsZero() && (got.End != loop.EndUsageLimit || wait <= 0 || wait > longestLimit) {
			t.Fatalf("%s with a wait of %v", got.End, wait)
		}
	})
}
