package cli

import (
	"fmt"
	"html"
	"strings"

	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/view"
)

// markdownSummary is a loop's result for a page that others read. Every text
// in it stays text, so that an agent cannot place an image or a link there.
func markdownSummary(d ops.Detail) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s: %s\n\n", code(d.Name), view.Standing(d.View))
	fmt.Fprintf(&b, "%s\n\n", text.Facts(view.Progress(d.View), d.Change.String(), d.Spent().Words(), code(d.Branch)))
	for _, c := range d.Checks {
		fmt.Fprintf(&b, "- %s %s (%s check, %s)\n", marks[c.Status].text, code(c.About), c.Kind, c.Status)
	}
	if len(d.Tasks) > 0 {
		b.WriteString("\n### Tasks\n\n")
	}
	for _, t := range tasksToShow(d.View) {
		fmt.Fprintf(&b, "- %s %s (%s)\n", taskMarks[t.State].text, code(t.ID+" "+t.Title), strings.ToLower(view.TaskStanding(t)))
	}
	block := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&b, "\n### %s\n\n<pre>%s</pre>\n", title, html.EscapeString(transcript.Safe(text)))
		}
	}
	if e := d.Evidence; e != nil {
		var lines []string
		for _, line := range e.Lines {
			lines = append(lines, line.Text)
		}
		block("Evidence", strings.Join(lines, "\n"))
	}
	block("Result", d.Detail)
	if r := d.Run; r != nil {
		block(fmt.Sprintf("Run %d %s", r.Number, r.Standing()), strings.Join(text.Filled(r.Error, r.Summary), "\n\n"))
	}
	block("Question", d.Question)
	block("Summary of the work", d.Digest)
	for _, f := range d.Failures {
		block("Failed: "+code(f.Run), strings.Join(text.Filled(f.Cause, f.Extract), "\n"))
	}
	return b.String()
}

// code makes a code span that nothing in the text can close.
func code(text string) string {
	return "`" + strings.ReplaceAll(oneLine(transcript.Safe(text)), "`", "'") + "`"
}
