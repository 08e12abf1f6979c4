// Package prompt writes what agents are told, from the templates beside it.
// Each prompt starts with the part that is the same in every iteration, so
// that a provider can cache it. Like the rules, it does no I/O.
package prompt

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

//go:embed templates/*.md
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"fenced": fenced,
		"count":  text.Count,
		"few":    text.List,
		"number": loop.Number,
	}).ParseFS(files, "templates/*.md"))
})

func render(name string, data any) (string, error) {
	var b strings.Builder
	err := templates().ExecuteTemplate(&b, name+".md", data)
	return strings.TrimSpace(b.String()) + "\n", err
}

// fenced quotes text in a code block that nothing in the text can close.
func fenced(text string) string {
	longest, run := 2, 0
	for _, c := range text {
		run++
		if c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.Trim(text, "\n") + "\n" + fence
}
