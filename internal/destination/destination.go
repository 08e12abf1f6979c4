// Package destination finds, makes and removes the places where a run's build
// and test commands go: a simulator, a device, a database. It keeps no record.
// The caller saves a name before anything is made under it, which is what lets
// it be removed after a crash.
package destination

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
)

// Destination is a place as the agent is told of it.
type Destination struct {
	ID    string `json:"id"`
	About string `json:"about,omitempty"`
	// Vars holds NAME=value pairs for the run's environment. They may be secret.
	Vars []string `json:"-"`
	// Folders are its own, which the run can write.
	Folders []string `json:"-"`
}

// Prompt is the text for the agent. It names the variables, but not their values.
func (d Destination) Prompt() string {
	text := fmt.Sprintf("Send this run's build, run and test commands to the destination %s, and use no other. Do not delete it.\n", d.ID)
	if d.About != "" {
		text += d.About + "\n"
	}
	var names []string
	for _, pair := range d.Vars {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	return text + "These environment variables lead to it: " + strings.Join(names, ", ") + "."
}

type provider interface {
	canCreate() bool
	list(ctx context.Context) ([]Destination, error)
	// create runs the command that makes it while holding the lock.
	create(ctx context.Context, name string, lock *os.File) (Destination, error)
	timeLimit() time.Duration
	remove(ctx context.Context, name string) error
}

// Providers holds the built-in providers and the user's. Its methods take a
// choice: "PROVIDER" for a new destination, or "PROVIDER:ID" for an existing one.
type Providers struct {
	byName  map[string]provider
	lockDir string
}

// New returns providers whose commands run with env, outside the sandbox. One
// of the user's replaces a built-in one of the same name. The folder lockDir is
// for lock files, and must outlast a crash.
func New(configured map[string]config.Provider, env []string, lockDir string) Providers {
	all := map[string]provider{"simulator": simulators{env}, "device": devices{env}}
	for name, commands := range configured {
		all[name] = scripted{commands, env}
	}
	return Providers{all, lockDir}
}

// Names lists the providers.
func (ps Providers) Names() []string { return slices.Sorted(maps.Keys(ps.byName)) }

// List returns a provider's existing destinations, less those made for runs.
func (ps Providers) List(ctx context.Context, choice string) ([]Destination, error) {
	p, _, err := ps.find(choice)
	if err != nil {
		return nil, err
	}
	found, err := p.list(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the destinations of %s: %w", choice, err)
	}
	return slices.DeleteFunc(found, func(d Destination) bool { return isMade(d.ID) }), nil
}

// Check says whether a choice can be used, and makes nothing.
func (ps Providers) Check(ctx context.Context, choice string) error {
	p, id, err := ps.find(choice)
	switch {
	case err != nil:
		return err
	case id == "" && p.canCreate():
		return nil
	}
	_, err = ps.existing(ctx, choice, id)
	return err
}

// Open returns the existing destination that choice names, or makes one under
// name, which NewName gave. Call Remove afterwards, even if this failed.
func (ps Providers) Open(ctx context.Context, choice, name string) (Destination, error) {
	p, id, err := ps.find(choice)
	if err != nil {
		return Destination{}, err
	}
	var d Destination
	var began time.Time
	switch {
	case id != "" || !p.canCreate():
		d, err = ps.existing(ctx, choice, id)
	case !isMade(name):
		err = fmt.Errorf("%q is not a name for a new destination", name)
	default:
		began = time.Now()
		d, err = ps.create(ctx, p, name)
		if err != nil {
			err = fmt.Errorf("create a destination with %s: %w", choice, err)
		}
	}
	if err != nil {
		return Destination{}, err
	}
	d.Folders = d.folders(began)
	d.Vars = append(d.Vars, nameVar+d.ID)
	return d, nil
}

// Remove deletes what Open made under name, if anything is left of it. It can
// be repeated, and never touches a destination that existed before.
func (ps Providers) Remove(ctx context.Context, choice, name string) error {
	if name == "" || strings.Contains(choice, ":") {
		return nil
	}
	p, _, err := ps.find(choice)
	switch {
	case err != nil:
	case !isMade(name):
		err = fault.Refused("Rondo did not make it")
	default:
		err = ps.waitForCreate(ctx, name, p.timeLimit())
		if err == nil {
			err = p.remove(ctx, name)
		}
	}
	if err != nil {
		return fmt.Errorf("remove the destination %s with %s: %w", name, choice, err)
	}
	return nil
}

// Lists reports whether a provider lists a destination that was made for a run. Not every provider does.
func (ps Providers) Lists(ctx context.Context, choice, name string) bool {
	p, _, err := ps.find(choice)
	if err != nil {
		return false
	}
	found, _ := p.list(ctx)
	return slices.ContainsFunc(found, func(d Destination) bool { return d.ID == name })
}

func (ps Providers) find(choice string) (provider, string, error) {
	name, id, hasID := strings.Cut(choice, ":")
	p, ok := ps.byName[strings.ToLower(name)]
	if !ok {
		return nil, "", fault.Invalid("destination", "there is no provider %q", name).Among(ps.Names()...)
	}
	if hasID && id == "" {
		return nil, "", fault.Invalid("destination", "%q has no ID after the colon", choice)
	}
	return p, id, nil
}

func (ps Providers) existing(ctx context.Context, choice, id string) (Destination, error) {
	name, _, _ := strings.Cut(choice, ":")
	found, err := ps.List(ctx, name)
	if err != nil {
		return Destination{}, err
	}
	var choices []string
	for _, d := range found {
		if d.ID == id {
			return d, nil
		}
		choices = append(choices, name+":"+d.ID)
	}
	if id == "" {
		return Destination{}, fault.Invalid("destination", "%s cannot make a destination, so it needs an ID", name).Among(choices...)
	}
	return Destination{}, fault.Invalid("destination", "%s has no destination %q", name, id).Among(choices...)
}

const (
	nameVar    = "RONDO_DESTINATION="
	namePrefix = "rondo_"
	nameLength = len(namePrefix) + 16
)

// NewName returns the name to record for a run and give to Open and Remove. It
// is empty if the choice makes nothing. A name needs no quoting in a shell, a
// path or SQL.
func NewName(choice string) string {
	if choice == "" || strings.Contains(choice, ":") {
		return ""
	}
	return (namePrefix + strings.ToLower(rand.Text()))[:nameLength]
}

func isMade(name string) bool {
	rest, ok := strings.CutPrefix(name, namePrefix)
	return ok && len(name) == nameLength && strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz234567") == ""
}
