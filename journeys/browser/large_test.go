package browser

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/transcript"
)

// TestLargePages holds pages to a size, which no load on the machine changes,
// and logs how long each takes from the start of its navigation to its paint.
func TestLargePages(t *testing.T) {
	if testing.Short() {
		t.Skip("it is about size, and slow")
	}
	f := almanac(t)
	f.Rondo(0, "until", "Generate", "--check", "test -d gen",
		"--agent", `cmd:mkdir gen; for i in $(seq 5000); do seq $i $((i+19)) >gen/$i.txt; done; echo Done`)
	f.Rondo(0, "until", "Draft", "--check", "true", "--draft")
	id := show(f, "generate").ID
	f.Rondo(0, "server", "stop")
	multiply(t, f, 1000)
	writeTranscript(t, filepath.Join(home.At(f.Home).Logs(id), "build-1.jsonl"), 50<<20)

	b := open(t, f)
	for _, p := range []struct{ name, path, last string }{
		{"a 50 MB transcript", "/loops/" + id + "/steps/build-1", ".transcript .call"},
		{"a 5,000-file diff", "/loops/" + id + "/changes", ".lines"},
		{"a project with 1,000 loops", "/project?project=" + f.Project, ".row:nth-child(1000)"},
		{"the board of that project", "/board", ".ticket"},
	} {
		var took []int
		for range 5 {
			b.goTo("/workers")
			eval[bool](b, "sessionStorage.awaited = %s, true", p.last)
			b.goTo(p.path)
			took = append(took, eval[int](b, "person.painted"))
		}
		slices.Sort(took)
		elements := eval[int](b, `document.querySelectorAll("*").length`)
		t.Logf("%s: %d ms (median of 5, from %d to %d), %d elements", p.name, took[2], took[0], took[4], elements)
		if elements > 15_000 {
			t.Errorf("%s has %d elements", p.name, elements)
		}
	}

	b.goTo("/loops/" + id + "/changes")
	b.press("Next")
	b.see("2 of 100")
	b.goTo("/loops/" + id + "/steps/build-1")
	b.press("Earlier")
	b.see("Latest")
	b.press("Find")
	b.see("992 more")
}

// multiply stores copies of a draft, which is quicker than making each.
func multiply(t *testing.T, f rondotest.Fixture, copies int) {
	records, err := store.Open(t.Context(), home.At(f.Home).Database())
	if err != nil {
		t.Fatal(err)
	}
	defer records.Close()
	loops, err := records.Loops(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	l := loops[slices.IndexFunc(loops, func(l loop.Loop) bool { return l.State == loop.Planning })]
	if err := records.Write(func(tx *store.Tx) {
		for i := range copies {
			l.ID = fmt.Sprint("copy", i)
			l.Slug, l.Spec.Name = l.ID, l.ID
			tx.PutLoop(l)
		}
	}); err != nil {
		t.Fatal(err)
	}
}

// writeTranscript goes past the cap at which a step's own writer would stop.
func writeTranscript(t *testing.T, path string, size int) {
	var file bytes.Buffer
	lines := json.NewEncoder(&file)
	for i := 0; file.Len() < size; i++ {
		at, id := time.Unix(int64(i), 0), fmt.Sprint(i)
		for _, e := range []transcript.Entry{
			{At: at, Kind: transcript.Text, Text: "The **next** thing to try is `" + id + "`."},
			{At: at, Kind: transcript.Tool, ID: id, Text: "go test ./..."},
			{At: at, Kind: transcript.Output, ID: id, Text: "ok  \texample.com/almanac\t0.012s\n"},
			{At: at, Kind: transcript.ToolEnd, ID: id, Text: "exit 0"},
		} {
			if err := lines.Encode(e); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}
