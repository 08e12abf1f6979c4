// Package agent says what it means to drive a coding agent, whatever its
// protocol, and how to read its failures. It knows nothing of loops, time
// limits, sandboxes or who may do what: callers supply those.
package agent

import (
	"context"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// Driver speaks one agent's protocol.
type Driver interface {
	// Open starts the agent and leaves it ready for a prompt, without a model
	// request. The context bounds the opening alone, not the session. Pass an
	// error to ResultOf to learn its End.
	Open(ctx context.Context, o Options) (Session, error)
}

// Session is one conversation with a running agent.
type Session interface {
	// Turn sends a prompt and waits for the agent to finish; turns must not
	// overlap. Cancelling ctx interrupts it, and it ends as loop.EndStopped.
	// The result has End, Error, Reply, Question, ResetAt, Session, and the
	// Usage of this turn alone. Nothing reaches the sink after it returns.
	Turn(ctx context.Context, t TurnInput) loop.Result
	// Info describes the session as it is now.
	Info() Info
	// Ended reports whether the agent is gone, so that no turn can succeed.
	// Open another session with Options.Resume to go on.
	Ended() bool
	// Close ends the agent, though never while it renews its login. Its input is closed, and
	// after a grace it is killed with all that it started. It can be called twice, or during a turn.
	Close()
}

// Options is all that is fixed for the life of a session.
type Options struct {
	// Profile's model and effort are used exactly, or Open fails as
	// loop.EndUnavailable and lists the valid choices.
	Profile spec.Profile
	Dir     string
	// Env is the agent's whole environment. Its PATH finds the program.
	Env    []string
	Launch Launch
	// Tools is Rondo's MCP server, if any. Calls to it need no permission.
	Tools *Server
	// Folders are where the agent may work besides Dir.
	Folders []string
	// Plan starts the agent in its plan mode.
	Plan bool
	// Unattended turns off the agent's own scheduling and background tasks,
	// for no later turn will come.
	Unattended bool
	// Ephemeral keeps the conversation out of the agent's state folder, as far
	// as the agent allows. It cannot be resumed.
	Ephemeral bool
	// Ahead says that the prompt is some time off, and that a failure to start
	// costs nothing, since the agent would be started again.
	Ahead bool
	// NeedsCommands says that Info must list the commands by the first turn, even in an unattended session.
	NeedsCommands bool
	// StandIn says that Env leads to private state folders, which go with the session.
	StandIn bool
	// Resume is the ID of an earlier session to continue.
	Resume string
	// LockRenewals, if set, is called before the agent is ended. It waits for a renewal
	// of the login that is under way, and keeps another from starting until unlock.
	LockRenewals func() (unlock func())
}

// RenewalTime is the longest that a renewal of a login is waited for.
const RenewalTime = 40 * time.Second

// ServerName is what agents call Rondo's MCP server.
const ServerName = "rondo"

// Server is an MCP server that the agent starts and speaks to over stdio.
type Server struct {
	Command string
	Args    []string
	// Env holds NAME=value pairs. They never appear on a command line.
	Env []string
}

// TurnInput is a prompt, and where to send what comes of it. Only Prompt is needed.
type TurnInput struct {
	Prompt string
	// Command is one of Info's, with its arguments, for the agent to expand. Prompt then says all else.
	Command string
	// Sink gets the entries, though not the prompt. Retries and the program's
	// stderr are transcript.Notice. Every Tool entry gets its ToolEnd.
	Sink transcript.Sink
	// Alive is called at every sign of life, which a notice is not. Some have
	// no entry, such as a long tool call that is still being written.
	Alive func()
	// Outage is called, with the cause, each time that the agent says that it could not use the
	// model service and will try again.
	Outage func(cause string)
	// Ask answers the agent's requests. Without it, permission is refused and
	// a question ends the turn.
	Ask Handler
	// AllowOverage lets the turn go on when the subscription is used up and the
	// agent has begun to bill extra usage.
	AllowOverage bool
	// LimitPatterns are the user's regular expressions for a usage limit.
	LimitPatterns []string
}

// Info is what an agent says of itself. Empty lists mean that it did not say.
type Info struct {
	// ID is for Options.Resume.
	ID     string
	Models []Model
	// Commands holds slash commands and skills.
	Commands []Command
	// Login is how the agent is signed in.
	Login Login
}

// Model is a model that can be chosen, with the efforts that it takes.
type Model struct {
	ID      string   `json:"id"`
	Name    string   `json:"name,omitempty"`
	Efforts []string `json:"efforts,omitempty"`
	Default bool     `json:"default,omitempty"`
}

// Command is something that a prompt can start with.
type Command struct {
	// Name is typed as it stands, such as "/review" or "$review".
	Name  string `json:"name"`
	About string `json:"about,omitempty"`
	// File is where a skill is written, if the agent says.
	File string `json:"file,omitempty"`
}

// Login is the account that an agent would use. Whether the service still
// accepts it shows only in a turn.
type Login string

// The logins. LoginUnknown is for agents that do not say.
const (
	LoginUnknown      Login = ""
	LoginNone         Login = "none"
	LoginKey          Login = "api_key"
	LoginSubscription Login = "subscription"
	LoginProvider     Login = "provider" // a cloud, or a server of the user's own
)
