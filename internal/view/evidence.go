package view

import (
	"fmt"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

// EvidenceLines says what is known of the loop's present work.
func EvidenceLines(l loop.Loop) []loop.EvidenceLine {
	g := l.Goal
	e := g.Proof.Evidence
	var lines []loop.EvidenceLine
	add := func(tone loop.Tone, format string, args ...any) {
		lines = append(lines, loop.EvidenceLine{Tone: tone, Text: fmt.Sprintf(format, args...)})
	}
	if !g.Proof.Originals {
		return nil
	}
	old := e.Passed - e.Added
	for _, c := range e.Changes {
		if c.Kind == loop.TestsEdited {
			old -= c.Count
		}
	}
	switch {
	case e.Passed == 0 && len(e.Uncounted)+len(e.StillRed)+e.StillFailing+e.Awaited == 0 && len(g.Commands()) > 0:
		add(loop.Warn, "No test ran, as before")
	case g.Adopted() && len(g.Commands()) == 0:
		add(loop.Warn, "No test ran, since Rondo found no test command in this project")
	case old <= 0:
	case e.Mended > 0:
		add(loop.Good, "%s %s, including %d that did not before", text.Count(old, "test"), text.Agree(old, "passes", "pass"), min(e.Mended, old))
	default:
		add(loop.Good, "%s %s, as before", text.Count(old, "test"), text.Agree(old, "passes", "pass"))
	}
	for _, check := range e.Uncounted {
		add(loop.Good, "%s passes (tests not counted)", text.Title(check, 80))
	}
	if e.Added > 0 {
		add(loop.Good, "%s%s", text.Count(e.Added, "new test"), when(g.Proof.Tried, proof(e)))
	}
	for _, check := range e.StillRed {
		add(loop.Info, "%s was failing before and still is", text.Title(check, 80))
	}
	if n := e.Awaited; n > 0 {
		add(loop.Info, "%s %s until a later task: %s", text.Count(n, "new test"), text.Agree(n, "fails", "fail"), text.Some(e.AwaitedTests, n))
	}
	if n := e.AddedSkipped; n > 0 {
		add(loop.Info, "%s %s skipped", text.Count(n, "new test"), text.Agree(n, "is", "are"))
	}
	for _, c := range e.Changes {
		tone := loop.Warn
		if c.Kind.Routine() {
			tone = loop.Info
		}
		add(tone, "%s%s", c, when(g.HasAccepted(c), " (accepted)"))
	}
	if len(e.Unlocked) > 0 {
		add(loop.Warn, "%s changed, which you unlocked: %s", text.Count(len(e.Unlocked), "file"), text.List(e.Unlocked))
	}
	if n := e.StillFailing; n > 0 {
		add(loop.Info, "%s %s: %s", text.Count(n, "test"), text.Agree(n, "was failing before and still is", "were failing before and still are"),
			text.Some(e.StillFailingTests, n))
	}
	for _, c := range g.Where(loop.CheckJudge, loop.Passed) {
		switch c.Source {
		case loop.ForTheGoal:
			add(loop.Good, "The judge finds the goal met")
		case loop.ForTestChanges:
			add(loop.Info, "The judge finds that the goal requires these changes: %s", text.Title(c.Reason, 200))
		case loop.ForSelfReview:
			add(loop.Good, "The self review finds no defect")
		case loop.Given, loop.Found:
			add(loop.Good, "The judge finds this true: %s", text.Title(c.About, 200))
		}
	}
	return lines
}

// EvidenceTexts is EvidenceLines without the tones.
func EvidenceTexts(l loop.Loop) []string {
	var texts []string
	for _, line := range EvidenceLines(l) {
		texts = append(texts, line.Text)
	}
	return texts
}

// proof says what the new tests did without the change.
func proof(e loop.Evidence) string {
	switch {
	case e.Proven == e.Added:
		return ", and " + text.Agree(e.Added, "it fails", "each fails") + " without this change"
	case e.Unbuilt == e.Added:
		return fmt.Sprintf(", which %s not build without this change", text.Agree(e.Added, "does", "do"))
	case e.Proven == 0 && e.Unbuilt == 0:
		return ", " + text.Agree(e.Added, "which does not fail", "none of which fails") + " without this change"
	case e.Unbuilt == 0:
		return fmt.Sprintf(", and %d of them %s without this change", e.Proven, text.Agree(e.Proven, "fails", "fail"))
	}
	return fmt.Sprintf("; without this change %d %s and %d %s not build",
		e.Proven, text.Agree(e.Proven, "fails", "fail"), e.Unbuilt, text.Agree(e.Unbuilt, "does", "do"))
}

func when(condition bool, words string) string {
	if condition {
		return words
	}
	return ""
}
