package command

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// makefile is as much of make's language as it takes to find what a goal runs.
type makefile struct {
	vars  map[string]string
	rules map[string]*rule
	first string
}

type rule struct{ needs, lines []string }

var (
	makeAssignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:export\s+|override\s+)?([\w.-]+)\s*([:?+]*)=\s*(.*)`)
	})
	makeReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(?:[({][\w.-]+[)}]|[$@<^])`) })
)

// make locks the makefiles, also those that would take precedence if they were
// added, and follows the recipes of the goals.
func (s *shell) make(ctx context.Context, args []string) {
	at := *s
	var named, goals []string
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case oneOf(flag, "-C --directory -f --file --makefile"):
			if !joined && i+1 < len(args) {
				i++
				value = args[i]
			}
			if oneOf(flag, "-C --directory") {
				at.chdir(value)
			} else {
				named = append(named, value)
			}
		case !joined && strings.IndexAny(flag, "-0123456789") != 0:
			goals = append(goals, flag)
		}
	}
	if named == nil {
		named = []string{"GNUmakefile", "makefile", "Makefile"}
	}
	if !s.firstVisit("make", at.dir, strings.Join(slices.Concat(named, goals), " ")) {
		return
	}
	m := &makefile{vars: map[string]string{"MAKE": "make", "CURDIR": at.dir}, rules: map[string]*rule{}}
	read := map[string]bool{}
	for _, name := range named {
		at.include(ctx, m, name, read)
	}
	if m.first == "" {
		// No makefile is committed, so one of these has to write it.
		s.uses("cmake")
		s.uses("automake")
	}
	if goals == nil {
		goals = []string{m.vars[".DEFAULT_GOAL"], m.first}
	}
	for done := map[string]bool{}; len(goals) > 0; goals = goals[1:] {
		if goal := goals[0]; !done[goal] {
			done[goal] = true
			r := m.rule(goal)
			goals = append(goals, r.needs...)
			m.vars["@"] = goal
			m.vars["^"] = strings.Join(r.needs, " ")
			m.vars["<"], _, _ = strings.Cut(m.vars["^"], " ")
			for _, line := range r.lines {
				s.recipe(ctx, at.dir, strings.TrimLeft(m.expand(line), "@-+ \t"))
			}
		}
	}
}

func (s *shell) include(ctx context.Context, m *makefile, word string, read map[string]bool) {
	file := s.resolve(word)
	if file == "" || read[file] {
		return
	}
	read[file] = true
	if strings.Contains(file, "*") {
		s.Locks = append(s.Locks, "/"+file)
		return
	}
	s.lock(file)
	var current []*rule
	for line := range strings.SplitSeq(strings.ReplaceAll(s.read(ctx, file), "\\\n", " "), "\n") {
		if strings.HasPrefix(line, "\t") {
			for _, r := range current {
				r.lines = append(r.lines, line)
			}
			continue
		}
		line, _, _ = strings.Cut(strings.TrimSpace(line), "#")
		if a := makeAssignment().FindStringSubmatch(line); a != nil {
			value := m.expand(a[3])
			if a[2] == "+" {
				value = m.vars[a[1]] + " " + value
			}
			m.vars[a[1]] = value[:min(maxWord, len(value))]
		} else if words := strings.Fields(m.expand(line)); len(words) > 0 && oneOf(words[0], "include -include sinclude") {
			for _, word := range words[1:] {
				s.include(ctx, m, strings.TrimSuffix(word, ")"), read)
			}
		} else if targets, rest, ok := strings.Cut(line, ":"); ok {
			current = m.declare(targets, rest)
		}
	}
}

func (m *makefile) declare(targets, rest string) (rules []*rule) {
	needs, line, _ := strings.Cut(strings.TrimPrefix(rest, ":"), ";")
	for _, target := range strings.Fields(m.expand(targets)) {
		if m.first == "" && !strings.HasPrefix(target, ".") {
			m.first = target
		}
		if m.rules[target] == nil {
			m.rules[target] = &rule{}
		}
		r := m.rules[target]
		r.needs = append(r.needs, strings.Fields(m.expand(needs))...)
		r.lines = append(r.lines, line)
		rules = append(rules, r)
	}
	return rules
}

func (m *makefile) rule(goal string) rule {
	if r := m.rules[goal]; r != nil {
		return *r
	}
	var all rule
	for target, r := range m.rules {
		if prefix, suffix, ok := strings.Cut(target, "%"); ok && strings.HasPrefix(goal, prefix) && strings.HasSuffix(goal, suffix) {
			all.needs = append(all.needs, r.needs...)
			all.lines = append(all.lines, r.lines...)
		}
	}
	return all
}

func (m *makefile) expand(text string) string {
	return makeReference().ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		return m.vars[strings.Trim(reference, "$(){}")]
	})
}
