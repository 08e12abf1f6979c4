package chat

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
)

// Settings are what a person chooses for a chat. An empty field changes nothing.
type Settings struct {
	spec.Profile
	// Permission is "ask" in a new chat.
	Permission spec.Permission `json:"permission,omitempty"`
	Plan       bool            `json:"plan,omitempty"`
	// Writable holds further folders to share.
	Writable []string `json:"writable,omitempty"`
	// With holds further logins and services to lend.
	With []string `json:"with,omitempty"`
}

func (s Settings) applyTo(c *rules.Chat) {
	if s.Agent != "" && s.Agent != c.Agent {
		c.Profile, c.Session = spec.Profile{Agent: s.Agent}, ""
	}
	if s.Model != "" {
		c.Model, c.Effort = s.Model, ""
	}
	c.Effort, c.Permission, c.Plan = cmp.Or(s.Effort, c.Effort), cmp.Or(s.Permission, c.Permission), s.Plan || c.Plan
	c.Writable, c.With = union(c.Writable, s.Writable), union(c.With, s.With)
}

func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

// change saves new settings if the agent can start with them.
func (cv *conversation) change(ctx context.Context, edit func(*rules.Chat)) error {
	before, _ := cv.current()
	after := before
	edit(&after)
	if err := cmp.Or(after.Validate(), checkFolders(after.Writable)); err != nil {
		return err
	}
	if err := cv.prestartAgent(ctx, after); err != nil {
		return err
	}
	if err := cv.update(edit); err != nil {
		return err
	}
	if after.Agent != before.Agent {
		cv.scheduler.mustApply(rules.EndLoop{Why: "the agent changed"})
	}
	cv.scheduler.mustApply(rules.Wake{})
	return nil
}

func checkFolders(dirs []string) error {
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return fault.Invalid("writable", "there is no folder %s", dir)
		}
	}
	return nil
}

func (cv *conversation) model(ctx context.Context, args string) error {
	c, _ := cv.current()
	name, effort := rules.FirstWord(args)
	if name == "" {
		if err := cv.prestartAgent(ctx, c); err != nil {
			return err
		}
		cv.tell("%s", modelList(c, cv.agent.lastInfo().Models))
		return nil
	}
	err := cv.change(ctx, Settings{Profile: spec.Profile{Model: name, Effort: strings.ToLower(effort)}}.applyTo)
	if err == nil {
		cv.tell("The model is now %s.", args)
	}
	return err
}

func modelList(c rules.Chat, models []agent.Model) string {
	if len(models) == 0 {
		return "This agent offers no choice of model."
	}
	var b strings.Builder
	for _, m := range models {
		mark := " "
		if m.ID == c.Model || c.Model == "" && m.Default {
			mark = "*"
		}
		b.WriteString(strings.TrimRight(fmt.Sprintf("%s %-24s %s", mark, m.ID, strings.Join(m.Efforts, " ")), " ") + "\n")
	}
	return b.String() + "Choose with /model MODEL [EFFORT]."
}

func (cv *conversation) switchAgent(ctx context.Context, name string) error {
	if name == "" {
		settings, _ := cv.machine.Config.Current()
		return fault.Invalid("agent", "say which one to go on with").Among(settings.AgentNames()...)
	}
	err := cv.change(ctx, Settings{Profile: spec.Profile{Agent: name}}.applyTo)
	if err == nil {
		cv.tell("The agent is now %s.", name)
	}
	return err
}

func (cv *conversation) plan(ctx context.Context, args string) error {
	c, _ := cv.current()
	on, ok := map[string]bool{"": !c.Plan, "on": true, "off": false}[strings.ToLower(args)]
	if !ok {
		return fault.Invalid("plan", "switch the mode first, and then send your message").Among("/plan", "/plan on", "/plan off")
	}
	err := cv.change(ctx, func(c *rules.Chat) { c.Plan = on })
	if err == nil {
		cv.tell("Plan mode is %s.", map[bool]string{true: "on", false: "off"}[on])
	}
	return err
}

func (cv *conversation) addDir(ctx context.Context, dir string) error {
	c, v := cv.current()
	dir = strings.Trim(dir, `"'`)
	switch {
	case dir == "":
		return fault.Invalid("add-dir", "name the folder to share")
	case dir == "~", strings.HasPrefix(dir, "~/"):
		dir = proc.Getenv(v.env, "HOME") + dir[1:]
	case !filepath.IsAbs(dir):
		dir = filepath.Join(c.Dir, dir)
	}
	dir = filepath.Clean(dir)
	err := cv.change(ctx, Settings{Writable: []string{dir}}.applyTo)
	if err == nil {
		cv.tell("The agent can now work in %s.", dir)
	}
	return err
}
