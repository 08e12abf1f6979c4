package config

import (
	"embed"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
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
func Template(name string) (spec.Spec, error) {
	text, err := templates.ReadFile("templates/" + strings.ToLower(name) + ".md")
	if err != nil {
		return spec.Spec{}, fault.Invalid("template", "there is no template %q", name).Among(TemplateNames()...)
	}
	return parseLoop(name, string(text), spec.KindScheduled)
}
