package transcript_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rondo/rondo/internal/transcript"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, path string, entries ...transcript.Entry) {
	t.Helper()
	w := must(transcript.Open(path))
	for _, e := range entries {
		w.Write(e)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

func texts(entries []transcript.Entry) (out []string) {
	for _, e := range entries {
		out = append(out, e.Text)
	}
	return out
}

func TestPagesCoverTheFileInBothDirections(t *testing.T) {
	path := filepath.Join(t.TempDir(), "logs", "1.jsonl")
	if page := must(transcript.Last(path, 100)); len(page.Entries) != 0 {
		t.Fatalf("a missing file has entries: %v", page)
	}
	var want []string
	for i := range 40 {
		want = append(want, fmt.Sprint(i, strings.Repeat("é\n", i*i)))
		write(t, path, transcript.Entry{Kind: transcript.Notice, Text: want[i]})
	}
	if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("mode = %v", mode)
	}
	for _, limit := range []int{0, 300, 5000, 1 << 20} {
		var forward []string
		for page := must(transcript.Read(path, 0, limit)); len(page.Entries) > 0; page = must(transcript.Read(path, page.Next, limit)) {
			forward = append(forward, texts(page.Entries)...)
		}
		var backward []string
		for page := must(transcript.Last(path, limit)); len(page.Entries) > 0; page = must(transcript.Before(path, page.Start, limit)) {
			backward = append(texts(page.Entries), backward...)
		}
		if !slices.Equal(forward, want) || !slices.Equal(backward, want) {
			t.Errorf("limit %d: %d entries forward and %d backward, want the 40 written", limit, len(forward), len(backward))
		}
	}
}

func TestATornLineLosesNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t")
	const whole = `{"kind":"text","text":"one"}` + "\n"
	if err := os.WriteFile(path, []byte(whole+`{"kind":"te`), 0o600); err != nil {
		t.Fatal(err)
	}
	if page := must(transcript.Last(path, 1)); page.Next != int64(len(whole)) || len(page.Entries) != 1 {
		t.Errorf("Last = %+v", page)
	}
	write(t, path, transcript.Entry{Kind: transcript.Text, Text: "two"})
	if got := texts(must(transcript.Read(path, 0, 1000)).Entries); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("got %q", got)
	}
}

func TestLongEntriesAreBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t")
	long := "a" + strings.Repeat("日本", transcript.MaxText)
	write(t, path, transcript.Entry{Kind: transcript.Text, Text: long}, transcript.Entry{Kind: transcript.Tool, Text: long + "end"})
	entries := must(transcript.Read(path, 0, 1<<30)).Entries
	for _, e := range entries {
		if len(e.Text) > transcript.MaxText || strings.ContainsRune(e.Text, utf8.RuneError) {
			t.Fatalf("an entry of %d bytes is too long or broke a character", len(e.Text))
		}
	}
	joined := transcript.Join(entries)
	if len(joined) != 2 || joined[0].Text != long || !strings.HasSuffix(joined[1].Text, "end") {
		t.Errorf("joined into %d entries, or lost text", len(joined))
	}
}

func TestAFloodKeepsItsEndAndTheReply(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t")
	flood := slices.Repeat([]transcript.Entry{{Kind: transcript.Output, Text: strings.Repeat("x", 1<<20)}}, 100)
	write(t, path, slices.Concat(flood, []transcript.Entry{{Kind: transcript.Text, Text: "the reply"}},
		flood, []transcript.Entry{{Kind: transcript.Output, Text: "last line"}})...)
	if size := must(os.Stat(path)).Size(); size > transcript.MaxSize+512<<10 {
		t.Errorf("size = %d", size)
	}
	end := strings.Join(texts(must(transcript.Last(path, 300<<10)).Entries), "")
	for _, want := range []string{"has reached 16 MiB", "bytes left out]the reply", "xlast line"} {
		if !strings.Contains(end, want) {
			t.Errorf("the end lacks %q", want)
		}
	}
}

func TestSafe(t *testing.T) {
	for in, want := range map[string]string{
		"\x1b[1;31mFAIL\x1b[0m\tx\r\n":   "FAIL\tx\n",
		"a\x1b]52;c;cm0gLXJm\x07b":       "ab",
		"\x1b]0;never closed\nstill due": "]0;never closed\nstill due",
		"rm -rf\rls\b\u009b2J\u202e":     "rm -rf\nls2J",
		"\x9b2J héllo":                   "\ufffd2J héllo",
	} {
		if got := transcript.Safe(in); got != want {
			t.Errorf("Safe(%q) = %q, want %q", in, got, want)
		}
		for i := range len(in) {
			got := transcript.Safe(in[:i]) + transcript.Safe(in[i:])
			if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
				t.Errorf("%q split at %d gives %q", in, i, got)
			}
		}
	}
}
