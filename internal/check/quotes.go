package check

import (
	"hash/maphash"
	"math/bits"
	"regexp"
	"strings"
	"sync"
)

const (
	// A line shorter than minQuote turns up by chance, so it counts as quoted
	// only when it stands alone. A longer one counts wherever it appears.
	minQuote = 8
	// A long line is known by pieces of maxQuote, because tools cut such lines.
	maxQuote = 32
)

// Quotes recognises the lines of hidden files in a command's output, where test
// runners print them behind line numbers and markers, indented anew or escaped.
// It keeps only hashes. The zero value is empty; once filled, it is safe for
// concurrent use.
type Quotes struct {
	pieces map[uint64]struct{}
	// lengths has, for the first minQuote bytes of each piece, a bit for its length.
	lengths map[uint64]uint64
}

var seed = maphash.MakeSeed()

func digest(s string) uint64 { return maphash.String(seed, s) }

// Add takes in the content of one hidden file.
func (q *Quotes) Add(content []byte) {
	if q.pieces == nil {
		q.pieces = map[uint64]struct{}{}
		q.lengths = map[uint64]uint64{}
	}
	for line := range strings.Lines(string(content)) {
		line = normalize(line)
		for start := 0; start < len(line); start += maxQuote {
			end := min(start+maxQuote, len(line))
			piece := line[max(end-maxQuote, 0):end]
			q.pieces[digest(piece)] = struct{}{}
			if len(piece) >= minQuote {
				q.lengths[digest(piece[:minQuote])] |= 1 << len(piece)
			}
		}
	}
}

// In reports whether text quotes a hidden file.
func (q *Quotes) In(text string) bool {
	if q == nil {
		return false
	}
	for line := range strings.Lines(text) {
		if q.has(normalize(line)) || q.has(normalize(gutter().ReplaceAllString(line, ""))) {
			return true
		}
	}
	for rest := normalize(text); len(rest) >= minQuote; rest = rest[1:] {
		for lengths := q.lengths[digest(rest[:minQuote])]; lengths != 0; lengths &= lengths - 1 {
			if n := bits.TrailingZeros64(lengths); n <= len(rest) && q.has(rest[:n]) {
				return true
			}
		}
	}
	return false
}

func (q *Quotes) has(piece string) bool {
	_, ok := q.pieces[digest(piece)]
	return ok
}

// gutter matches what is printed before a line of source: "> 12 |" by jest and
// rustc, ">" and "E" by pytest, "+" and "-" by diffs and traces, "file:12:" by grep.
var gutter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(>?\s*\d+\s*[|│]|[<>+-]+|E\s|\S+:\d+:)`)
})

var unescape = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		`\u003c`, "<", `\u003e`, ">", `\u0026`, "&",
		`\\t`, "", `\\n`, "", `\t`, "", `\n`, "", `\r`, "", `\`, "", "\ufeff", "",
	)
})

// normalize returns a line without what changes when it is quoted: spaces and escapes.
func normalize(line string) string {
	return strings.Join(strings.Fields(unescape().Replace(strings.ToValidUTF8(line, "\ufffd"))), "")
}
