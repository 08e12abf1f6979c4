package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// AlertKind says why a loop tells the person something. Scripts see it in a notice.
type AlertKind string

// The kinds of alert. One of the kind AlertAttention is a finding.
const (
	AlertPaused    AlertKind = "paused"
	AlertAttention AlertKind = "attention"
	AlertFailed    AlertKind = "failed"
	AlertMemory    AlertKind = "memory"
	AlertMissed    AlertKind = "missed"
	AlertNotice    AlertKind = "notice"
)

// alertKinds lists the kinds, the most important first.
var alertKinds = []AlertKind{AlertPaused, AlertAttention, AlertFailed, AlertMemory, AlertMissed, AlertNotice}

// MaxFindings is how many findings a loop's inbox holds. Each keeps its run, so
// further runs are skipped until one is dismissed.
const MaxFindings = 100

// Alert is an entry in the inbox: something that the person has not yet dismissed.
type Alert struct {
	Kind AlertKind `json:"kind"`
	// Run is the number of the run that it is about, or 0 if it is about none.
	Run  int           `json:"run"`
	Text string        `json:"text"`
	Next []next.Action `json:"next,omitempty"`
	At   time.Time     `json:"at"`
	// Earlier counts the entries of its kind that it has replaced.
	Earlier int `json:"earlier,omitempty"`
}

// Alerts is a loop's inbox, oldest first. Its methods return copies.
type Alerts []Alert

// with adds an entry. Each finding has its own, and any other replaces the last of
// its kind. Only a guard runs while its inbox is full, and its findings all say
// that the branch is red, so then they merge too.
func (as Alerts) with(a Alert) Alerts {
	as = slices.Clone(as)
	if a.Kind != AlertAttention || as.full() {
		for i, old := range slices.Backward(as) {
			if old.Kind == a.Kind {
				a.Earlier = old.Earlier + 1
				return append(slices.Delete(as, i, i+1), a)
			}
		}
	}
	return append(as, a)
}

func (as Alerts) without(kind AlertKind) Alerts {
	return slices.DeleteFunc(slices.Clone(as), func(a Alert) bool { return a.Kind == kind })
}

func (as Alerts) full() bool { return len(as)-len(as.without(AlertAttention)) >= MaxFindings }

func (as Alerts) about(run int) bool {
	return slices.ContainsFunc(as, func(a Alert) bool { return a.Run == run })
}

// fill gives a view the entries, the most important first, and of one kind the newest first.
func (as Alerts) fill(v *View) {
	if len(as) == 0 {
		return
	}
	v.Alerts = slices.SortedFunc(slices.Values(as), func(a, b Alert) int {
		return cmp.Or(slices.Index(alertKinds, a.Kind)-slices.Index(alertKinds, b.Kind), b.Run-a.Run)
	})
	if !v.NeedsPerson {
		v.NeedsPerson = true
		v.Alert = &v.Alerts[0]
	}
}

// What happens to the inbox of any loop.
type (
	// Dismiss takes entries out of the inbox: all of them, or those that its fields pick.
	Dismiss struct {
		event
		Run  int
		Kind AlertKind
		// Through spares the entries of later runs, which the person has not seen.
		Through int
	}
	// NoticeFailed says that a notice did not reach the person.
	NoticeFailed struct {
		event
		Title, Cause string
	}
)

func (m *transition) dismiss(e Dismiss) error {
	if e.Kind != "" && !slices.Contains(alertKinds, e.Kind) {
		return fault.Invalid("kind", "there is no kind of entry called %q", text.Clip(string(e.Kind), 40)).Among(text.Strings(alertKinds)...)
	}
	if e.Run > 0 && !m.Alerts.about(e.Run) {
		return fault.NotFound("the inbox has nothing about run %d of %s", e.Run, m.Slug).Then(next.Show.To("See what it has"))
	}
	m.Alerts = slices.DeleteFunc(slices.Clone(m.Alerts), func(a Alert) bool {
		return (e.Run == 0 || a.Run == e.Run) && (e.Kind == "" || a.Kind == e.Kind) && (e.Through == 0 || a.Run <= e.Through)
	})
	return nil
}

// noticeFailed sends no notice of its own, which would fail in the same way.
func (m *transition) noticeFailed(e NoticeFailed) error {
	text := fmt.Sprintf("The notice %q was not delivered. %s", e.Title, text.Sentence(text.Clip(e.Cause, 1000)))
	test := next.TestNotice.To("Once that is mended, send a test notice")
	m.Alerts = m.Alerts.with(Alert{Kind: AlertNotice, Text: text, Next: []next.Action{test}, At: m.in.At})
	return nil
}
