package acp

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
)

// offer is what a session lets a client choose. Models and Modes are the older
// forms of ConfigOptions.
type offer struct {
	SessionID     string
	ConfigOptions []option
	Models        struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	}
	Modes struct {
		CurrentModeID  string
		AvailableModes []struct{ ID string }
	}
}

// option is one setting. The older forms have a method of their own and no ID.
type option struct {
	ID, Category, CurrentValue string
	Options                    []choice
	method, key                string
}

// choice is a value, or a group of them.
type choice struct {
	Value, Name string
	Options     []choice
}

// The categories of option. Their IDs differ from agent to agent.
const (
	categoryModel  = "model"
	categoryEffort = "thought_level"
	categoryMode   = "mode"
)

func (f offer) find(category string) option {
	for _, o := range f.ConfigOptions {
		if o.Category == category {
			var flat []choice
			for _, c := range o.Options {
				if c.Options == nil {
					flat = append(flat, c)
				}
				flat = append(flat, c.Options...)
			}
			o.Options = flat
			o.method = "session/set_config_option"
			o.key = "value"
			return o
		}
	}
	var o option
	switch category {
	case categoryModel:
		o = option{CurrentValue: f.Models.CurrentModelID, method: "session/set_model", key: "modelId"}
		for _, m := range f.Models.AvailableModels {
			o.Options = append(o.Options, choice{Value: m.ModelID, Name: m.Name})
		}
	case categoryMode:
		o = option{CurrentValue: f.Modes.CurrentModeID, method: "session/set_mode", key: "modeId"}
		for _, m := range f.Modes.AvailableModes {
			o.Options = append(o.Options, choice{Value: m.ID})
		}
	}
	return o
}

func (o option) values() []string {
	var values []string
	for _, c := range o.Options {
		values = append(values, c.Value)
	}
	return values
}

// askingModes are the modes, of the agents we know, in which requests come to
// the client. Some start in one where a model grants them.
var askingModes = []string{"default", "build", "workspace-write"}

// configure sets the model first, for the efforts on offer depend on it.
func (s *session) configure(ctx context.Context, f offer) error {
	p := s.options.Profile
	model := f.find(categoryModel)
	if err := s.set(ctx, &f, "model", model, p.Model); err != nil {
		return err
	}
	effort := f.find(categoryEffort)
	s.UpdateInfo(func(i *agent.Info) {
		for _, c := range model.Options {
			m := agent.Model{ID: c.Value, Name: c.Name, Default: c.Value == model.CurrentValue}
			if m.ID == p.Model || p.Model == "" && m.Default {
				m.Efforts = effort.values()
			}
			i.Models = append(i.Models, m)
		}
	})
	if err := s.set(ctx, &f, "effort", effort, p.Effort); err != nil {
		return err
	}

	mode, wanted := f.find(categoryMode), askingModes
	if s.options.Plan {
		wanted = []string{"plan"}
	}
	for _, id := range wanted {
		if slices.Contains(mode.values(), id) {
			return s.set(ctx, &f, "mode", mode, id)
		}
	}
	if s.options.Plan {
		return agent.Fail(loop.EndUnavailable, "this agent has no plan mode")
	}
	return nil
}

func (s *session) set(ctx context.Context, f *offer, what string, o option, value string) error {
	if value == "" || value == o.CurrentValue {
		return nil
	}
	if !slices.Contains(o.values(), value) {
		return agent.Unavailable(what, value, o.values())
	}
	params := stdio.Object{"sessionId": f.SessionID, o.key: value}
	if o.ID != "" {
		params["configId"] = o.ID
	}
	var now offer
	err := s.rpc.Call(ctx, o.method, params, &now)
	if now.ConfigOptions != nil {
		f.ConfigOptions = now.ConfigOptions
	}
	return err
}
