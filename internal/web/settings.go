package web

import (
	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/spec"
)

func settings(r *request) pageContent {
	return pageContent{"Settings", settingsPage(ask(r, api.ShowSettings, api.None{}))}
}

// saveSettings writes only the fields that the person edited, and so leaves alone what has changed in the file meanwhile.
func saveSettings(r *request) string {
	shown := original[map[string]string](r)
	changed := map[string]string{}
	for key := range ask(r, api.ShowSettings, api.None{}).Values {
		old, known := shown[key]
		if r.Form.Has(key) && (!known || r.latest(key) != cleanInput(old)) {
			changed[key] = r.latest(key)
		}
	}
	ask(r, api.ChangeSettings, api.SettingsChange{Values: changed})
	return ""
}

func agents(r *request) templ.Component { return agentList(ask(r, api.Agents, api.AgentQuery{})) }

func models(r *request) templ.Component { return modelLists(ask(r, api.Agents, api.AgentQuery{})) }

func efforts(reports []registry.Report) (all []string) {
	for _, agent := range reports {
		for _, model := range agent.Models {
			for _, effort := range model.Efforts {
				all = withChosen(all, effort)
			}
		}
	}
	return all
}

func profileAt(values map[string]string, prefix string) spec.Profile {
	return spec.Profile{Agent: values[prefix+"agent"], Model: values[prefix+"model"], Effort: values[prefix+"effort"]}
}
