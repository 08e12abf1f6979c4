package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

// Digest is the account of the work that a person signs off on, in Markdown.
// The judge's words come first if there are any; edits to locked files are
// listed from the records whoever writes the rest.
func Digest(l loop.Loop) string {
	g := l.Goal
	var b strings.Builder
	section := func(title string, lines ...string) {
		if len(lines) > 0 {
			fmt.Fprintf(&b, "### %s\n\n%s\n\n", title, strings.Join(lines, "\n"))
		}
	}
	if judgeHasSpoken(g) {
		b.WriteString(strings.TrimSpace(g.JudgeDigest) + "\n\n")
	} else {
		// A run's changes can come to rest before the rounds that count them.
		if change := g.Proof.Change; g.Proof.Originals || !g.Adopted() {
			section("What changed", append([]string{fmt.Sprintf("%s in %s.\n", change, effort(g))},
				bullets(change.Largest, "- `%s`")...)...)
		}
		if g.Reply != "" {
			section("The agent's own account, unverified", "> "+strings.ReplaceAll(text.Clip(strings.TrimSpace(g.Reply), 1500), "\n", "\n> "))
		}
	}
	if l.Spec.Measures() {
		section("Measured", append([]string{g.Metric.String() + "\n"}, attemptLines(g.Metric.Attempts)...)...)
	}

	look := slices.Concat(bullets(g.Proof.Edited, "- The locked file `%s` was edited."), bullets(g.LeftOut, "- Left out: %s"))
	for _, c := range g.Where(loop.CheckJudge, loop.Failed) {
		look = append(look, "- The judge objects: "+c.Reason)
	}
	for _, n := range g.Notes {
		if n.Iteration == 0 {
			look = append(look, "- No iteration has read your note: "+text.Clip(n.Text, 200))
		}
	}
	section("What to look at", look...)
	return strings.TrimSpace(b.String())
}

// effort says what made the work.
func effort(g *loop.Goal) string {
	if tasks := g.List.Finished(); len(tasks) > 0 {
		return text.Count(len(tasks), "task")
	}
	iterations := text.Count(g.Iteration, "iteration")
	if !g.Adopted() {
		return iterations
	}
	return fmt.Sprintf("run %d of a scheduled loop%s", g.Adoption.Run, when(g.Iteration > 0, " and "+iterations))
}

// maxAttemptLines is how many of the latest attempts a digest lists. Earlier ones are listed only if they were kept.
const maxAttemptLines = 20

func attemptLines(attempts []loop.Attempt) (lines []string) {
	for i, a := range attempts {
		if a.Kept || i >= len(attempts)-maxAttemptLines {
			lines = append(lines, fmt.Sprintf("- Iteration %d: %s", a.Iteration, a.Outcome()))
		}
	}
	return lines
}

// Account says in words what the work does: the judge's words, or else the builder's.
func Account(l loop.Loop) string {
	if judgeHasSpoken(l.Goal) {
		return l.Goal.JudgeDigest
	}
	return l.Goal.Reply
}

func judgeHasSpoken(g *loop.Goal) bool {
	return g.JudgeDigest != "" && len(g.Where(loop.CheckJudge, loop.Passed, loop.Failed)) > 0
}

// RequestBody is the description of the loop's pull request, in Markdown. The list of checks follows it.
func RequestBody(l loop.Loop) string {
	parts := []string{Digest(l)}
	if tasks := taskLines(l.View()); len(tasks) > 0 {
		parts = append(parts, "### Tasks", strings.Join(tasks, "\n"))
	}
	if approval := l.Goal.Approval; approval != nil && approval.Unverified != nil {
		parts = append([]string{"**Unverified:** this work has not passed its checks."}, parts...)
	} else if evidence := EvidenceTexts(l); len(evidence) > 0 {
		parts = append(parts, "### Evidence", strings.Join(bullets(evidence, "- %s"), "\n"))
	}
	return strings.Join(parts, "\n\n")
}

// bullets keeps each item on one line, even a file name that has line breaks.
func bullets(items []string, format string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = fmt.Sprintf(format, strings.Join(strings.Fields(item), " "))
	}
	return lines
}
