package config

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/tasklist"
)

// A loop file needs no front matter, so any text would pass for a goal. This file recognises what plainly is not one.

var foreignExtensions = map[string][]string{
	"TOML":        {".toml"},
	"JSON":        {".json", ".jsonc", ".jsonl", ".ipynb"},
	"YAML":        {".yaml", ".yml"},
	"markup":      {".xml", ".html", ".plist"},
	"data":        {".csv", ".tsv", ".ini", ".env", ".lock", ".patch", ".diff"},
	"source code": {".sh", ".go", ".py", ".js", ".ts", ".rs", ".rb", ".java", ".c", ".cpp"},
}

var (
	tomlLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\[\[?[\w.-]+\]\]?$|[\w.-]+ *= *\S)`) })
	yamlLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *[a-z][\w-]*:( |$)`) })
)

// foreignFormat names the format of a file that has no front matter, or returns "" if it could be a goal.
func foreignFormat(name, text string) string {
	for format, extensions := range foreignExtensions {
		if slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) {
			return format
		}
	}
	text = strings.TrimSpace(text)
	startsWith := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(s string) bool { return strings.EqualFold(text[:min(len(s), len(text))], s) })
	}
	switch {
	case startsWith("{", "[") && json.Valid([]byte(text)):
		return "JSON"
	case startsWith("#!/"):
		return "source code"
	case startsWith("<?xml", "<!doctype", "<html"):
		return "markup"
	case startsWith("+++\n") || opensWith(text, tomlLine()):
		return "TOML"
	case opensWith(text, yamlLine()):
		return "YAML"
	}
	return ""
}

// isTaskList reports whether a file that was given as a loop file is plainly a task list. A goal may have boxes too, as its
// criteria, so a checklist counts only if it has nothing else but headings.
func isTaskList(name, text string) bool {
	list, err := tasklist.Parse(name, []byte(text))
	if err != nil {
		return false
	}
	if front, ok := strings.CutPrefix(strings.TrimSpace(text), fence); ok {
		return list.Format == tasklist.SpecKit && strings.HasPrefix(strings.TrimSpace(front), "description:")
	}
	if list.Format != tasklist.Checklist && (list.Format != tasklist.Kiro || filepath.Base(name) == "tasks.md") {
		return true
	}
	inTasks := 0
	for _, t := range slices.Concat(list.Tasks, list.Left) {
		inTasks += proseLines(t.Text)
	}
	return len(list.Tasks) > 1 && inTasks >= proseLines(text)
}

// proseLines counts the lines that are neither blank nor headings.
func proseLines(text string) (n int) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			n++
		}
	}
	return n
}

// opensWith reports whether the first two lines that are neither blank nor comments have a form.
func opensWith(text string, form *regexp.Regexp) bool {
	matched := 0
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case !form.MatchString(line):
			return false
		case matched == 1:
			return true
		default:
			matched++
		}
	}
	return false
}

// workflowKey finds a key that marks the front matter of a GitHub Agentic Workflow.
var workflowKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^["']?(on|safe-outputs)["']? *:`) })

// refuseForeign refuses a file that was written for another program, and says what it is.
func refuseForeign(name, front, body string) error {
	if workflowKey().MatchString(front) {
		return fault.Invalid("", "%s is a GitHub Agentic Workflow (gh-aw), whose triggers, permissions and safe outputs only "+
			"GitHub Actions can provide; to run it here, copy its instructions into a loop file, with a line such as `schedule: daily`", name)
	}
	format := foreignFormat(name, body)
	if front != "" || format == "" {
		return nil
	}
	var automation string
	if format == "TOML" {
		automation = ". If it is an automation.toml of Codex, `rondo schedule -f` reads it under that name"
	}
	return fault.Invalid("", "%s looks like %s, and a loop file is Markdown: settings between two lines of ---, then the goal or the "+
		"instructions; copy what you need into one, and if the text is meant as it is, start it with two lines of ---%s",
		name, format, automation)
}
