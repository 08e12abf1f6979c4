package destination

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/text"
)

// maxAbout bounds what a chatty create command adds to the prompt.
const maxAbout = 4000

// scripted is a provider from config.yaml.
type scripted struct {
	config.Provider
	env []string
}

func (s scripted) canCreate() bool { return s.Create != "" }

func (s scripted) timeLimit() time.Duration { return cmp.Or(s.Timeout.Std(), defaultTimeLimit) }

// list reads a destination from each line: its ID, then variables and words.
func (s scripted) list(ctx context.Context) ([]Destination, error) {
	out, err := s.shell(ctx, s.List, "", nil)
	var found []Destination
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) > 0 {
			found = append(found, s.describe(fields[0], fields[1:], " "))
		}
	}
	return found, err
}

func (s scripted) create(ctx context.Context, name string, lock *os.File) (Destination, error) {
	out, err := s.shell(ctx, s.Create, name, lock)
	return s.describe(name, strings.FieldsFunc(out, func(r rune) bool { return r == '\n' || r == '\r' }), "\n"), err
}

func (s scripted) remove(ctx context.Context, name string) error {
	_, err := s.shell(ctx, s.Remove, name, nil)
	return err
}

// shell stops at the first command that fails, so that a half-made destination
// is never handed to an agent.
func (s scripted) shell(ctx context.Context, script, name string, lock *os.File) (string, error) {
	env := append(slices.Clip(s.env), nameVar+name)
	out, err := run(ctx, s.timeLimit(), env, lock, "bash", "-e", "-o", "pipefail", "-c", script)
	return string(out), err
}

// describe sorts what a command printed into variables and words for the agent.
func (s scripted) describe(id string, parts []string, separator string) Destination {
	d := Destination{ID: id}
	var words []string
	for _, part := range parts {
		if pair := strings.TrimPrefix(part, "export "); isVariable(pair) {
			d.Vars = append(d.Vars, pair)
		} else {
			words = append(words, part)
		}
	}
	about := strings.TrimSpace(s.About + separator + strings.Join(words, separator))
	d.About = text.Clip(about, maxAbout)
	return d
}

func isVariable(text string) bool {
	name, _, ok := strings.Cut(text, "=")
	return ok && name != "" && strings.Trim(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}
