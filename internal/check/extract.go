package check

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/check/runners"
	"github.com/rondo/rondo/internal/loop"
)

const (
	// maxExtract bounds the lines of one extract, at about 1,500 tokens.
	maxExtract   = 6000
	maxShownLine = 400
	// More of a line is kept than shown, to recognise a quote that the cut would split.
	maxKeptLine = 2048

	headLines    = 20
	tailLines    = 200
	notableLines = 150
	// What is kept around a line that mentions a failure.
	linesBefore, linesAfter = 3, 8
)

// extract keeps the lines of an output that are most likely to say what went
// wrong: the first failures with their surroundings, the end and the start.
type extract struct {
	lines runners.Lines
	count int
	head  []numbered
	// notable holds the first failures, since later ones often follow from them.
	notable []numbered
	// until is the last line that belongs to the latest failure.
	until int
	tail  [tailLines][]byte
	lower []byte
}

type numbered struct {
	number int
	text   string
}

func (e *extract) Write(b []byte) (int, error) {
	e.lines.Split(b, maxKeptLine, e.add)
	return len(b), nil
}

func (e *extract) conclude(*loop.CheckResult) string { return "" }
func (e *extract) explain() []string                 { return nil }

func (e *extract) add(line []byte) {
	e.count++
	slot := &e.tail[e.count%tailLines]
	*slot = append((*slot)[:0], line...)
	if e.count <= headLines {
		e.head = append(e.head, e.recent(e.count))
	}
	if len(e.notable) >= notableLines {
		return
	}
	if e.mentionsFailure(line) {
		for n := max(e.count-linesBefore, e.until+1); n < e.count; n++ {
			e.notable = append(e.notable, e.recent(n))
		}
		e.until = e.count + linesAfter
	}
	if e.count <= e.until {
		e.notable = append(e.notable, e.recent(e.count))
	}
}

func (e *extract) recent(n int) numbered { return numbered{n, string(e.tail[n%tailLines])} }

var (
	failureWords = []string{
		"fail", "error", "panic", "assert", "expected", "exception", "traceback", "fatal", "undefined", "not ok", "✕", "✖", "●",
	}
	// A test that passes often has "error" in its name.
	successWords = []string{"--- pass", "=== run", "=== pause", "=== cont", " passed ", "... ok", "✓", "✔", " 0 failed", "failures: 0"}
)

func (e *extract) mentionsFailure(line []byte) bool {
	if len(line) < len("fail") {
		return false
	}
	e.lower = append(e.lower[:0], line...)
	for i, c := range e.lower {
		if 'A' <= c && c <= 'Z' {
			e.lower[i] += 'a' - 'A'
		}
	}
	has := func(word string) bool { return bytes.Contains(e.lower, []byte(word)) }
	return slices.ContainsFunc(failureWords, has) && !slices.ContainsFunc(successWords, has) && !bytes.HasPrefix(e.lower, []byte("ok "))
}

// text returns the extract, with a mark wherever lines are left out. Show
// gives each line's form, or refuses it.
func (e *extract) text(show func(string) (string, bool)) string {
	e.lines.Flush(e.add)
	var newestFirst []numbered
	for n := e.count; n > max(e.count-tailLines, 0); n-- {
		newestFirst = append(newestFirst, e.recent(n))
	}

	chosen, size := map[int]string{}, 0
	choose := func(lines []numbered, budget int) {
		for _, line := range lines {
			if _, have := chosen[line.number]; have {
				continue
			}
			shown, ok := show(line.text)
			if !ok {
				continue
			}
			if size+len(shown)+1 > budget {
				return
			}
			chosen[line.number] = shown
			size += len(shown) + 1
		}
	}
	choose(newestFirst, maxExtract/4)
	choose(e.notable, maxExtract*9/10)
	choose(e.head, maxExtract)
	choose(newestFirst, maxExtract)

	var b strings.Builder
	last := 0
	for _, n := range append(slices.Sorted(maps.Keys(chosen)), e.count+1) {
		switch gap := n - last - 1; {
		case gap == 1:
			b.WriteString("[1 line left out]\n")
		case gap > 1:
			fmt.Fprintf(&b, "[%d lines left out]\n", gap)
		}
		b.WriteString(chosen[n] + "\n")
		last = n
	}
	return strings.Trim(b.String(), "\n")
}
