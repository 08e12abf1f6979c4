package check

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// maxMeasured is how much of an output's end is searched for its number.
const maxMeasured = 1 << 20

// measure reads a number from the end of an output.
type measure struct {
	pick *regexp.Regexp
	tail []byte
}

func (m *measure) Write(b []byte) (int, error) {
	m.tail = append(m.tail, b...)
	if len(m.tail) > 2*maxMeasured {
		m.tail = append(m.tail[:0], m.tail[len(m.tail)-maxMeasured:]...)
	}
	return len(b), nil
}

func (m *measure) explain() []string { return nil }

func (m *measure) conclude(result *loop.CheckResult) string {
	text := transcript.Safe(string(m.tail))
	if m.pick == nil {
		// An earlier line's number would be a wrong result that looks right.
		text = strings.TrimSpace(text)
		text = lastGroup(number(), text[strings.LastIndexByte(text, '\n')+1:])
		if text == "" {
			return "its last line holds no number; end with one, or give a pattern that picks it out"
		}
	} else {
		text = strings.TrimSpace(lastGroup(m.pick, text))
		if text == "" {
			return "the pattern picked nothing from its output"
		}
	}
	if thousands().MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	value, err := strconv.ParseFloat(text, 64)
	// ParseFloat also takes NaN and Inf, which no score can be compared with.
	if err != nil || !strings.ContainsAny(text, "0123456789") {
		return fmt.Sprintf("%.20q is not a number like 1234.5", text)
	}
	result.Values = []float64{value}
	return ""
}

var (
	// The hyphen in "run-5" is no minus sign, nor is "...5" a half. Commas are
	// taken in, so that "1,5" is refused instead of being read as 5.
	number = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\.\.+)?((?:\B-)?(?:\B\.)?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?)`)
	})
	thousands = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`) })
)

// lastGroup returns the first group of the last match, or all of it if the
// pattern has no group.
func lastGroup(re *regexp.Regexp, text string) string {
	matches := re.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return ""
	}
	return matches[len(matches)-1][min(1, re.NumSubexp())]
}
