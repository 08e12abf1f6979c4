package prompt

import (
	"testing"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

func scheduledLoop() (loop.Loop, *loop.ActiveRun) {
	s := spec.Defaults(spec.KindScheduled)
	s.Text, s.TZ = "Point out anything risky in what landed", "Europe/Madrid"
	l := loop.New("id", "review", "/project", s, time.Time{})
	l.Scheduled.ActiveRun = &loop.ActiveRun{
		Run:  loop.Run{Number: 1, From: "main", Base: "bbbb", StartedAt: time.Date(2027, 3, 2, 8, 0, 0, 0, time.UTC)},
		News: loop.News{From: "aaaa", To: "bbbb", Count: 3}, Spec: s,
	}
	return l, l.Scheduled.ActiveRun
}

func TestRunPrompts(t *testing.T) {
	l, p := scheduledLoop()
	text, err := Run(l, "", "")
	golden(t, "run-first", text, err)

	l.Scheduled.Seen = loop.BranchState{Commit: "aaaa", At: p.StartedAt.AddDate(0, 0, -1)}
	p.Number, p.Remembers, p.Spec.Permission, p.Spec.If, p.GateOutput = 2, true, spec.ReadOnly, "./new-issues.sh", "#41 Crash on start"
	text, err = Run(l, "- The parser's ```fuzz``` test is known to be slow.\n", "Use the destination db.")
	golden(t, "run-later", text, err)

	p.Spec.If, p.News = "", loop.News{To: "cccc", Count: 1, Rewritten: true, Stale: "The last copy of main is used, and may be stale."}
	text, err = Run(l, "", "")
	golden(t, "run-rewritten", text, err)
}

func TestRepairPrompt(t *testing.T) {
	l, p := scheduledLoop()
	p.Spec.Text, p.Spec.Check = "Make the parser accept ISO week dates", []spec.Command{{Run: "go vet ./..."}, {Run: "go test ./..."}}
	p.Search = loop.Search{Checked: true, Suspects: []string{"abab"},
		Failures: []loop.CheckResult{{ID: 2, Cause: "exit 1", Extract: "a hidden line"}}}
	text, err := Repair(l, "Simplify the week rule", "Week 53 needs the year of its Thursday.")
	golden(t, "repair", text, err)
}
