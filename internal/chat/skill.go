package chat

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/proc"
)

// skillFiles are where agents look for a skill, under the project or the home.
var skillFiles = []string{
	".claude/skills/%s/SKILL.md", ".agents/skills/%s/SKILL.md", ".codex/skills/%s/SKILL.md", ".opencode/skills/%s/SKILL.md",
	".gemini/skills/%s/SKILL.md", ".claude/commands/%s.md",
}

const maxSkill = 1 << 20

// skill is what the first word of a message calls on.
type skill struct {
	// command is the agent's own word for it, if it lists one.
	command string
	// files holds every file by that name, the likeliest first.
	files []string
}

func findSkill(message, dir string, env []string, commands []agent.Command) (s skill) {
	word, _ := rules.FirstWord(message)
	name := strings.TrimLeft(word, "/$")
	if len(word)-len(name) != 1 || !filepath.IsLocal(name) || strings.Contains(name, "/") {
		return s
	}
	if i := slices.IndexFunc(commands, func(c agent.Command) bool { return c.Name == "/"+name || c.Name == "$"+name }); i >= 0 {
		s.command = commands[i].Name
	}
	for _, root := range []string{dir, proc.Getenv(env, "HOME")} {
		for _, pattern := range skillFiles {
			s.files = append(s.files, filepath.Join(root, fmt.Sprintf(pattern, name)))
		}
	}
	for _, c := range commands {
		if c.Name == s.command && c.File != "" && !slices.Contains(s.files, c.File) {
			s.files = append(s.files, c.File)
		}
	}
	s.files = slices.DeleteFunc(s.files, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
	return s
}

// content returns what the skill's files hold. It is never sent to an agent: a link
// among them could lead to a file that the sandbox hides.
func (s skill) content() string {
	var b strings.Builder
	for _, path := range s.files {
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(&b, io.LimitReader(file, maxSkill))
			b.WriteString("\n")
			file.Close()
		}
	}
	return b.String()
}

// startsLoop reports whether the skill has a line that is a /loop command.
func (s skill) startsLoop() bool {
	for line := range strings.Lines(s.content()) {
		if word, _ := rules.FirstWord(line); strings.EqualFold(word, "/loop") {
			return true
		}
	}
	return false
}

// expand makes "/name" mean the same to every agent. It reports whether the
// result is a command of the agent's own.
func expand(message, dir string, env []string, commands []agent.Command) (prompt string, native bool) {
	s := findSkill(message, dir, env, commands)
	_, args := rules.FirstWord(message)
	switch {
	case s.command != "":
		return strings.TrimSpace(s.command + " " + args), true
	case len(s.files) > 0:
		return fmt.Sprintf("%s\n\n(That calls on a skill. Read %s, and follow it.)", message, s.files[0]), false
	}
	return message, false
}

func (cv *conversation) skillIn(message string) skill {
	c, v := cv.current()
	if v == nil {
		return skill{}
	}
	return findSkill(message, c.Dir, v.env, cv.agent.lastInfo().Commands)
}

// conditions returns what a prompt would run with now.
func (cv *conversation) conditions(prompt string) rules.Conditions {
	c, v := cv.current()
	g := rules.Conditions{
		Model: c.Model + " " + c.Effort, Folders: strings.Join(c.Writable, "\x00"),
		Skill: fmt.Sprintf("%x", sha256.Sum256([]byte(cv.skillIn(prompt).content()))),
	}
	if a, err := cv.ops.Agent(c.Agent); err == nil && v != nil {
		g.Account = a.Account(v.env)
	}
	// A folder that was removed, or replaced under its name, is another workspace.
	var stat syscall.Stat_t
	if syscall.Stat(c.Dir, &stat) == nil {
		g.Workspace = fmt.Sprint(stat.Ino, c.Permission)
	}
	return g
}
