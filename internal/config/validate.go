package config

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/spec"
)

// Workers beat every few seconds, so a shorter timeout would lose healthy steps.
const minHeartbeatTimeout = spec.Duration(10 * time.Second)

func (c *Config) validate(doc *document) error {
	t := c.Temporal
	return cmp.Or(
		c.validateAgents(doc),
		c.validateRoles(doc, &c.Roles),
		c.validateFallback(doc),
		doc.require(c.Queue.Slots > 0, "queue.slots", "must be 1 or more; to hold the queue, set auto to false"),
		doc.require(c.Queue.MaxAttention > 0, "queue.max_attention", "must be 1 or more"),
		doc.require(c.RunSlots > 0, "run_slots", "must be 1 or more"),
		doc.require(c.DailyBudget == nil || *c.DailyBudget > 0, "daily_budget", "must be above zero; leave it out for no budget"),
		doc.require(c.DailyTokens == nil || *c.DailyTokens > 0, "daily_tokens", "must be above zero; leave it out for no cap"),
		doc.require(c.CacheLimitGB > 0, "cache_limit_gb", "must be a number of gigabytes above zero, like 10 or 0.5"),
		c.validatePatterns(doc),
		c.validateWith(doc),
		doc.require(c.Notices.Webhook.URL == "" || isWebAddress(c.Notices.Webhook.URL),
			"notices.webhook.url", "must be an address that starts with https:// or http://"),
		doc.require(slices.Contains([]Shape{ShapePlain, ShapeSlack}, c.Notices.Webhook.Shape),
			"notices.webhook.shape", "must be plain or slack"),
		c.validateProviders(doc),
		doc.require(c.Telegram.Token == "" || len(c.Telegram.AllowedUsers) > 0,
			"telegram", "needs allowed_users, the numeric ids of the people who may use the bot"),
		doc.require(isWebAddress(c.Telegram.API), "telegram.api", "must be an address that starts with https:// or http://"),
		doc.require(t.Address != "" || t == Default().Temporal, "temporal", "needs an address, like temporal.example.com:7233"),
		doc.require(t.HeartbeatTimeout >= minHeartbeatTimeout, "temporal.heartbeat_timeout",
			"must be "+minHeartbeatTimeout.String()+" or more"),
		doc.require(t.SnapshotEvery >= spec.Duration(time.Second), "temporal.snapshot_every", "must be 1s or more"),
		doc.require((t.CertFile == "") == (t.KeyFile == ""), "temporal", "needs both cert_file and key_file for mutual TLS"),
	)
}

func (c *Config) validateAgents(doc *document) error {
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		key, agent := "agents."+name, tidyAgent(c.Agents[name])
		if err := cmp.Or(
			doc.require(!slices.Contains(registry.Names(), name), key, "is a built-in agent; choose another name"),
			doc.require(isCommand(agent), key, "must be acp:COMMAND or cmd:COMMAND"),
		); err != nil {
			return err
		}
		c.Agents[name] = agent
	}
	return nil
}

func (c *Config) validateFallback(doc *document) error {
	for _, name := range c.Fallback {
		if _, err := c.Command(name); err != nil {
			return doc.invalid("fallback", "there is no agent %q", name).Among(c.AgentNames()...)
		}
	}
	return nil
}

func (c *Config) validatePatterns(doc *document) error {
	for _, pattern := range c.LimitPatterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return doc.invalid("limit_patterns", "%v", err)
		}
		if re.MatchString("") {
			return doc.invalid("limit_patterns", "%q matches every error, so each would be waited out as a usage limit", pattern)
		}
	}
	return nil
}

func (c *Config) validateWith(doc *document) error {
	for _, with := range c.With {
		if err := account.Validate("with", with); err != nil {
			return doc.locate(doc.lines["with"], err)
		}
	}
	return nil
}

func (c *Config) validateProviders(doc *document) error {
	for _, name := range slices.Sorted(maps.Keys(c.Destinations)) {
		key, p := "destinations."+name, c.Destinations[name]
		if err := cmp.Or(
			doc.require(p.List != "" || p.Create != "", key, "needs a list or a create command"),
			doc.require((p.Create == "") == (p.Remove == ""), key, "needs both create and remove, so that nothing is left behind"),
		); err != nil {
			return err
		}
	}
	return nil
}

func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}

// isName reports whether text can name an agent or a provider.
func isName(text string) bool {
	return text != "" && text[0] != '-' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
