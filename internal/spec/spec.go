// Package spec holds the settings of a loop: what they are, their defaults and their limits.
package spec

import (
	"cmp"
	"encoding/json"
)

// Kind is the sort of loop. It is fixed once the loop exists.
type Kind string

// The kinds of saved loop.
const (
	KindGoal      Kind = "goal"
	KindPipeline  Kind = "pipeline"
	KindScheduled Kind = "scheduled"
)

// Permission says what an agent may do.
type Permission string

// The permissions. Only a chat can have Ask.
const (
	ReadOnly Permission = "read-only"
	Edits    Permission = "edits"
	Full     Permission = "full"
	Ask      Permission = "ask"
)

// Sandboxed reports whether work under this permission is confined.
func (p Permission) Sandboxed() bool { return p != Full && p != Ask }

// Role is the part that an agent plays. It decides the agent's tools.
type Role string

// The roles, as agents see them in RONDO_ROLE.
const (
	RoleBuild   Role = "build"
	RoleJudge   Role = "judge"
	RolePrepare Role = "prepare"
	RolePlan    Role = "plan"
	RoleRun     Role = "run"
	RoleChat    Role = "chat"
)

// Profile is an agent with its model and effort. An empty model or effort
// means the agent's own default.
type Profile struct {
	Agent  string `json:"agent,omitempty" yaml:"agent,omitempty"`
	Model  string `json:"model,omitempty" yaml:"model,omitempty"`
	Effort string `json:"effort,omitempty" yaml:"effort,omitempty"`
}

// Feedback says how much of a failed check the agent is shown.
type Feedback string

// The levels of feedback. The default is FeedbackOutput.
const (
	FeedbackOutput   Feedback = "output"
	FeedbackSentence Feedback = "sentence"
)

// Command is a shell line that passes by exiting 0.
type Command struct {
	Run string `json:"run" yaml:"run"`
	// About tells the agent what failed.
	About string `json:"about,omitempty" yaml:"about,omitempty"`
	// Timeout replaces the loop's CheckTimeout.
	Timeout  Duration `json:"timeout,omitempty" yaml:"timeout,omitempty"`
	Feedback Feedback `json:"feedback,omitempty" yaml:"feedback,omitempty"`
	// Expect is a regular expression that the output must match.
	Expect string `json:"expect,omitempty" yaml:"expect,omitempty"`
	// Report is ReportGoTest, or the file, folder or glob of the JUnit XML that Run writes.
	Report string `json:"report,omitempty" yaml:"report,omitempty"`
	// Parallel lets this check run together with the others so marked.
	Parallel bool `json:"parallel,omitempty" yaml:"parallel,omitempty"`
}

// ReportGoTest says that a check's output is that of "go test -json".
const ReportGoTest = "go-test-json"

