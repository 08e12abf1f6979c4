package markdown

import (
	"cmp"
	"strings"

	"github.com/rondo/rondo/internal/agent"
)

// RequestTitle says in a few words what an agent wants.
func RequestTitle(r agent.Request) string {
	return cmp.Or(map[agent.RequestKind]string{
		agent.Question: "Question", agent.Plan: "Plan", agent.Execute: "Run this command?",
		agent.Edit: "Make this edit?", agent.Read: "Read this?", agent.Fetch: "Use the web?",
	}[r.Kind], "Use this tool?")
}

// Request lays out what an agent wants. Only a question or a plan is read as
// Markdown: what is to be allowed is shown whole, and exactly as it is.
func Request(r agent.Request, width int) (lines []Line) {
	if r.Kind == agent.Question || r.Kind == agent.Plan {
		return Lines(cmp.Or(r.Text, r.Title), width)
	}
	if r.Kind != agent.Execute || r.Text == "" {
		lines = Plain(r.Title, 0)
	}
	for _, path := range r.Paths {
		if !strings.Contains(r.Title, path) {
			lines = append(lines, Verbatim(path)...)
		}
	}
	return append(lines, Verbatim(r.Text)...)
}
