// Package agenttest is a scripted model on loopback, and the environment that
// points the real agents at it. With it the real binaries can be tested with no
// account and no network. It knows the model services, not the drivers.
package agenttest

import (
	"net/http"
	"time"
)

// Step is one answer of the model, whichever agent asks. A turn goes on while
// its steps are tool calls.
type Step struct {
	kind stepKind
	// text is the reply, command, content, arguments, question, plan or error.
	text string
	// name is the file, or the MCP tool of server.
	name, server string
	choices      []string
	status       int
	resetAt      time.Time
	before       func()
}

// Before returns the step with a function that runs just before it is sent.
func (s Step) Before(f func()) Step {
	s.before = f
	return s
}

type stepKind int

const (
	say stepKind = iota
	shell
	write
	call
	ask
	plan
	refuse
	hang
)

// Say replies with text, which ends the turn.
func Say(text string) Step { return Step{kind: say, text: text} }

// Shell runs a command with the agent's own shell tool.
func Shell(command string) Step { return Step{kind: shell, text: command} }

// Write makes a new file with the agent's own edit tool. The path may be
// relative to the agent's folder. Codex always ends the file with a newline,
// and Claude Code does not replace a file that it has not read: use Shell.
func Write(path, content string) Step { return Step{kind: write, name: path, text: content} }

// Call calls one of Rondo's tools over MCP, with a JSON object of arguments.
func Call(tool, arguments string) Step { return CallOn("rondo", tool, arguments) }

// CallOn calls a tool of any MCP server.
func CallOn(server, tool, arguments string) Step {
	return Step{kind: call, server: server, name: tool, text: arguments}
}

// Ask uses the agent's own question tool: Claude Code's, or Codex's in plan mode.
func Ask(question, choice, otherChoice string) Step {
	return Step{kind: ask, text: question, choices: []string{choice, otherChoice}}
}

// Propose asks to have a plan approved, in the plan mode of Claude Code or Codex.
func Propose(text string) Step { return Step{kind: plan, text: text} }

// UsageLimit refuses the request as a used-up subscription does.
func UsageLimit(resetAt time.Time) Step {
	return Step{kind: refuse, status: http.StatusTooManyRequests, text: "The usage limit has been reached", resetAt: resetAt}
}

// BadKey refuses the request's credentials.
func BadKey() Step { return Refuse(http.StatusUnauthorized, "Invalid API key") }

// Refuse answers with an HTTP error, also when the agent retries.
func Refuse(status int, message string) Step {
	return Step{kind: refuse, status: status, text: message}
}

// Hang never answers.
func Hang() Step { return Step{kind: hang} }