// Spec is everything that a person decides about a loop. Each field but Kind has a row in the table of fields.
// Start from Defaults: a zero limit is refused, so that nothing is unlimited by accident. The JSON keys are stored.
type Spec struct {
	// Kind is fixed once the loop exists.
	Kind Kind `json:"kind"`
	// Name is what people call the loop. Default: the start of its text.
	Name string `json:"name,omitempty"`
	// Text is the goal, or a scheduled loop's instructions.
	Text string `json:"text,omitempty"`
	// Profile is the agent that builds or runs. Default: that of config.yaml, or else the first installed.
	Profile
	// Fallback lists the agents that go on, in order, while a role's own is at its usage limit. Default: those of config.yaml.
	Fallback []string `json:"fallback,omitempty"`
	// Permission says what the agent may do. Default: Edits.
	Permission Permission `json:"permission"`
	// From is the source branch. Default: the current one, or for a scheduled loop the main one.
	From string `json:"from,omitempty"`
	// Pool names the workers that run the steps. Default: the server's default pool, or this machine.
	Pool string `json:"pool,omitempty"`
	// Setup holds commands that make a checkout ready. Default: the install step of the project's lockfile.
	Setup []string `json:"setup,omitempty"`
	// NoSetup turns that default off. Default: false.
	NoSetup bool `json:"no_setup,omitempty"`
	// Copy lists files that git ignores, to bring into each checkout. Default: none.
	Copy []string `json:"copy,omitempty"`
	// Writable lists absolute folders that the agent and the checks may also write. Default: none.
	Writable []string `json:"writable,omitempty"`
	// With lists the person's logins and services that the loop may use, by name or by path. Default: none.
	With []string `json:"with,omitempty"`
	// Allow lists tools of other MCP servers that the agent may use. Default: none.
	Allow []string `json:"allow,omitempty"`
	// Silence is how long an agent may say nothing with no tool running. Default: nil, for 10 minutes.
	Silence *Duration `json:"silence,omitempty"`
	// MaxCost caps the US dollars of a goal loop, or of one scheduled run. Default: nil, for no cap.
	MaxCost *float64 `json:"max_cost,omitempty"`
	// MaxTokens caps tokens in the same way. Default: nil, for no cap.
	MaxTokens *int64 `json:"max_tokens,omitempty"`

	// Check holds the command checks. A scheduled loop that has any is a guard. Default: none, and Rondo looks for one.
	Check []Command `json:"check,omitempty"`
	// Judge holds sentences that a fresh agent must find true. Default: none.
	Judge []string `json:"judge,omitempty"`
	// Manual holds sentences that the person must tick. Default: none.
	Manual []string `json:"manual,omitempty"`
	// CheckTimeout limits each check and setup step. Default: 10 minutes.
	CheckTimeout Duration `json:"check_timeout,omitempty"`
	// Hide holds patterns of files that the builder cannot read. Default: none.
	Hide []string `json:"hide,omitempty"`
	// Lock holds patterns of further files whose originals the checks must also pass with. Default: none.
	Lock []string `json:"lock,omitempty"`
	// Unlock holds patterns of files that are not locked, though they look like tests. Default: none.
	Unlock []string `json:"unlock,omitempty"`
	// Folder is where the agent and the checks work, from the top of the project. Default: where the loop was made.
	Folder string `json:"folder,omitempty"`
	// IfRed halts the loop before any agent runs if the baseline is green. Default: false.
	IfRed bool `json:"if_red,omitempty"`
	// AllowFailing excuses the tests that failed at the baseline. Default: false.
	AllowFailing bool `json:"allow_failing,omitempty"`
	// NoJudge has the person decide, and not an added judge, when the checks cannot tell. Default: false.
	NoJudge bool `json:"no_judge,omitempty"`
	// PR is the number of a pull request to follow, whose branch the loop then works on. Default: nil, for none.
	PR *int `json:"pr,omitempty"`
	// TrustBot names the bots whose comments on a followed pull request reach the agent. Default: none.
	TrustBot []string `json:"trust_bot,omitempty"`

	// Dirty starts the loop with the person's uncommitted changes. Default: false.
	Dirty bool `json:"dirty,omitempty"`
	// MaxIterations halts the loop after so many iterations. Default: 10.
	MaxIterations int `json:"max_iterations"`
	// BuildTime ends a build that takes longer. Default: 2 hours.
	BuildTime Duration `json:"build_time,omitempty"`
	// MaxStalls halts the loop after so many iterations in a row without progress. Default: 3.
	MaxStalls int `json:"max_stalls"`
	// JudgeAgent, JudgeModel and JudgeEffort say who judges. Default: the builder.
	JudgeAgent  string `json:"judge_agent,omitempty"`
	JudgeModel  string `json:"judge_model,omitempty"`
	JudgeEffort string `json:"judge_effort,omitempty"`
	// PrepareAgent, PrepareModel and PrepareEffort say who prepares a draft. Default: the builder.
	PrepareAgent  string `json:"prepare_agent,omitempty"`
	PrepareModel  string `json:"prepare_model,omitempty"`
	PrepareEffort string `json:"prepare_effort,omitempty"`
	// Yes skips the approval of a pipeline's plan. Default: false.
	Yes bool `json:"yes,omitempty"`

	// Tasks is the file of tasks to work through, from the top of the project. Default: none, and the goal is one piece of work.
	Tasks string `json:"tasks,omitempty"`
	// Jobs is how many independent tasks may run at once. Default: nil, for 1.
	Jobs *int `json:"jobs,omitempty"`

	// Minimize and Maximize are a command that prints a number to improve. Default: none. At most one is set.
	Minimize string `json:"minimize,omitempty"`
	Maximize string `json:"maximize,omitempty"`
	// Pick is a regular expression whose first group is that number. Default: the last number printed.
	Pick string `json:"pick,omitempty"`
	// Target is a value or a percentage at which the loop is done. Default: none.
	Target string `json:"target,omitempty"`

	// Schedule says when runs start, as package calendar reads it. A scheduled loop must have one.
	Schedule string `json:"schedule,omitempty"`
	// TZ is the schedule's time zone. Default: this machine's.
	TZ string `json:"tz,omitempty"`
	// If is a command that lets a run start by exiting 0, and skips it by exiting 1. Default: none.
	If string `json:"if,omitempty"`
	// IfChanged skips a run when the branch has not moved. Default: false. A guard always does so.
	IfChanged bool `json:"if_changed,omitempty"`
	// CatchUp makes up for missed runs with one run. Default: false.
	CatchUp bool `json:"catch_up,omitempty"`
	// RunTime fails a run that takes longer. Default: 2 hours.
	RunTime Duration `json:"run_time,omitempty"`
	// Land is "pr" or "branch", to land each run's changes that way with nobody asked. Default: none.
	Land string `json:"land,omitempty"`
	// NoMemory keeps runs from leaving notes for each other. Default: false.
	NoMemory bool `json:"no_memory,omitempty"`
	// Destination is PROVIDER or PROVIDER:ID, where a run sends its builds and tests. Default: none.
	Destination string `json:"destination,omitempty"`
}

// UnmarshalJSON lays the keys that are given over the defaults of the kind, and
// refuses any that it does not know: a misspelt cap must not mean no cap.
func (s *Spec) UnmarshalJSON(data []byte) error {
	head := struct{ Kind Kind }{KindGoal}
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	type plain Spec
	*s = Defaults(head.Kind)
	return decodeStrictly(data, (*plain)(s))
}

// ProfileFor returns who plays a role. A role that names no agent of its own
// is played by the builder's; a model never carries over to another agent.
func (s Spec) ProfileFor(role Role) Profile {
	var own Profile
	switch role {
	case RoleJudge:
		own = Profile{s.JudgeAgent, s.JudgeModel, s.JudgeEffort}
	case RolePrepare:
		own = Profile{s.PrepareAgent, s.PrepareModel, s.PrepareEffort}
	default: // The builder has the loop's own profile.
	}
	if own.Agent != "" {
		return own
	}
	return Profile{s.Agent, cmp.Or(own.Model, s.Model), cmp.Or(own.Effort, s.Effort)}
}

// NoFallback is given in place of a fallback, so that a new loop does not get those of config.yaml.
const NoFallback = "none"

// ProfilesFor returns who may play a role, the first choice first. A fallback has its own default model.
func (s Spec) ProfilesFor(role Role) []Profile {
	profiles := []Profile{s.ProfileFor(role)}
	for _, agent := range s.Fallback {
		if agent != profiles[0].Agent {
			profiles = append(profiles, Profile{Agent: agent})
		}
	}
	return profiles
}
