package agent

import (
	"context"
	"strings"
)

// Handler answers a request. It may wait for a person, but must return once
// ctx ends, and may be called for several requests at once.
type Handler func(ctx context.Context, r Request) Answer

// RequestKind says what an agent wants.
type RequestKind string

// The kinds of request.
const (
	Read     RequestKind = "read"
	Edit     RequestKind = "edit" // write, move or delete files
	Execute  RequestKind = "execute"
	Fetch    RequestKind = "fetch" // use the web
	MCP      RequestKind = "mcp"   // call a tool of a server that is not Rondo's
	Other    RequestKind = "other" // any other tool of the agent's own
	Question RequestKind = "question"
	Plan     RequestKind = "plan" // have a plan approved, and leave plan mode
)

// Request is an agent asking for permission, an answer or approval. Its text
// comes from the agent, so whoever shows it must keep it text.
type Request struct {
	Kind RequestKind `json:"kind"`
	// Tool is the tool's name; for an MCP request, without its server's.
	Tool string `json:"tool,omitempty"`
	// Server is empty if the agent does not say which one an MCP tool is from.
	Server string `json:"server,omitempty"`
	// Paths are absolute, with links unresolved.
	Paths []string `json:"paths,omitempty"`
	// Title is one line for people.
	Title string `json:"title"`
	// Text is the whole question, plan, command line or change, or a tool's arguments.
	Text string `json:"text,omitempty"`
	// Choices are suggested answers to a question; any text will do.
	Choices []string `json:"choices,omitempty"`
	// DropsReason says that the agent's protocol has no place for the reason of a refusal.
	DropsReason bool `json:"-"`
}

// Answer settles a request. The zero value refuses it, and the turn goes on.
type Answer struct {
	// Allow grants permission, approves the plan or answers the question.
	Allow bool
	// Text is the answer to a question, or the reason for a refusal.
	Text string
	// Later says that nobody can answer now. The turn ends as loop.EndAsked,
	// with the request's text as its Question.
	Later bool
}

// SplitMCP reads a tool's name of the form mcp__SERVER__TOOL.
func SplitMCP(name string) (server, tool string, ok bool) {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, tool, ok = strings.Cut(rest, "__")
	return server, tool, ok && isMCP
}
