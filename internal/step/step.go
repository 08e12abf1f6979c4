// Package step runs one unit of work: an agent's turn, or a round of checks.
// It knows workspaces, sandboxes and agents. It does not know why a step runs
// or what follows it.
package step

import (
	"context"
	"time"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/workspace"
)

// Executor runs steps, on this machine or on a pool of workers.
type Executor interface {
	// Run starts the step, or rejoins it by its ID, and sends live entries to
	// the sink. However the step ends, its work is saved and nothing that it
	// started still runs. An error means that the executor itself broke.
	// Cancelling ctx is the server going away: a local step is saved and ends
	// as interrupted, while a remote one goes on, to be rejoined.
	Run(ctx context.Context, s Step, sink transcript.Sink) (loop.Result, error)
	// Cancel stops a step, also one whose Run is only just starting. Run then
	// returns what was saved.
	Cancel(id string)
	// Snapshot saves the work so far of a running build whose agent has called
	// CheckTool, and returns it as a result with no end.
	Snapshot(ctx context.Context, id string) (loop.Result, error)
	// Rest frees the processes kept ready for a loop's next step.
	Rest(loopID string)
}

// CheckTool is the tool with which a builder asks for the round.
const CheckTool = "run_checks"

// Step is plain data: any machine that has its commits can run it.
type Step struct {
	ID   string `json:"id"`
	Loop string `json:"loop"`
	// Project is the root of the repository that holds the commits.
	Project string `json:"project"`
	Pool    string `json:"pool,omitempty"`
	// Commit is what the step works on. When files are hidden the agent gets no
	// files from before Root, a first-parent ancestor of Commit.
	Commit string    `json:"commit"`
	Root   string    `json:"root"`
	Seal   loop.Seal `json:"seal"`

	// Folder is where the agent, the checks and the person's setup steps start.
	Folder     string          `json:"folder,omitempty"`
	Permission spec.Permission `json:"permission"`
	Setup      []string        `json:"setup,omitempty"`
	Installs   []loop.Install  `json:"installs,omitempty"`
	// NoSetup says that no install step is inferred.
	NoSetup   bool          `json:"no_setup,omitempty"`
	SetupTime time.Duration `json:"setup_time"`
	Copy      []string      `json:"copy,omitempty"`
	Writable  []string      `json:"writable,omitempty"`
	With      []string      `json:"with,omitempty"`

	// Remotes are written into the repository that the step's commands see.
	Remotes []git.Remote `json:"remotes,omitempty"`

	// On a worker, Project is a copy of Original. In case the worker shares the
	// server's machine, that is guarded too, and the server's state is Unreadable.
	Original   string   `json:"original,omitempty"`
	Unreadable []string `json:"unreadable,omitempty"`

	// Tags are those of the filtered history, which a worker's copy lacks.
	Tags []git.Tag `json:"tags,omitempty"`

	// Exactly one of these is set.
	Turn  *Turn  `json:"turn,omitempty"`
	Round *Round `json:"round,omitempty"`

	// Rejoin is set for a step that an earlier server started. It must not be
	// started again: if it no longer runs, save its work and end as interrupted.
	Rejoin bool `json:"rejoin,omitempty"`
	// Vars holds NAME=value pairs that go with the step, such as its destination.
	Vars []string `json:"vars,omitempty"`
	// Env and Token are never stored.
	Env   []string `json:"-"`
	Token string   `json:"-"`
}

// Turn is one fresh, unattended session of an agent.
type Turn struct {
	Role spec.Role `json:"role"`
	// Profile's agent is a built-in name, "acp:COMMAND" or "cmd:COMMAND".
	Profile spec.Profile `json:"profile"`
	Prompt  string       `json:"prompt"`
	// Instructions are those of a run, which may call on a skill.
	Instructions string `json:"instructions,omitempty"`
	// Words are the person's own part of the prompt. They may name a file to read.
	Words []string `json:"words,omitempty"`
	// Above holds the instructions from the folders above the project, by the name of their file.
	Above map[string]string `json:"above,omitempty"`
	// Number is the iteration or run, from 1.
	Number int      `json:"number"`
	Allow  []string `json:"allow,omitempty"`

	Time time.Duration `json:"time"`
	// Silence is zero for the default, which cmd: agents are not held to.
	Silence time.Duration `json:"silence,omitempty"`
	// Budget is what is left to spend; a zero field has no limit.
	Budget        spec.Usage `json:"budget,omitzero"`
	AllowOverage  bool       `json:"allow_overage,omitempty"`
	LimitPatterns []string   `json:"limit_patterns,omitempty"`

	// NotesFile is ProgressFile, MemoryFile or empty, and Notes its content.
	NotesFile string `json:"notes_file,omitempty"`
	Notes     string `json:"notes,omitempty"`
	// Subject is the snapshot's message, and Ref the ref that keeps it.
	Subject string `json:"subject"`
	Ref     string `json:"ref"`

	// NextToken, if set, is the token of the loop's next build, whose agent may
	// then be started ahead of time.
	NextToken string `json:"-"`
}

// The files in a workspace that outlive a step and are never committed.
const (
	ProgressFile = workspace.ProgressFile
	MemoryFile   = workspace.MemoryFile
)

// Round runs the setup steps and then the checks, in a tree of their own.
type Round struct {
	Checks []check.Check `json:"checks"`
	// Clean starts from an empty folder instead of the warm tree.
	Clean bool `json:"clean,omitempty"`
	// Originals runs on Commit with the locked files put back. If none was
	// touched, nothing runs, unless a check measures.
	Originals bool `json:"originals,omitempty"`
	// Isolated lists the test files whose edits matter only to the tests that the checks select. If any other
	// is put back, every test runs.
	Isolated []string `json:"isolated,omitempty"`
	// WithoutChange runs the agent's tests on the code as it was before.
	WithoutChange bool `json:"without_change,omitempty"`
	// Counted lists the checks whose tests were counted at the baseline. Those
	// notice a test that drops out, so they can keep edits to build files.
	Counted []int `json:"counted,omitempty"`
	// Gate marks a scheduled loop's gate: it is never rerun, and the extract is
	// its output whether it passed or not.
	Gate bool `json:"gate,omitempty"`
	// MayReuse lets an earlier round answer for this one, if it ran the same checks on
	// a clean checkout of the same files, and all of them passed.
	MayReuse bool `json:"may_reuse,omitempty"`
	// AskedBy is the ID of the build whose agent asked for this round, if one did.
	AskedBy string `json:"asked_by,omitempty"`
	// WarmUp says that a build is likely to follow, so that its workspace can
	// be made while this round runs.
	WarmUp bool `json:"warm_up,omitempty"`
}
