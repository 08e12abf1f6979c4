package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// skillFiles are where agents look for a skill or a command, under the project or the home.
var skillFiles = []string{
	".claude/skills/%s/SKILL.md", ".agents/skills/%s/SKILL.md", ".codex/skills/%s/SKILL.md", ".opencode/skills/%s/SKILL.md",
	".gemini/skills/%s/SKILL.md", ".claude/commands/%s.md", ".gemini/commands/%s.toml",
}

// MaxSkill is how many bytes of a skill's file are read.
const MaxSkill = 1 << 20

// Skill is what the first word of a message calls on.
type Skill struct {
	// Word is that word, and Args the rest of the message. Word is empty if it does not have the form of a call.
	Word, Args string
	// Command is the agent's own word for it, if it lists one.
	Command string
	// Files holds every file by that name, the likeliest first.
	Files []string
}

var skillCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^([/$]([^\s/$]+))(?:\s+(.*))?$`) })

// CallsSkill reports whether a message starts with a word such as "/triage".
func CallsSkill(message string) bool { return skillCall().MatchString(strings.TrimSpace(message)) }

// FindSkill looks for the skill of a message among an agent's commands, and in the folders of all agents.
func FindSkill(message, dir string, env []string, commands []agent.Command) (s Skill) {
	call := skillCall().FindStringSubmatch(strings.TrimSpace(message))
	if call == nil || !filepath.IsLocal(call[2]) {
		return s
	}
	name := call[2]
	s.Word, s.Args = call[1], call[3]
	if i := slices.IndexFunc(commands, func(c agent.Command) bool { return c.Name == "/"+name || c.Name == "$"+name }); i >= 0 {
		s.Command = commands[i].Name
	}
	for _, root := range []string{dir, proc.Getenv(env, "HOME")} {
		for _, pattern := range skillFiles {
			s.Files = append(s.Files, filepath.Join(root, fmt.Sprintf(pattern, name)))
		}
	}
	for _, c := range commands {
		if c.Name == s.Command && c.File != "" && !slices.Contains(s.Files, c.File) {
			s.Files = append(s.Files, c.File)
		}
	}
	s.Files = slices.DeleteFunc(s.Files, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
	return s
}

// Call is the message in the agent's own words.
func (s Skill) Call() string { return strings.TrimSpace(s.Command + " " + s.Args) }

// addSkill expands the skill that a run's instructions call on, if they do. An agent that can is left to do that itself.
func (s *Session) addSkill(ctx context.Context, in *agent.TurnInput, instructions string) error {
	if !CallsSkill(instructions) {
		return nil
	}
	skill := FindSkill(instructions, s.place.Dir, s.place.Env, s.Info().Commands)
	if skill.Command != "" && s.expandsSkills {
		in.Command = skill.Call()
		return nil
	}
	for _, file := range skill.Files {
		if body, ok := s.readAsAgent(ctx, file); ok {
			body = strings.NewReplacer("$ARGUMENTS", skill.Args, "{{args}}", skill.Args).Replace(body)
			in.Prompt += fmt.Sprintf("\n\n# The skill %s\n\nThe instructions call on this skill, from %s. Follow it.\n\n%s", skill.Word, file, body)
			return nil
		}
	}
	switch {
	case skill.Command != "":
		in.Command = skill.Call()
	// With more words it may be a sentence about a path. A cmd: agent lists nothing, and may know the word.
	case strings.HasPrefix(skill.Word, "/") && skill.Args == "" && s.toolsVisible:
		return agent.Fail(loop.EndSetup, "the agent has no skill or command %s; commit it to the loop's branch, or install it for this user",
			skill.Word)
	}
	return nil
}

// readAsAgent reads a file inside the agent's sandbox, since a link in a project could lead to one that the sandbox hides.
func (s *Session) readAsAgent(ctx context.Context, path string) (string, bool) {
	var text strings.Builder
	read := proc.Command{Args: []string{"head", "-c", strconv.Itoa(MaxSkill), path}, Dir: s.place.Dir, Env: s.place.Env, Policy: s.policy}
	exit, err := proc.Run(ctx, read, &text)
	return text.String(), err == nil && exit.Code == 0
}
