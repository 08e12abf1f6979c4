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
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// Settings are what a person chooses for a chat. An empty field changes nothing.
type Settings struct {
	loop.Profile
	// Permission is "ask" in a new chat.
	Permission loop.Permission `json:"permission,omitempty"`
	Plan       bool            `json:"plan,omitempty"`
	// Writable holds further folders to share.
	Writable []string `json:"writable,omitempty"`
}

func (s Settings) layOver(c *loop.Chat) {
	if s.Agent != "" && s.Agent != c.Agent {
		c.Profile, c.Session = loop.Profile{Agent: s.Agent}, ""
	}
	if s.Model != "" {
		c.Model, c.Effort = s.Model, ""
	}
	c.Effort, c.Permission, c.Plan = cmp.Or(s.Effort, c.Effort), cmp.Or(s.Permission, c.Permission), s.Plan || c.Plan
	for _, dir := range s.Writable {
		if !slices.Contains(c.Writable, dir) {
			c.Writable = append(slices.Clip(c.Writable), dir)
		}
	}
}

// change saves new settings if the agent can start with them.
func (r *room) change(ctx context.Context, edit func(*loop.Chat)) error {
	before, _ := r.present()
	after := before
	edit(&after)
	if err := cmp.Or(after.Validate(), folders(after.Writable)); err != nil {
		return err
	}
	if err := r.warm(ctx, after); err != nil {
		return err
	}
	if err := r.update(edit); err != nil {
		return err
	}
	if after.Agent != before.Agent {
		r.pacer.hear(loop.EndLoop{Why: "the agent changed"})
	}
	r.pacer.hear(loop.Wake{})
	return nil
}

func folders(dirs []string) error {
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return loop.Invalid("writable", "there is no folder %s", dir)
		}
	}
	return nil
}

func (r *room) model(ctx context.Context, args string) error {
	c, _ := r.present()
	name, effort := loop.FirstWord(args)
	if name == "" {
		if err := r.warm(ctx, c); err != nil {
			return err
		}
		r.tell("%s", modelList(c, r.agentInfo().Models))
		return nil
	}
	err := r.change(ctx, Settings{Profile: loop.Profile{Model: name, Effort: strings.ToLower(effort)}}.layOver)
	if err == nil {
		r.tell("The model is now %s.", args)
	}
	return err
}

func modelList(c loop.Chat, models []agent.Model) string {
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

func (r *room) agent(ctx context.Context, name string) error {
	if name == "" {
		settings, _ := r.engine.Config.Current()
		return loop.Invalid("agent", "say which one to go on with").Among(settings.AgentNames()...)
	}
	err := r.change(ctx, Settings{Profile: loop.Profile{Agent: name}}.layOver)
	if err == nil {
		r.tell("The agent is now %s.", name)
	}
	return err
}

func (r *room) plan(ctx context.Context, args string) error {
	c, _ := r.present()
	on, ok := map[string]bool{"": !c.Plan, "on": true, "off": false}[strings.ToLower(args)]
	if !ok {
		return loop.Invalid("plan", "switch the mode first, and then send your message").Among("/plan", "/plan on", "/plan off")
	}
	err := r.change(ctx, func(c *loop.Chat) { c.Plan = on })
	if err == nil {
		r.tell("Plan mode is %s.", map[bool]string{true: "on", false: "off"}[on])
	}
	return err
}

func (r *room) addDir(ctx context.Context, dir string) error {
	c, v := r.present()
	switch dir = strings.Trim(dir, `"'`); {
	case dir == "":
		return loop.Invalid("add-dir", "name the folder to share")
	case dir == "~", strings.HasPrefix(dir, "~/"):
		dir = proc.Getenv(v.env, "HOME") + dir[1:]
	case !filepath.IsAbs(dir):
		dir = filepath.Join(c.Dir, dir)
	}
	dir = filepath.Clean(dir)
	err := r.change(ctx, Settings{Writable: []string{dir}}.layOver)
	if err == nil {
		r.tell("The agent can now work in %s.", dir)
	}
	return err
}
