package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
)

// Set changes settings, given by dotted keys such as "queue.auto"; an empty
// value restores the default. Other lines, and every comment, stay as they are.
// Either all changes are saved, or none if the result would be wrong.
func (f *File) Set(values map[string]string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	saved, err := readOptional(f.path)
	if err != nil {
		return err
	}
	text, err := f.changed(saved, values)
	if err != nil {
		// A mistake that the file had before is named by its line there.
		if _, old := parse(f.path, saved); old != nil && !isAbout(err, values) {
			return old
		}
		return err
	}
	if len(text) > maxFileSize {
		return tooLarge(f.path)
	}
	if err := replaceFile(f.path, text); err != nil {
		return fmt.Errorf("save %s: %w", f.path, err)
	}
	return nil
}

// Preview returns the settings as they would be after Set, and saves nothing.
func (f *File) Preview(values map[string]string) (Config, error) {
	text, err := readOptional(f.path)
	if err != nil {
		return Config{}, err
	}
	text, err = f.changed(text, values)
	if err != nil {
		return Config{}, err
	}
	return parse(f.path, text)
}

func (f *File) changed(text string, values map[string]string) (_ string, err error) {
	doc := newDocument(f.path)
	doc.unsaved = true
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path := strings.Split(strings.ToLower(key), ".")
		if slices.ContainsFunc(path, func(name string) bool { return !isName(name) }) {
			return "", fault.Invalid("", "%q is not a setting; write a key like queue.auto", key)
		}
		text, err = setKey(doc, text, path, values[key])
		if err != nil {
			return "", err
		}
	}
	_, err = configIn(doc, text)
	return text, err
}

func isAbout(err error, values map[string]string) bool {
	refusal, ok := errors.AsType[*fault.Error](err)
	return ok && values[refusal.Field] != ""
}

// setKey edits the text itself: printing a parsed tree would restyle the file.
func setKey(doc *document, text string, path []string, value string) (string, error) {
	node, err := doc.parse(text)
	if err != nil {
		return "", err
	}
	lines := slices.Collect(strings.Lines(text))
	if n := len(lines); n > 0 && !strings.HasSuffix(text, "\n") {
		lines[n-1] += "\n"
	}
	end, indent, rest := len(lines), 0, path
	for ; ; rest = rest[1:] {
		mapping, ok := node.(*ast.MappingNode)
		if ok && mapping.IsFlowStyle || !ok && node != nil && node.Type() != ast.NullType {
			return "", fault.Invalid(strings.Join(path, "."),
				`to change it from here, write its part of %s as one "key: value" on each line`, doc.name)
		}
		if !ok {
			break
		}
		indent = mapping.Values[0].Key.GetToken().Position.Column - 1
		i := slices.IndexFunc(mapping.Values, func(entry *ast.MappingValueNode) bool {
			return strings.EqualFold(entry.Key.GetToken().Value, rest[0])
		})
		if i < 0 {
			break
		}
		entry := mapping.Values[i]
		start := lineOf(entry.Key) - 1
		end = entryEnd(lines, start, indent)
		if len(rest) == 1 {
			return strings.Join(slices.Replace(lines, start, end, replacement(lines[start:end], indent, rest[0], value)), ""), nil
		}
		if flow, ok := entry.Value.(*ast.MappingNode); ok && flow.IsFlowStyle {
			unfolded := slices.Replace(lines, start, end, unfold(lines[start:end], indent, rest[0], flow))
			return setKey(doc, strings.Join(unfolded, ""), path, value)
		}
		node, indent = entry.Value, indent+2
	}
	if value == "" {
		return text, nil
	}
	added := ""
	for i, name := range rest {
		added += strings.Repeat(" ", indent+2*i) + name + ":\n"
	}
	return strings.Join(slices.Insert(lines, end, strings.TrimSuffix(added, "\n")+" "+quote(value)+"\n"), ""), nil
}

// entryEnd returns the index just past the last line of the entry at start.
func entryEnd(lines []string, start, indent int) int {
	end := start + 1
	for i := end; i < len(lines); i++ {
		content := strings.TrimLeft(lines[i], " ")
		if strings.TrimSpace(content) == "" || content[0] == '#' {
			continue
		}
		depth := len(lines[i]) - len(content)
		if depth < indent || depth == indent && !strings.HasPrefix(content, "- ") && content[0] != ']' && content[0] != '}' {
			break
		}
		end = i + 1
	}
	return end
}

// replacement is an entry with a new value, or none, and the old one's comments.
func replacement(old []string, indent int, name, value string) string {
	margin, notes := strings.Repeat(" ", indent), comments(old)
	if value != "" {
		return margin + name + ": " + quote(value) + notes + "\n"
	}
	if notes != "" {
		return margin + notes[1:] + "\n"
	}
	return ""
}

// unfold rewrites "name: {a: 1, b: 2}" with a line for each key.
func unfold(old []string, indent int, name string, flow *ast.MappingNode) string {
	margin := strings.Repeat(" ", indent)
	text := margin + name + ":" + comments(old) + "\n"
	for _, entry := range flow.Values {
		text += margin + "  " + entry.Key.String() + ": " + strings.TrimSpace(entry.Value.String()) + "\n"
	}
	return text
}

func comments(lines []string) (text string) {
	for _, t := range lexer.Tokenize(strings.Join(lines, "")) {
		if t.Type == token.CommentType {
			text += " #" + t.Value
		}
	}
	return text
}

// replaceFile writes through a link, since people keep settings with their
// dotfiles, and privately, since they hold tokens.
func replaceFile(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return home.Save(path, []byte(text))
}
