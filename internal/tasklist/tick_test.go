package tasklist

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

var exported = cmpopts.IgnoreUnexported(List{}, Task{})

func tick(t *testing.T, l List, ids ...string) string {
	t.Helper()
	data, err := l.Tick(ids...)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestATickChangesOnlyItsBoxes(t *testing.T) {
	const kiro = "- [ ] 1. Parse\n  - [%s] 1.1 Years\n  - [ ] 1.2 Weeks\n  - [ ]* 1.3 Fuzz it\n"
	open, last := strings.Replace(kiro, "%s", " ", 1), strings.Replace(kiro, "%s", "X", 1)
	for _, c := range []struct{ before, id, after string }{
		{"- [ ] Parse [ ]\r\n\t- [ ] Years  \n- [ ] Caf\xe9", "1", "- [x] Parse [ ]\r\n\t- [x] Years  \n- [ ] Caf\xe9"},
		{"- [] Parse\n  - [\u00a0] Years", "1", "- [x] Parse\n  - [x] Years"},
		{open, "1.2", "- [ ] 1. Parse\n  - [ ] 1.1 Years\n  - [x] 1.2 Weeks\n  - [ ]* 1.3 Fuzz it\n"},
		{last, "1.2", "- [x] 1. Parse\n  - [X] 1.1 Years\n  - [x] 1.2 Weeks\n  - [ ]* 1.3 Fuzz it\n"},
		{"### Task 1: A\n- [ ] a\n- [ ] b\n### Task 2: B\n- [ ] c", "1", "### Task 1: A\n- [x] a\n- [x] b\n### Task 2: B\n- [ ] c"},
		{`{"userStories":[{"passes" : false,"title":"A"},]}`, "1", `{"userStories":[{"passes" : true,"title":"A"},]}`},
		{"{\"userStories\":[{\n\t\"title\": \"A\"\n}]}", "1", "{\"userStories\":[{\n\t\"title\": \"A\",\n\t\"passes\": true\n}]}"},
	} {
		if got := tick(t, parse(t, "PLAN", c.before), c.id); got != c.after {
			t.Errorf("ticking %s gave\n%q, want\n%q", c.id, got, c.after)
		}
	}
}

func TestUntickOpensATaskAndItsParent(t *testing.T) {
	got, err := parse(t, "tasks.md", "- [x] 1. Parse\n- [x] 1.1 Years\n- [x] 1.2 Weeks\n").Untick("1.1")
	if want := "- [ ] 1. Parse\n- [ ] 1.1 Years\n- [x] 1.2 Weeks\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHowAListWasSavedMakesNoDifference(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			s, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			return s
		}
	}
	for way, save := range map[string]func(string) string{
		"BOM":       func(s string) string { return "\ufeff" + s },
		"CRLF":      strings.NewReplacer("\n", "\r\n").Replace,
		"CR":        strings.NewReplacer("\n", "\r").Replace,
		"UTF-16 LE": utf16(unicode.LittleEndian),
		"UTF-16 BE": utf16(unicode.BigEndian),
	} {
		for _, s := range samples {
			clean, saved := parse(t, s.name, s.text), parse(t, s.name, save(s.text))
			if diff := cmp.Diff(clean, saved, exported); diff != "" {
				t.Errorf("%s with %s:\n%s", s.name, way, diff)
			}
			for i, task := range clean.Tasks {
				ticked := tick(t, saved, task.ID)
				if ticked != save(tick(t, clean, task.ID)) || !parse(t, s.name, ticked).Tasks[i].Done {
					t.Errorf("%s with %s: ticking %s gave %q", s.name, way, task.ID, ticked)
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range samples {
		f.Add([]byte(s.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := Parse("PLAN", data)
		if err != nil {
			return
		}
		for i, task := range l.Tasks[:min(len(l.Tasks), 5)] {
			after := parse(t, "PLAN", tick(t, l, task.ID)).Tasks
			if len(after) != len(l.Tasks) || !after[i].Done {
				t.Fatalf("ticking %s gave %+v", task.ID, after)
			}
		}
	})
}
