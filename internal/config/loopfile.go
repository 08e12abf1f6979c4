package config

import (
	"reflect"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/loop"
)

const fence = "---"

// LoadLoop reads the loop file at path, and lays it over the defaults. The loop
// is of the given kind unless the file has a kind or a schedule. Whether the
// values are in range is for the Spec to say.
func LoadLoop(path string, kind loop.Kind) (loop.Spec, error) {
	text, err := readFile(path)
	if err != nil {
		return loop.Spec{}, loop.Invalid("", "%v", err)
	}
	return parseLoop(path, text, kind)
}

func parseLoop(name, text string, kind loop.Kind) (loop.Spec, error) {
	doc := newDocument(name)
	front, body, err := splitLoop(doc, strings.Split(text, "\n"))
	if err != nil {
		return loop.Spec{}, err
	}
	// The defaults depend on the kind, so a first reading finds that.
	var spec loop.Spec
	if err := doc.read(front, &spec); err != nil {
		return loop.Spec{}, err
	}
	switch spec.Kind {
	case loop.KindGoal, loop.KindPipeline, loop.KindScheduled:
		kind = spec.Kind
	case "":
		if spec.Schedule != "" {
			kind = loop.KindScheduled
		}
	default:
		return loop.Spec{}, doc.invalid("kind", "there is no kind %q", spec.Kind).
			Among(string(loop.KindGoal), string(loop.KindPipeline), string(loop.KindScheduled))
	}
	spec = loop.Defaults(kind)
	if err := doc.read(front, &spec); err != nil {
		return loop.Spec{}, err
	}
	spec.Kind, spec.Text = kind, strings.TrimSpace(body)
	return spec, tidyCase(doc, &spec)
}

// splitLoop parts the front matter, with its lines where they were, from the text.
func splitLoop(doc *document, lines []string) (front, body string, err error) {
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == fence }
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 {
		return "", "", nil
	}
	if strings.TrimSpace(lines[start]) == fence {
		rest := lines[start+1:]
		end := slices.IndexFunc(rest, isFence)
		if end < 0 {
			return "", "", doc.invalidAt(start+1, "", "the settings that start here never end; put a line of --- after them")
		}
		return strings.Repeat("\n", start+1) + strings.Join(rest[:end], "\n") + "\n", strings.Join(rest[end+1:], "\n"), nil
	}
	// Settings read as text would be ignored without a word, limits and all.
	keys := fieldsOf(reflect.TypeFor[loop.Spec]())
	isSetting := func(line string) bool {
		key, _, ok := strings.Cut(line, ":")
		return ok && keys[key] != nil
	}
	for i := start; i+1 < len(lines); i++ {
		this, next := lines[i], lines[i+1]
		if isFence(this) && isSetting(next) || isSetting(this) && (isFence(next) || i == start && isSetting(next)) {
			return "", "", doc.invalidAt(i+1, "", "settings must come first in the file, between two lines of ---")
		}
	}
	return "", strings.Join(lines, "\n"), nil
}

// tidyCase gives the values whose letter case means nothing their usual spelling.
func tidyCase(doc *document, s *loop.Spec) error {
	s.Agent, s.JudgeAgent, s.PrepareAgent = tidyAgent(s.Agent), tidyAgent(s.JudgeAgent), tidyAgent(s.PrepareAgent)
	s.Effort, s.JudgeEffort, s.PrepareEffort = strings.ToLower(s.Effort), strings.ToLower(s.JudgeEffort), strings.ToLower(s.PrepareEffort)
	for i := range s.Check {
		if strings.EqualFold(s.Check[i].Report, loop.ReportGoTest) {
			s.Check[i].Report = loop.ReportGoTest
		}
	}
	if s.TZ != "" {
		zone, err := calendar.Zone(s.TZ)
		if err != nil {
			return doc.invalid("tz", "%v", err)
		}
		s.TZ = zone.String()
	}
	return nil
}
