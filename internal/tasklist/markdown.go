package tasklist

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/rondo/rondo/internal/fault"
)

// tooDeep matches a line that opens very many quotes or lists. The parser's time grows with the square of the depth.
var tooDeep = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|(?:[-*+]|\d+[.)])[ \t])){100}`)

// readMarkdown tries the formats from the most particular to the plain checklist.
func readMarkdown(name string, f file) (draft, error) {
	if at := tooDeep.FindIndex(f.text); at != nil {
		return draft{}, fault.Invalid(field, "%s, line %d is nested too deeply to be read; flatten it", name, f.line(at[0]))
	}
	o := readOutline(f)
	d := o.checklist(name)
	for _, read := range []func() (draft, bool){o.specKit, o.ralphex, o.kiro} {
		if found, ok := read(); ok {
			d = found
			break
		}
	}
	if len(o.sections) > 0 && o.sections[0].node.Level == 1 {
		d.title = o.sections[0].title
	}
	if d.format == Ralphex || d.format == Checklist {
		d.checks = o.validationCommands()
	}
	return d, nil
}

var (
	priorityHeading = regexp.MustCompile(`(?i)^\PL*(high|medium|low)[ -]priority\b`)
	optionalHeading = regexp.MustCompile(`(?i)^\PL*(optional|future|nice[ -]to[ -]haves?)\b|\((optional|future|nice[ -]to[ -]have)\)`)
)

// checklist reads a plain list or a fix_plan.md, which differs only in having optional sections.
func (o outline) checklist(name string) draft {
	d := draft{format: Checklist}
	byPriority := slices.ContainsFunc(o.sections, func(s *section) bool { return priorityHeading.MatchString(s.title) })
	if byPriority || strings.HasSuffix(strings.ToLower(path.Base(name)), "fix_plan.md") {
		d.format = FixPlan
	}
	for _, b := range o.boxes {
		e := o.entry(b)
		optional := b.section.enclosing(optionalHeading)
		// The file's own title, such as "Future of the parser", makes nothing optional.
		e.left = d.format == FixPlan && optional != nil && (optional != o.sections[0] || optional.node.Level > 1)
		e.left = e.left || b.starred || b.givenUp()
		d.entries = append(d.entries, e)
	}
	return d
}

var (
	validationHeading = regexp.MustCompile(`(?i)^validation commands:?$`)
	// setsUpShell matches a line on which those after it depend, so that they must run as one check.
	setsUpShell = regexp.MustCompile(`^(cd|export|source|\.) `)
	leadingCode = regexp.MustCompile("^(?:[^`]*:\\**\\s*)?`([^`]+)`")
)

// validationCommands returns the commands that ralphex's section for them gives as code: in list items or in blocks.
func (o outline) validationCommands() []string {
	var commands []string
	for _, s := range o.sections {
		if !validationHeading.MatchString(s.title) || s.node.Level > 2 {
			continue
		}
		for n := s.node.NextSibling(); n != nil && n.Kind() != ast.KindHeading; n = n.NextSibling() {
			commands = append(commands, o.commandsIn(n)...)
		}
	}
	return commands
}

func (o outline) commandsIn(n ast.Node) []string {
	var commands []string
	switch n.Kind() {
	case ast.KindList:
		for item := n.FirstChild(); item != nil; item = item.NextSibling() {
			if first := item.FirstChild(); first != nil {
				if m := leadingCode.FindStringSubmatch(o.linesOf(first)); m != nil {
					commands = append(commands, m[1])
				}
			}
		}
	case ast.KindFencedCodeBlock:
		for line := range strings.Lines(strings.ReplaceAll(o.linesOf(n), "\\\n", "")) {
			if line := strings.TrimSpace(line); line != "" && line[0] != '#' {
				commands = append(commands, strings.TrimPrefix(line, "$ "))
			}
		}
		if slices.ContainsFunc(commands, setsUpShell.MatchString) {
			return []string{"set -e\n" + strings.Join(commands, "\n")}
		}
	}
	return commands
}

func (o outline) linesOf(n ast.Node) string {
	lines := n.Lines()
	if lines.Len() == 0 {
		return ""
	}
	return o.excerpt(lines.At(0).Start, lines.At(lines.Len()-1).Stop)
}
