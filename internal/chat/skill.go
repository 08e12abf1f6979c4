package chat

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/runner"
)

// skillContent returns what a skill's files hold. It is never sent to an agent: a link
// among them could lead to a file that the sandbox hides.
func skillContent(s runner.Skill) string {
	var b strings.Builder
	for _, path := range s.Files {
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(&b, io.LimitReader(file, runner.MaxSkill))
			b.WriteString("\n")
			file.Close()
		}
	}
	return b.String()
}

// startsLoop reports whether a skill has a line that is a /loop command.
func startsLoop(s runner.Skill) bool {
	for line := range strings.Lines(skillContent(s)) {
		if word, _ := rules.FirstWord(line); strings.EqualFold(word, "/loop") {
			return true
		}
	}
	return false
}

// expand makes "/name" mean the same to every agent. It reports whether the
// result is a command of the agent's own.
func expand(message, dir string, env []string, commands []agent.Command) (prompt string, native bool) {
	switch s := runner.FindSkill(message, dir, env, commands); {
	case s.Command != "":
		return s.Call(), true
	case len(s.Files) > 0:
		return fmt.Sprintf("%s\n\n(That calls on a skill. Read %s, and follow it.)", message, s.Files[0]), false
	}
	return message, false
}

func (cv *conversation) skillIn(message string) runner.Skill {
	c, v := cv.current()
	if v == nil {
		return runner.Skill{}
	}
	return runner.FindSkill(message, c.Dir, v.env, cv.agent.lastInfo().Commands)
}

// conditions returns what a prompt would run with now.
func (cv *conversation) conditions(prompt string) rules.Conditions {
	c, v := cv.current()
	g := rules.Conditions{
		Model: c.Model + " " + c.Effort, Folders: strings.Join(c.Writable, "\x00"),
		Skill: fmt.Sprintf("%x", sha256.Sum256([]byte(skillContent(cv.skillIn(prompt))))),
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
