package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/transcript"
)

// item is one thing to show of a transcript: a message, or a call with its output.
type item struct {
	transcript.Entry
	// output comes in chunks, and result once the call has ended.
	output []string
	result string
	ended  bool
}

// key keeps an item open or shut while the transcript grows.
func (it item) key() string { return fmt.Sprintf("item-%s-%d", it.Kind, it.At.UnixNano()) }

func (it item) printed() string { return strings.Trim(strings.Join(it.output, ""), "\n") }

// brief reports whether the result fits beside the call's title.
func (it item) brief() bool { return len(it.result) <= 28 && !strings.Contains(it.result, "\n") }

func (it item) icon(live bool) statusIcon {
	switch {
	case it.Failed:
		return failed
	case it.ended:
		return passed
	case live:
		return working
	}
	return resting
}

func items(entries []transcript.Entry) (all []item) {
	calls := map[string]int{}
	for _, e := range transcript.Join(entries) {
		switch e.Kind {
		case transcript.Spent:
		case transcript.Tool:
			calls[e.ID], all = len(all), append(all, item{Entry: e})
		case transcript.Output, transcript.ToolEnd:
			i, begun := calls[e.ID]
			if !begun { // It began on an earlier page.
				i = len(all)
				calls[e.ID], all = i, append(all, item{Entry: transcript.Entry{At: e.At, Kind: transcript.Tool, Text: "Output, continued"}})
			}
			if call := &all[i]; e.Kind == transcript.Output {
				call.output = append(call.output, e.Text)
			} else {
				call.result, call.Failed, call.ended = e.Text, e.Failed, true
			}
		default:
			if strings.TrimSpace(e.Text) != "" {
				all = append(all, item{Entry: e})
			}
		}
	}
	return all
}

// maxTail is how many items a timeline shows of one step.
const maxTail = 14

// abridged leaves out the prompt, and a rerun that failed in the same way. The full transcript has both.
func abridged(all []item) []item {
	all = where(all, func(it item) bool { return it.Kind != transcript.Prompt })
	return last(slices.CompactFunc(all, func(a, b item) bool {
		return a.Failed && b.Failed && a.Text == b.Text && a.result == b.result && a.printed() == b.printed()
	}), maxTail)
}

func (it item) clipped(limit int) item {
	it.Text, it.output = transcript.Clip(it.Text, limit), []string{transcript.Clip(it.printed(), limit)}
	return it
}

// body is what a call shows when it is opened.
func (it item) body() string {
	if it.brief() {
		return it.printed()
	}
	return strings.Trim(it.printed()+"\n"+it.result, "\n")
}
