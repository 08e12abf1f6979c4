package loop

import (
	"fmt"
	"slices"
)

// EvidenceLine is one of the few lines that every face, the pull request and
// the judge show of the evidence.
type EvidenceLine struct {
	Tone Tone   `json:"tone"`
	Text string `json:"text"`
}

// EvidenceLines says what is known of the loop's present work.
func (l Loop) EvidenceLines() []EvidenceLine {
	g := l.Goal
	e := g.Proof.Evidence
	var lines []EvidenceLine
	add := func(tone Tone, format string, args ...any) {
		lines = append(lines, EvidenceLine{tone, fmt.Sprintf(format, args...)})
	}
	if !g.Proof.Originals {
		return nil
	}
	switch old := e.Passed - e.Added; {
	case e.Mended > 0:
		add(Good, "%s %s, including %d that did not before", Count(old, "test"), agree(old, "passes", "pass"), e.Mended)
	case old > 0:
		add(Good, "%s %s, as before", Count(old, "test"), agree(old, "passes", "pass"))
	}
	for _, check := range e.Uncounted {
		add(Good, "%s passes (tests not counted)", Title(check, 80))
	}
	if e.Added > 0 {
		add(Good, "%s%s", Count(e.Added, "new test"), when(g.Proof.Tried, e.proof()))
	}
	for _, c := range e.Changes {
		tone := Warn
		if c.Kind.Routine() {
			tone = Info
		}
		add(tone, "%s%s", c, when(g.accepted(c), " (accepted)"))
	}
	if len(e.Unlocked) > 0 {
		add(Warn, "%s changed, which you unlocked: %s", Count(len(e.Unlocked), "file"), List(e.Unlocked))
	}
	if n := e.StillFailing; n > 0 {
		add(Info, "%s %s: %s", Count(n, "test"), agree(n, "was failing before and still is", "were failing before and still are"),
			some(e.StillFailingTests, n))
	}
	for _, c := range g.Where(CheckJudge, Passed) {
		switch c.Source {
		case ForTheGoal:
			add(Good, "The judge finds the goal met")
		case ForTestChanges:
			add(Info, "The judge finds that the goal requires these changes: %s", Title(c.Reason, 200))
		case ForSelfReview:
			add(Good, "The self review finds no defect")
		case Given, Found:
			add(Good, "The judge finds this true: %s", Title(c.About, 200))
		}
	}
	return lines
}

// EvidenceTexts is EvidenceLines without the tones.
func (l Loop) EvidenceTexts() []string {
	var texts []string
	for _, line := range l.EvidenceLines() {
		texts = append(texts, line.Text)
	}
	return texts
}

// proof says what the new tests did without the change.
func (e Evidence) proof() string {
	switch all := agree(e.Added, "it", fmt.Sprint("all ", e.Added)); {
	case e.Proven == e.Added:
		return fmt.Sprintf(", and %s %s without this change", all, agree(e.Added, "fails", "fail"))
	case e.Unbuilt == e.Added:
		return fmt.Sprintf(", which %s not build without this change", agree(e.Added, "does", "do"))
	case e.Proven == 0 && e.Unbuilt == 0:
		return ", " + agree(e.Added, "which does not fail", "none of which fails") + " without this change"
	case e.Unbuilt == 0:
		return fmt.Sprintf(", and %d of them %s without this change", e.Proven, agree(e.Proven, "fails", "fail"))
	}
	return fmt.Sprintf("; without this change %d %s and %d %s not build",
		e.Proven, agree(e.Proven, "fails", "fail"), e.Unbuilt, agree(e.Unbuilt, "does", "do"))
}

func (c TestChange) String() string {
	tests, names := Count(c.Count, "test"), some(c.Names, c.Count)
	switch c.Kind {
	case TestsEdited:
		return tests + " changed: " + names
	case TestsBroken:
		return "The original tests no longer build or load in: " + names
	case TestsRemoved:
		return tests + " removed: " + names
	case TestsSkipped:
		return tests + " now skipped: " + names
	case FilesNeeded:
		return "The checks pass only with the agent's edits to: " + names
	case FilesRewritten:
		return "The agent's code rewrites locked files while the checks run: " + names
	case TestsRenamed:
		return tests + " renamed or removed, whose " + agree(c.Count, "original still passes", "originals still pass") + ": " + names
	case BuildFilesEdited:
		return Count(c.Count, "build file") + " edited: " + names
	}
	return names
}

// some lists the first few of so many names.
func some(names []string, total int) string {
	names = slices.Compact(slices.Clone(names))
	names = names[:min(len(names), 5)]
	if more := total - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", List(names), more)
	}
	return List(names)
}

// agree picks the form that goes with a number.
func agree(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

func when(condition bool, words string) string {
	if condition {
		return words
	}
	return ""
}
