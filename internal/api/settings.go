package api

import (
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/spec"
)

// Settings is the part of config.yaml that a person changes from day to day.
type Settings struct {
	Path string `json:"path"`
	// Values holds each setting by its dotted key.
	Values map[string]string `json:"values"`
	// Agents lists the names that a profile can have.
	Agents []string `json:"agents"`
	// Usable lists those of them that are installed.
	Usable []string `json:"usable"`
	// Problem says what is wrong with the file. Values are then the last good ones.
	Problem string `json:"problem,omitempty"`
	// ReadOnly is set for all but the server's own user.
	ReadOnly bool `json:"read_only,omitempty"`
}

// SettingsChange sets values by their dotted keys. An empty one restores the default.
type SettingsChange struct {
	Values map[string]string `json:"values"`
}

// The operations on config.yaml.
var (
	ShowSettings = define("settings.show", "Show the profiles, limits and notices", people, func(c call, _ None) (Settings, error) {
		current, path, err := c.Ops.Settings()
		s := Settings{Path: path, Values: settingValues(current), Agents: current.AgentNames(), ReadOnly: c.Caller != Owner}
		s.Usable = c.Ops.UsableAgents()
		if err != nil {
			s.Problem = err.Error()
		}
		if s.ReadOnly { // Either can hold a secret.
			delete(s.Values, "notices.webhook.url")
			delete(s.Values, "notices.command")
		}
		return s, nil
	})
	ChangeSettings = define("settings.change", "Change settings in config.yaml, and keep its comments", owner,
		func(c call, in SettingsChange) (None, error) {
			if len(in.Values) == 0 {
				return None{}, nil
			}
			if err := c.Ops.CheckProfiles(c, in.Values); err != nil {
				return None{}, err
			}
			return None{}, c.Ops.ChangeSettings(in.Values)
		})
)

func settingValues(c config.Config) map[string]string {
	values := map[string]string{
		"queue.auto":            strconv.FormatBool(c.Queue.Auto),
		"queue.slots":           strconv.Itoa(c.Queue.Slots),
		"queue.max_attention":   strconv.Itoa(c.Queue.MaxAttention),
		"run_slots":             strconv.Itoa(c.RunSlots),
		"fallback":              strings.Join(c.Fallback, ", "),
		"daily_budget":          "",
		"daily_tokens":          "",
		"allow_overage":         strconv.FormatBool(c.AllowOverage),
		"retention":             c.Retention.String(),
		"cache_limit_gb":        strconv.FormatFloat(c.CacheLimitGB, 'f', -1, 64),
		"notices.desktop":       strconv.FormatBool(c.Notices.Desktop),
		"notices.webhook.url":   c.Notices.Webhook.URL,
		"notices.webhook.shape": string(c.Notices.Webhook.Shape),
		"notices.command":       c.Notices.Command,
	}
	if c.DailyTokens != nil {
		values["daily_tokens"] = strconv.FormatInt(*c.DailyTokens, 10)
	}
	if c.DailyBudget != nil {
		values["daily_budget"] = strconv.FormatFloat(*c.DailyBudget, 'f', -1, 64)
	}
	for prefix, p := range map[string]spec.Profile{
		"": c.Profile, "profiles.prepare.": c.Profiles.Prepare, "profiles.build.": c.Profiles.Build, "profiles.judge.": c.Profiles.Judge,
	} {
		values[prefix+"agent"], values[prefix+"model"], values[prefix+"effort"] = p.Agent, p.Model, p.Effort
	}
	return values
}
