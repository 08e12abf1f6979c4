package rules

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/text"
)

// decision is what the last line of a self-paced tick's reply says.
type decision struct {
	done   bool
	delay  time.Duration
	reason string
}

// readDecision fails with the reason to pause: no delay is ever guessed.
func readDecision(reply string) (decision, error) {
	line, quoted := finalLine(reply)
	value, found := strings.CutPrefix(line, "LOOP_NEXT:")
	if !found || quoted {
		return decision{}, errors.New("the agent made no decision on the next tick, " +
			"with schedule_wakeup or a last line such as `LOOP_NEXT: 5m`")
	}
	word, reason := FirstWord(value)
	d := decision{reason: text.Clip(strings.TrimLeft(reason, "-–—: "), 300)}
	word = strings.TrimRight(word, ".,:")
	d.done = strings.EqualFold(word, "done")
	if d.done {
		return d, nil
	}
	var err error
	if next, _ := FirstWord(reason); durationShape.MatchString(next) {
		word += " " + next // "1h 30m" is not one hour, with a reason.
	}
	d.delay, err = parseInterval(word)
	if err != nil {
		return d, fmt.Errorf("the agent's LOOP_NEXT is invalid: %w", err)
	}
	return d, nil
}

// WithoutDecision returns a reply without its LOOP_NEXT line, which is meant for Rondo. One that cannot be read stays, as the
// loop pauses over it.
func WithoutDecision(reply string) string {
	if _, err := readDecision(reply); err != nil {
		return reply
	}
	reply = strings.TrimSpace(reply)
	return strings.TrimSpace(reply[:strings.LastIndex(reply, "\n")+1])
}

// finalLine returns the last line of Markdown that is not blank, and whether it
// lies in a code fence.
func finalLine(s string) (last string, fenced bool) {
	fence := ""
	for line := range strings.Lines(strings.TrimSpace(s)) {
		last = strings.TrimSpace(line)
		if !strings.HasPrefix(last, "```") && !strings.HasPrefix(last, "~~~") {
			continue
		}
		info := strings.TrimLeft(last, last[:1])
		switch run := last[:len(last)-len(info)]; {
		case fence == "" && !strings.Contains(info, "`"):
			fence = run
		case fence != "" && info == "" && strings.HasPrefix(run, fence):
			fence = ""
		}
	}
	return last, fence != ""
}
