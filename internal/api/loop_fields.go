package api

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// arguments describes a tool that takes settings.
type arguments struct {
	// of is the variety of loop whose settings it takes.
	of       spec.Variety
	required []string
	// only, if it is set, is a trait that those settings must have.
	only spec.Trait
	// renames is set if "name" says which loop is meant, so that a new name needs another argument.
	renames bool
}

// given holds a tool's arguments by name. A setting that is left out stays as it is.
type given map[string]json.RawMessage

func (in given) has(name string) bool { return in[name] != nil && string(in[name]) != "null" }

// The arguments of create_loop, update_loop, draft_goal and configure_loop.
type (
	newTask     given
	taskChanges given
	newGoal     given
	preparation given
)

func (newTask) arguments() arguments {
	return arguments{of: spec.Task, required: []string{"name", "instructions", "schedule"}}
}

func (taskChanges) arguments() arguments {
	return arguments{of: spec.Task, required: []string{"name"}, renames: true}
}

// A goal loop needs a goal or a task list, which its settings check.
func (newGoal) arguments() arguments { return arguments{of: spec.Goal} }

func (preparation) arguments() arguments { return arguments{of: spec.Goal, only: spec.ForPreparer} }

// fields returns the settings that the tool takes.
func (a arguments) fields() []spec.Field {
	return slices.DeleteFunc(spec.Fields(a.of), func(f spec.Field) bool { return f.NotForAgents != "" || a.only != 0 && !f.Is(a.only) })
}

func (a arguments) nameOf(f spec.Field) string {
	if a.renames && f.Key == "name" {
		return "new_name"
	}
	return f.Argument()
}

func (a arguments) schema() (*jsonschema.Schema, error) {
	// This gives an object that allows no other properties than those added here.
	schema, err := jsonschema.For[loopName](nil)
	if err != nil {
		return nil, err
	}
	schema.Required = a.required
	if !a.renames {
		delete(schema.Properties, "name")
	}
	for _, f := range a.fields() {
		property, err := jsonschema.ForType(jsonTypes[f.Shape()], schemaOptions())
		if err != nil {
			return nil, err
		}
		property.Description = describeSetting(f, property.Description)
		schema.Properties[a.nameOf(f)] = property
	}
	return schema, nil
}

var jsonTypes = map[spec.Shape]reflect.Type{
	spec.ShapeText:     reflect.TypeFor[string](),
	spec.ShapePattern:  reflect.TypeFor[string](),
	spec.ShapeSwitch:   reflect.TypeFor[bool](),
	spec.ShapeCount:    reflect.TypeFor[int64](),
	spec.ShapeDollars:  reflect.TypeFor[float64](),
	spec.ShapeDuration: reflect.TypeFor[spec.Duration](),
	spec.ShapeList:     reflect.TypeFor[[]string](),
	spec.ShapeChecks:   reflect.TypeFor[[]spec.Command](),
}

func describeSetting(f spec.Field, format string) string {
	parts := []string{strings.ReplaceAll(f.Help, "`", ""), format}
	if f.Is(spec.Negated) {
		parts = []string{f.Label, "by default true"}
	}
	if otherwise := cmp.Or(f.Default, f.Unset); otherwise != "" {
		parts = append(parts, "by default "+otherwise)
	}
	if f.NeedsFull != "" {
		parts = append(parts, "only from a chat with the permission full")
	}
	return strings.Join(text.Filled(parts...), "; ")
}

// apply lays what an agent gave over a spec.
func (a arguments) apply(in given, s *spec.Spec) error {
	known := slices.Clone(a.required)
	for _, f := range a.fields() {
		known = append(known, a.nameOf(f))
		if !in.has(a.nameOf(f)) {
			continue
		}
		value := in[a.nameOf(f)]
		agent := s.Agent
		if err := f.SetJSON(s, value); err != nil {
			return err
		}
		if f.Is(spec.Negated) {
			_ = f.Set(s, strconv.FormatBool(string(value) == "false")) // Either word can be read.
		}
		// A model does not carry over to another agent. The table lists the agent first, so a model that is given stays.
		if s.Agent != agent {
			s.Profile = spec.Profile{Agent: s.Agent}
		}
	}
	slices.Sort(known)
	for _, name := range slices.Sorted(maps.Keys(in)) {
		if !slices.Contains(known, name) {
			return fault.Invalid("arguments", "unknown field %q", text.Clip(name, 40)).Among(slices.Compact(known)...)
		}
	}
	return nil
}

// applyToTask also refuses a new destination that has no provider.
func (m manager) applyToTask(a arguments, in given, s *spec.Spec) error {
	before := s.Destination
	if err := a.apply(in, s); err != nil {
		return err
	}
	provider, _, _ := strings.Cut(s.Destination, ":")
	if s.Destination != before && provider != "" && !slices.Contains(m.providers(), provider) {
		return fault.Invalid("destination", "there is no provider called %q", provider).Among(m.providers()...)
	}
	return nil
}

func (m manager) providers() []string {
	choices, _ := m.Ops.Choices(m, m.chat.Project)
	return choices.Providers
}
