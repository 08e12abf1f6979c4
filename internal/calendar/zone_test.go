package calendar

import (
	"archive/zip"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// allZones lists the zones that Go embeds, less the two that Zone refuses.
func allZones(t *testing.T) []string {
	t.Helper()
	// A test that is built with -trimpath does not know its GOROOT.
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(root)), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	names := each(archive.File, func(f *zip.File) string { return f.Name })
	return slices.DeleteFunc(names, func(name string) bool { return name == "EST" || name == "MST" })
}

func TestEveryZoneInAnyCase(t *testing.T) {
	for _, name := range allZones(t) {
		for _, typed := range []string{name, strings.ToLower(name), strings.ToUpper(name)} {
			if zone, err := Zone(typed); err != nil || zone.String() != name {
				t.Errorf("%q is %v, %v", typed, zone, err)
			}
		}
	}
	for typed, want := range map[string]string{
		"new york": "did you mean America/New_York", "est": "summer time", "": "no time zone", "local": "no time zone", "../x": "no time zone",
	} {
		if _, err := Zone(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want one with %q", typed, err, want)
		}
	}
}

// The oracle watches a zone's clock minute by minute around one of its changes.
func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1500"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	names := allZones(t)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(names).Draw(t, "zone")
		zone, _ := Zone(name)
		around := time.Date(2010, 1, rapid.IntRange(1, 35*365).Draw(t, "day"), 0, 0, 0, 0, zone)
		if _, change := around.ZoneBounds(); !change.IsZero() {
			around = change.Truncate(time.Minute)
		}
		minute := rapid.IntRange(0, 59).Draw(t, "minute")
		hour := (around.Hour() + rapid.IntRange(22, 25).Draw(t, "hour")) % 24
		everyHour := rapid.Bool().Draw(t, "every hour")
		text := fmt.Sprintf("daily %d:%02d", hour, minute)
		if everyHour {
			text = fmt.Sprintf("%d * * * *", minute)
		}

		start, end := around.Add(-2*day), around.Add(2*day)
		var want []time.Time
		for at, reached := start.Add(time.Minute), readingAt(start); !at.After(end); at = at.Add(time.Minute) {
			passed := false
			for reached.Before(readingAt(at)) {
				reached = reached.Add(time.Minute)
				passed = passed || reached.Hour() == hour && reached.Minute() == minute
			}
			if everyHour && at.Minute() == minute || !everyHour && passed {
				want = append(want, at)
			}
		}

		s := mustParse(t, text, name, start)
		if got := s.Upcoming(start, len(want)); !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Fatalf("%q: got %v, want %v", text, got, want)
		}
		// A restart at any moment must find the same next time.
		restart := around.Add(time.Duration(rapid.IntRange(-7200, 7200).Draw(t, "restart")) * time.Second)
		if got, _ := s.Next(restart); !got.Equal(want[slices.IndexFunc(want, restart.Before)]) {
			t.Fatalf("%q after %v: got %v, want the next of %v", text, restart, got, want)
		}
	})
}
