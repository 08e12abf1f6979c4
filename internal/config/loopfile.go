package config

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

const fence = "---"

// LoadLoop reads the loop file at path, and lays it over the defaults. The loop
// is of the given kind unless the file has a kind or a schedule. Whether the
// values are in range is for the Spec to say.
func LoadLoop(path string, kind spec.Kind) (spec.Spec, error) {
	text, err := readFile(path)
	if err != nil {
		return spec.Spec{}, fault.Invalid("", "%v", err)
	}
	s, err := parseLoop(path, text, kind)
	if kind == spec.KindGoal && isTaskList(path, text) {
		return spec.Spec{}, fault.Invalid("", "%s is a task list; give it with %s to have each task built and checked in turn, "+
			"or, if it is meant as one goal, put two lines of --- before its text", path, fault.Setting("tasks"))
	}
	return s, err
}

func parseLoop(name, text string, kind spec.Kind) (spec.Spec, error) {
	doc := newDocument(name)
	front, body, err := splitLoop(doc, strings.Split(text, "\n"))
	if err != nil {
		return spec.Spec{}, err
	}
	if err := refuseForeign(name, front, body); err != nil {
		return spec.Spec{}, err
	}
	entries, err := doc.entries(front)
	if err != nil {
		return spec.Spec{}, err
	}
	// The defaults depend on the kind, so a first reading finds that.
	var given spec.Spec
	if err := doc.readSettings(entries, &given); err != nil {
		return spec.Spec{}, err
	}
	if given.Schedule != "" {
		kind = spec.KindScheduled
	}
	kind = cmp.Or(given.Kind, kind)
	if err := kind.Validate(); err != nil {
		return spec.Spec{}, doc.locate(doc.lines["kind"], err)
	}
	s := spec.Defaults(kind)
	if err := doc.readSettings(entries, &s); err != nil {
		return spec.Spec{}, err
	}
	s.Kind = kind
	s.Text = strings.TrimSpace(body)
	return s, tidyCase(doc, &s)
}

// descriptiveKeys are for those who read or look for a file, as in an agent's SKILL.md. They change nothing in a loop.
var descriptiveKeys = []string{
	"description", "when_to_use", "argument-hint", "license", "compatibility", "metadata", "version",
	"user-invocable", "disable-model-invocation",
}

// frontMatterKeys lists the keys that a loop file can have.
func frontMatterKeys() []string {
	keys := []string{"kind"}
	for _, f := range spec.Fields(spec.AnyLoop) {
		if !f.Is(spec.Body) {
			keys = append(keys, f.Key)
		}
	}
	slices.Sort(keys)
	return keys
}

// entries returns the keys and values of a front matter.
func (d *document) entries(front string) ([]*ast.MappingValueNode, error) {
	root, err := d.parse(front)
	if err != nil || root == nil || root.Type() == ast.NullType {
		return nil, err
	}
	return d.entriesOf(root, "")
}

func (d *document) readSettings(entries []*ast.MappingValueNode, s *spec.Spec) error {
	keys := frontMatterKeys()
	for _, entry := range entries {
		key, _ := scalarText(entry.Key)
		switch {
		case slices.Contains(descriptiveKeys, key):
			continue
		case key == "allowed-tools":
			return d.invalidAt(lineOf(entry.Key), key, "a loop is not kept to a list of tools; take this out, and use permission and allow")
		case !slices.Contains(keys, key):
			return d.unknownKey(entry, "", append(keys, descriptiveKeys...))
		}
		d.lines[key] = lineOf(entry.Key)
		if err := d.readSetting(entry, key, s); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) readSetting(entry *ast.MappingValueNode, key string, s *spec.Spec) error {
	if key == "kind" {
		return d.decodeEntry(entry, key, reflect.ValueOf(&s.Kind).Elem())
	}
	f := spec.MustLookup(key)
	var values []string
	switch f.Shape() {
	case spec.ShapeChecks:
		return d.decodeEntry(entry, key, reflect.ValueOf(&s.Check).Elem())
	case spec.ShapeList:
		if err := d.decodeEntry(entry, key, reflect.ValueOf(&values).Elem()); err != nil {
			return err
		}
	case spec.ShapeText, spec.ShapePattern:
		var value string
		if err := d.decodeEntry(entry, key, reflect.ValueOf(&value).Elem()); err != nil || entry.Value.Type() == ast.NullType {
			return err
		}
		values = []string{value}
	default:
		value, err := d.scalar(entry.Value, key)
		if err != nil {
			return err
		}
		values = []string{value}
	}
	for _, value := range values {
		if err := f.Set(s, value); err != nil {
			return d.locate(lineOf(entry.Value), err)
		}
	}
	return nil
}

// splitLoop separates the front matter from the text. Blank lines pad the front matter, so that its line numbers hold.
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
	keys := frontMatterKeys()
	isSetting := func(line string) bool {
		key, _, ok := strings.Cut(line, ":")
		return ok && slices.Contains(keys, key)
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
func tidyCase(doc *document, s *spec.Spec) error {
	s.Agent, s.JudgeAgent, s.PrepareAgent = tidyAgent(s.Agent), tidyAgent(s.JudgeAgent), tidyAgent(s.PrepareAgent)
	s.Fallback = TidyAgents(s.Fallback)
	s.Effort, s.JudgeEffort, s.PrepareEffort = strings.ToLower(s.Effort), strings.ToLower(s.JudgeEffort), strings.ToLower(s.PrepareEffort)
	for i := range s.Check {
		if strings.EqualFold(s.Check[i].Report, spec.ReportGoTest) {
			s.Check[i].Report = spec.ReportGoTest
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
