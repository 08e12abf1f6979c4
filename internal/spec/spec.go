// Package spec holds the settings of a loop: what they are, their defaults and their limits.
package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"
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

// Spec is everything that a person decides about a loop. Its YAML keys are
// the names of the flags. Start from Defaults: a zero limit is refused, so
// that nothing is unlimited by accident.
type Spec struct {
	Kind Kind   `json:"kind" yaml:"kind,omitempty"`
	Name string `json:"name,omitempty" yaml:"name,omitempty"`
	// Text is the goal, or a scheduled loop's instructions.
	Text       string `json:"text,omitempty" yaml:"-"`
	Profile    `yaml:",inline"`
	Permission Permission `json:"permission" yaml:"permission,omitempty"`
	From       string     `json:"from,omitempty" yaml:"from,omitempty"`
	Pool       string     `json:"pool,omitempty" yaml:"pool,omitempty"`
	Setup      []string   `json:"setup,omitempty" yaml:"setup,omitempty"`
	Copy       []string   `json:"copy,omitempty" yaml:"copy,omitempty"`
	Writable   []string   `json:"writable,omitempty" yaml:"writable,omitempty"`
	Allow      []string   `json:"allow,omitempty" yaml:"allow,omitempty"`
	// Silence, MaxCost and MaxTokens are nil when not given.
	Silence   *Duration `json:"silence,omitempty" yaml:"silence,omitempty"`
	MaxCost   *float64  `json:"max_cost,omitempty" yaml:"max-cost,omitempty"`
	MaxTokens *int64    `json:"max_tokens,omitempty" yaml:"max-tokens,omitempty"`

	// Checks. A scheduled loop that has command checks is a guard.
	Check        []Command `json:"check,omitempty" yaml:"check,omitempty"`
	Judge        []string  `json:"judge,omitempty" yaml:"judge,omitempty"`
	Manual       []string  `json:"manual,omitempty" yaml:"manual,omitempty"`
	CheckTimeout Duration  `json:"check_timeout,omitempty" yaml:"check-timeout,omitempty"`
	Hide         []string  `json:"hide,omitempty" yaml:"hide,omitempty"`
	Lock         []string  `json:"lock,omitempty" yaml:"lock,omitempty"`
	Unlock       []string  `json:"unlock,omitempty" yaml:"unlock,omitempty"`

	// Goal loops and pipelines.
	Dirty bool `json:"dirty,omitempty" yaml:"dirty,omitempty"`
	// Folder is where the agent and the checks work, from the top of the project.
	Folder        string   `json:"folder,omitempty" yaml:"folder,omitempty"`
	IfRed         bool     `json:"if_red,omitempty" yaml:"if-red,omitempty"`
	AllowFailing  bool     `json:"allow_failing,omitempty" yaml:"allow-failing,omitempty"`
	NoJudge       bool     `json:"no_judge,omitempty" yaml:"no-judge,omitempty"`
	NoSetup       bool     `json:"no_setup,omitempty" yaml:"no-setup,omitempty"`
	MaxIterations int      `json:"max_iterations" yaml:"max-iterations,omitempty"`
	BuildTime     Duration `json:"build_time,omitempty" yaml:"build-time,omitempty"`
	MaxStalls     int      `json:"max_stalls" yaml:"max-stalls,omitempty"`
	JudgeAgent    string   `json:"judge_agent,omitempty" yaml:"judge-agent,omitempty"`
	JudgeModel    string   `json:"judge_model,omitempty" yaml:"judge-model,omitempty"`
	JudgeEffort   string   `json:"judge_effort,omitempty" yaml:"judge-effort,omitempty"`
	PrepareAgent  string   `json:"prepare_agent,omitempty" yaml:"prepare-agent,omitempty"`
	PrepareModel  string   `json:"prepare_model,omitempty" yaml:"prepare-model,omitempty"`
	PrepareEffort string   `json:"prepare_effort,omitempty" yaml:"prepare-effort,omitempty"`
	// Yes skips the approval of a pipeline's plan.
	Yes      bool   `json:"yes,omitempty" yaml:"yes,omitempty"`
	Minimize string `json:"minimize,omitempty" yaml:"minimize,omitempty"`
	Maximize string `json:"maximize,omitempty" yaml:"maximize,omitempty"`
	// Pick is a regular expression whose first group is the measured number.
	Pick   string `json:"pick,omitempty" yaml:"pick,omitempty"`
	Target string `json:"target,omitempty" yaml:"target,omitempty"`

	// Scheduled loops.
	Schedule    string   `json:"schedule,omitempty" yaml:"schedule,omitempty"`
	TZ          string   `json:"tz,omitempty" yaml:"tz,omitempty"`
	If          string   `json:"if,omitempty" yaml:"if,omitempty"`
	IfChanged   bool     `json:"if_changed,omitempty" yaml:"if-changed,omitempty"`
	CatchUp     bool     `json:"catch_up,omitempty" yaml:"catch-up,omitempty"`
	RunTime     Duration `json:"run_time,omitempty" yaml:"run-time,omitempty"`
	NoMemory    bool     `json:"no_memory,omitempty" yaml:"no-memory,omitempty"`
	Destination string   `json:"destination,omitempty" yaml:"destination,omitempty"`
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
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode((*plain)(s))
}

// Defaults returns the settings that a loop has until someone changes them.
func Defaults(kind Kind) Spec {
	s := Spec{Kind: kind, Permission: Edits, CheckTimeout: Duration(10 * time.Minute)}
	if kind == KindScheduled {
		s.RunTime = Duration(2 * time.Hour)
		return s
	}
	s.MaxIterations, s.MaxStalls, s.BuildTime = 10, 3, Duration(2*time.Hour)
	return s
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
	}
	if own.Agent != "" {
		return own
	}
	return Profile{s.Agent, cmp.Or(own.Model, s.Model), cmp.Or(own.Effort, s.Effort)}
}
