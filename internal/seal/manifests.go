package seal

import (
	"bytes"
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// maxText bounds the scripts and manifests that are read.
const maxText = 4 << 20

// graft puts the part of a manifest that steers the tests back as it is in the
// original, and keeps the rest of the edited one, so that dependencies can
// change. A file that does not exist is given as empty.
type graft func(original, edited []byte) ([]byte, verdict)

// verdict is in rising order of what has to be undone.
type verdict int

const (
	same verdict = iota
	mended
	unreadable
)

// graftFor returns nil for a file that has no locked part, or only examples.
func graftFor(name string) graft {
	switch name {
	case "package.json":
		return graftJSON("scripts config wireit jest vitest mocha ava tap jasmine nyc c8 eslintConfig")
	case "pyproject.toml":
		return graftTOML(`tool.pytest tool.coverage tool.tox tool.nox tool.mypy tool.ruff tool.poe tool.pdm.scripts
			tool.hatch.envs project.entry-points.pytest11 tool.poetry.plugins.pytest11`)
	case "Cargo.toml":
		return graftTOML(`test bench profile.test profile.dev.debug-assertions package.autotests package.autobenches
			lib.test lib.doctest lib.harness bin.test bin.harness workspace.members workspace.default-members workspace.exclude`)
	case "setup.cfg":
		return graftLines(runnerSections)
	case "go.mod":
		return graftLines(ignoreDirectives)
	}
	if path.Ext(name) == ".rs" {
		return graftRust
	}
	return nil
}

// Values stay raw, because the order of keys matters under "exports".
func graftJSON(keys string) graft {
	return func(original, edited []byte) ([]byte, verdict) {
		docs := [2]map[string]json.RawMessage{{}, {}}
		for i, text := range [][]byte{original, edited} {
			if len(text) > 0 && json.Unmarshal(text, &docs[i]) != nil || docs[i] == nil {
				return nil, unreadable
			}
		}
		result := same
		for _, key := range strings.Fields(keys) {
			var was, is any
			_, _ = json.Unmarshal(docs[0][key], &was), json.Unmarshal(docs[1][key], &is)
			if reflect.DeepEqual(was, is) {
				continue
			}
			if result, docs[1][key] = mended, docs[0][key]; was == nil {
				delete(docs[1], key)
			}
		}
		text, err := json.MarshalIndent(docs[1], "", "  ")
		if err != nil {
			return nil, unreadable
		}
		return append(text, '\n'), result
	}
}

type table = map[string]any

func graftTOML(keys string) graft {
	return func(original, edited []byte) ([]byte, verdict) {
		was, is := table{}, table{}
		if toml.Unmarshal(original, &was) != nil || toml.Unmarshal(edited, &is) != nil {
			return nil, unreadable
		}
		result := same
		for _, key := range strings.Fields(keys) {
			if graftKey(was, is, strings.Split(key, ".")) {
				result = mended
			}
		}
		text, err := toml.Marshal(is)
		if err != nil {
			return nil, unreadable
		}
		return text, result
	}
}

// graftKey gives a dotted key of is the value that it has in was.
func graftKey(was, is table, key []string) (changed bool) {
	name := key[0]
	if len(key) == 1 {
		changed = !reflect.DeepEqual(was[name], is[name])
		if is[name] = was[name]; was[name] == nil {
			delete(is, name)
		}
		return changed
	}
	// The tables of an array, such as [[bin]], are paired by position.
	if items, ok := is[name].([]any); ok {
		old, _ := was[name].([]any)
		for i, item := range items {
			var before table
			if i < len(old) {
				before, _ = old[i].(table)
			}
			if after, ok := item.(table); ok && graftKey(before, after, key[1:]) {
				changed = true
			}
		}
		return changed
	}
	before, _ := was[name].(table)
	after, ok := is[name].(table)
	if !ok {
		after = table{}
	}
	if changed = graftKey(before, after, key[1:]); changed {
		is[name] = after
	}
	return changed
}

// graftLines serves formats whose locked part is a set of whole lines. Given a
// line, and whether the one before left a locked part open, locked says whether
// this one is locked and leaves it open.
func graftLines(locked func(line string, open bool) (isLocked, staysOpen bool)) graft {
	split := func(text []byte) (inside, outside []string) {
		var isLocked, open bool
		for line := range strings.Lines(string(text)) {
			line = strings.TrimRight(line, " \t\r\n") + "\n"
			if isLocked, open = locked(line, open); !isLocked {
				outside = append(outside, line)
			} else if line != "\n" {
				inside = append(inside, line)
			}
		}
		return inside, outside
	}
	return func(original, edited []byte) ([]byte, verdict) {
		was, _ := split(original)
		is, rest := split(edited)
		if slices.Equal(was, is) {
			return nil, same
		}
		return []byte(strings.Join(append(rest, was...), "")), mended
	}
}

func runnerSections(line string, open bool) (isLocked, staysOpen bool) {
	if header, ok := strings.CutPrefix(line, "["); ok {
		open = slices.ContainsFunc(strings.Fields("tool:pytest pytest coverage: tox: testenv nosetests flake8 mypy"),
			func(section string) bool { return strings.HasPrefix(strings.TrimSpace(header), section) })
	}
	return open, open
}

// An ignore directive takes a folder out of "./...".
func ignoreDirectives(line string, open bool) (isLocked, staysOpen bool) {
	line, _, _ = strings.Cut(line, "//")
	words := strings.Fields(strings.ReplaceAll(line, "(", " ( "))
	isLocked = open || len(words) > 0 && words[0] == "ignore"
	return isLocked, isLocked && (open || slices.Contains(words, "(")) && !strings.HasSuffix(strings.TrimSpace(line), ")")
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }
