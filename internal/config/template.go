package config

import (
	"embed"
	"strings"

	"github.com/rondo/rondo/internal/loop"
)

//go:embed templates/*.md
var templates embed.FS

// TemplateNames lists the scheduled loops that come with Rondo.
func TemplateNames() []string {
	entries, _ := templates.ReadDir("templates") // embedded, so it cannot fail
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".md")
	}
	return names
}

// Template returns one of them. FormatLoop turns it into a file.
func Template(name string) (loop.Spec, error) {
	text, err := templates.ReadFile("templates/" + strings.ToLower(name) + ".md")
	if err != nil {
		return loop.Spec{}, loop.Invalid("template", "there is no template %q", name).Among(TemplateNames()...)
	}
	return parseLoop(name, string(text), loop.KindScheduled)
}
