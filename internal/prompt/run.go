package prompt

import (
	"fmt"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// Run returns the prompt of a scheduled loop's current run, given its memory
// and what there is to say of its destination.
func Run(l loop.Loop, memory, destination string) (string, error) {
	p := l.Scheduled.ActiveRun
	data := struct {
		*loop.ActiveRun
		Memory, Destination, Now, LastRun string
		MemoryKiB                         int
		RequestURL                        string
		Waiting                           []loop.Child
	}{ActiveRun: p, Memory: memory, Destination: destination, Now: calendar.Moment(p.StartedAt, p.Spec.TZ), MemoryKiB: loop.MaxMemory >> 10}
	data.RequestURL, data.Waiting = l.Scheduled.Request.URL, l.OpenLandings()
	if seen := l.Scheduled.Seen; seen.Commit != "" {
		data.LastRun = calendar.Moment(seen.At, p.Spec.TZ)
	}
	return render("run", data)
}

// Repair returns the goal of the loop that mends what a guard has found, given
// the subject of the first bad commit. The checks' output is left to that loop's
// own baseline, which knows what of it a builder may see.
func Repair(l loop.Loop, subject, notes string) (string, error) {
	p := l.Scheduled.ActiveRun
	var failures []string
	for i, c := range p.Commands() {
		failures = append(failures, fmt.Sprintf("%s (%s)", text.Clip(c.About, 200), p.Search.Failures[i].Cause))
	}
	return render("repair", struct {
		*loop.ActiveRun
		Failures              []string
		Blame, Subject, Notes string
	}{p, failures, l.Blame(), subject, text.Clip(notes, spec.MaxText)})
}
