package spec

import (
	"strings"

	"github.com/rondo/rondo/internal/account"
)

// fields is the one table of settings. To add a setting, add its field to Spec and its row here.
var fields = []Field{
	// What the loop is for.
	{
		Key: "goal", Group: GroupCommon, Label: "Goal",
		Help: "set the goal to `TEXT`, written for an agent that knows nothing else",
		Fits: Building, Traits: Positional | Body | ForAgents,
		value: one(asText, upTo(MaxGoal), func(s *Spec) *string { return &s.Text }),
	},
	{
		Key: "instructions", Group: GroupCommon, Label: "Instructions",
		Help: "set what each run is to do to `TEXT`",
		Fits: Scheduled, Traits: Positional | Body | ForAgents,
		value: one(asText, upTo(MaxText), func(s *Spec) *string { return &s.Text }),
	},

	// Who works, and where.
	{
		Key: "name", Group: GroupCommon, Label: "Name",
		Help: "call the loop `NAME`",
		Fits: AnyLoop, Traits: ForAgents,
		value: one(asText, validName, func(s *Spec) *string { return &s.Name }),
	},
	{
		Key: "agent", Group: GroupCommon, Label: "Agent",
		Help: "use `AGENT`: claude, codex, opencode, gemini, a name from config.yaml, acp:COMMAND or cmd:COMMAND",
		Fits: AnyLoop, Traits: Inherited | ChangesAgents | ForAgents,
		value: line(func(s *Spec) *string { return &s.Agent }),
	},
	{
		Key: "model", Group: GroupCommon, Label: "Model",
		Help: "have the agent use `MODEL`",
		Fits: AnyLoop, Traits: Inherited | ChangesAgents | ForAgents,
		value: line(func(s *Spec) *string { return &s.Model }),
	},
	{
		Key: "effort", Group: GroupAgents, Label: "Effort",
		Help: "have the model reason with `EFFORT`, such as high",
		Fits: AnyLoop, Traits: Inherited | ChangesAgents | ForAgents,
		value: line(func(s *Spec) *string { return &s.Effort }),
	},
	{
		Key: "fallback", Group: GroupAgents, Label: "Fallback agents, for a usage limit", Example: "Wait for the reset",
		Help: "switch to `AGENT` while the loop's own agent is at its usage limit; the word none turns off the fallbacks in config.yaml",
		Fits: AnyLoop, Traits: Inherited | ChangesAgents | ForAgents,
		value: texts(func(s *Spec) *[]string { return &s.Fallback }),
	},
	{
		Key: "permission", Group: GroupCommon, Label: "Permission", Default: "edits",
		Help: "give the agent the `PERMISSION` read-only or edits, both in a sandbox, or full, with no sandbox",
		Fits: AnyLoop, Traits: Inherited | ChangesAgents | ForAgents,
		value: one(asPermission, validPermission, func(s *Spec) *Permission { return &s.Permission }),
	},
	{
		Key: "from", Group: GroupWorkspace, Label: "Source branch",
		Help: "start from `BRANCH`",
		Fits: AnyLoop, Traits: Inherited | Code | ForAgents,
		value: line(func(s *Spec) *string { return &s.From }),
	},
	{
		Key: "pool", Group: GroupWorkspace, Label: "Pool", Example: "Default",
		Help: "run steps on the workers of `POOL`",
		Fits: AnyLoop, Traits: Inherited | ChangesAgents,
		NotForAgents: "the person decides which machines run their code",
		value:        line(func(s *Spec) *string { return &s.Pool }),
	},
	{
		Key: "setup", Group: GroupWorkspace, Label: "Setup steps",
		Help: "run `CMD` before the checks, for example to install dependencies",
		Fits: AnyLoop, Traits: Inherited | ChangesRounds | Code | ForAgents | ForPreparer,
		value: texts(func(s *Spec) *[]string { return &s.Setup }),
	},
	{
		Key: "no-setup", Group: GroupWorkspace, Label: "Install no dependencies automatically",
		Help: "do not install dependencies automatically",
		Fits: AnyLoop, Traits: Inherited | ChangesRounds | ForAgents,
		value: toggle(func(s *Spec) *bool { return &s.NoSetup }),
	},
	{
		Key: "copy", Group: GroupWorkspace, Label: "Ignored files to copy in", Example: ".env.test",
		Help: "copy `FILE`, which git ignores, into the workspace",
		Fits: AnyLoop, Traits: Inherited | ChangesRounds | Code,
		NeedsFull: "copy ignored files into a loop",
		value:     texts(func(s *Spec) *[]string { return &s.Copy }, insideProject),
	},
	{
		Key: "writable", Group: GroupAccess, Label: "Folders that it can write", Example: "/path/to/cache",
		Help: "let the agent and the checks write in `DIR`",
		Fits: AnyLoop, Traits: Inherited | Code,
		NeedsFull: "share folders with a loop",
		value:     texts(func(s *Spec) *[]string { return &s.Writable }, absolute),
	},
	{
		Key: "with", Group: GroupAccess, Label: "Your logins that it can use", Example: "gh",
		Help: "let the loop use your login or service `NAME`: " + strings.Join(account.Names(), ", ") + ", or a path",
		Fits: AnyLoop, Traits: Inherited | ChangesRounds | Code,
		NeedsFull: "lend the person's logins to a loop",
		value:     texts(func(s *Spec) *[]string { return &s.With }, account.Validate),
	},
	{
		Key: "allow", Group: GroupAccess, Label: "Tools of other MCP servers", Example: "github/create_issue",
		Help: "let the agent use `TOOL` of another MCP server",
		Fits: AnyLoop, Traits: Inherited | Code,
		NeedsFull: "grant tools to a loop",
		value:     texts(func(s *Spec) *[]string { return &s.Allow }),
	},
	{
		Key: "silence", Group: GroupLimits, Label: "Silence before failing", Unset: "10m",
		Help: "fail an agent that is silent for `DURATION` with no tool running",
		Fits: AnyLoop, Traits: Inherited | ForAgents,
		value: maybe(asDuration, aboveZero, func(s *Spec) **Duration { return &s.Silence }),
	},
	{
		Key: "max-cost", Group: GroupCommon, Label: "Cost in dollars", Example: "No cap",
		Help: "stop a goal loop, or one scheduled run, after spending `USD`",
		Fits: AnyLoop, Traits: Inherited | ChangesAgents | Cap | ForAgents,
		value: maybe(asDollars, validCap, func(s *Spec) **float64 { return &s.MaxCost }),
	},
	{
		Key: "max-tokens", Group: GroupLimits, Label: "Tokens", Example: "No cap",
		Help: "stop a goal loop, or one scheduled run, after `N` tokens",
		Fits: AnyLoop, Traits: Inherited | ChangesAgents | Cap | ForAgents,
		value: maybe(asLargeCount, validCap, func(s *Spec) **int64 { return &s.MaxTokens }),
	},

	// Checks, and the files that they rely on.
	{
		Key: "check", Group: GroupCommon, Label: "Command checks",
		Help: "require `CMD` to exit 0; only a goal loop finds the project's test command by itself",
		Fits: Checked, Traits: Inherited | ChangesRounds | Code | ForAgents | ForPreparer,
		value: list[Command]{asChecks, func(s *Spec) *[]Command { return &s.Check }, validCheck},
	},
	{
		Key: "judge", Group: GroupChecks, Label: "Judge checks",
		Help: "require a second agent to read the work and find `SENTENCE` true",
		Fits: Building, Traits: ForAgents | ForPreparer,
		value: texts(func(s *Spec) *[]string { return &s.Judge }),
	},
	{
		Key: "manual", Group: GroupChecks, Label: "Manual checks",
		Help: "require a person to confirm `SENTENCE` at review",
		Fits: Building, Traits: ForAgents | ForPreparer,
		value: texts(func(s *Spec) *[]string { return &s.Manual }),
	},
	{
		Key: "check-timeout", Group: GroupLimits, Label: "Time for a check", Default: "10m",
		Help: "stop and fail a check or setup step after `DURATION`",
		Fits: AnyLoop, Traits: Inherited | ChangesRounds | ForAgents | ForPreparer,
		value: one(asDuration, aboveZero, func(s *Spec) *Duration { return &s.CheckTimeout }),
	},
	{
		Key: "hide", Group: GroupChecks, Label: "Hide", Example: "testdata/holdout/",
		Help: "hide files that match `PATTERN` from the agent; " +
			"hide only tests that stand alone, since other tests or build files may need the file",
		Fits: Checked, Traits: Inherited | Code | ForAgents | ForPreparer,
		value: texts(func(s *Spec) *[]string { return &s.Hide }),
	},
	{
		Key: "lock", Group: GroupChecks, Label: "Lock", Example: "Makefile",
		Help: "run the checks with the originals of files that match `PATTERN`, as is done for tests",
		Fits: Checked, Traits: Inherited | Code | ForAgents | ForPreparer,
		value: texts(func(s *Spec) *[]string { return &s.Lock }),
	},
	{
		Key: "unlock", Group: GroupChecks, Label: "Unlock",
		Help: "let the checks use the agent's edits to tests or settings that match `PATTERN`",
		Fits: Checked, Traits: Inherited | Code,
		NotForAgents: "only the person can waive the rule that the original tests pass",
		value:        texts(func(s *Spec) *[]string { return &s.Unlock }),
	},
	{
		Key: "folder", Group: GroupWorkspace, Label: "Folder to work in", Unset: "the current folder", Example: "services/api",
		Help: "work in `DIR`, a path from the project's root",
		Fits: Checked, Traits: Inherited | ChangesRounds | Code | ForAgents,
		value: one(asText, validFolder, func(s *Spec) *string { return &s.Folder }),
	},
	{
		Key: "if-red", Group: GroupChecks, Label: "Halt at once if the checks already pass",
		Help: "halt before any agent runs if the checks already pass",
		Fits: Goal, Traits: ForAgents,
		value: toggle(func(s *Spec) *bool { return &s.IfRed }),
	},
	{
		Key: "allow-failing", Group: GroupChecks, Label: "Excuse the tests that already fail",
		Help: "excuse the tests that already fail; nothing else may fail",
		Fits: Goal, Traits: ChangesRounds | ForAgents,
		value: toggle(func(s *Spec) *bool { return &s.AllowFailing }),
	},
	{
		Key: "no-judge", Group: GroupChecks, Label: "Add no judge automatically",
		Help: "add no judge when the checks cannot tell that the goal is met; the person decides instead",
		Fits: Goal, Traits: ForAgents,
		value: toggle(func(s *Spec) *bool { return &s.NoJudge }),
	},
	{
		Key: "pr", Group: GroupRequests, Label: "Pull request to follow", Example: "Its number",
		Help:         "follow the pull request `NUMBER`, and push fixes to it until it can be merged",
		Fits:         Goal,
		NotForAgents: "it pushes and comments with the person's login",
		value:        maybe(asCount, aboveZero, func(s *Spec) **int { return &s.PR }),
	},
	{
		Key: "trust-bot", Group: GroupRequests, Label: "Bots whose comments count", Example: "coderabbitai",
		Help: "act on the comments that the bot `NAME` leaves on a followed pull request",
		Fits: Building, Traits: Code,
		NotForAgents: "the person decides whose words reach their agent",
		value:        texts(func(s *Spec) *[]string { return &s.TrustBot }),
	},

	// Goal loops and pipelines.
	{
		Key: "dirty", Group: GroupWorkspace, Label: "Start with my uncommitted changes",
		Help:         "start with your uncommitted changes",
		Fits:         Building,
		NotForAgents: "the person decides whether their unfinished work goes into a loop",
		value:        toggle(func(s *Spec) *bool { return &s.Dirty }),
	},
	{
		Key: "max-iterations", Group: GroupCommon, Label: "Iterations", Default: "10",
		Help: "halt after `N` iterations",
		Fits: Building, Traits: ForAgents | ForPreparer,
		value: one(asCount, validIterations, func(s *Spec) *int { return &s.MaxIterations }),
	},
	{
		Key: "build-time", Group: GroupLimits, Label: "Time for a build", Default: "2h",
		Help: "end the agent's work in one iteration after `DURATION`",
		Fits: Building, Traits: ForAgents,
		value: one(asDuration, aboveZero, func(s *Spec) *Duration { return &s.BuildTime }),
	},
	{
		Key: "max-stalls", Group: GroupLimits, Label: "Stalls in a row", Default: "3",
		Help: "halt after `N` iterations in a row without progress",
		Fits: Building, Traits: ForAgents,
		value: one(asCount, aboveZero, func(s *Spec) *int { return &s.MaxStalls }),
	},
	{
		Key: "judge-agent", Group: GroupAgents, Label: "Judging agent", Unset: "the builder",
		Help: "the `AGENT` that judges the work",
		Fits: Checked, Traits: Inherited | ChangesAgents | ForAgents,
		value: line(func(s *Spec) *string { return &s.JudgeAgent }),
	},
	{
		Key: "judge-model", Group: GroupAgents, Label: "Judge's model",
		Help: "the judge's `MODEL`",
		Fits: Checked, Traits: Inherited | ForAgents,
		value: line(func(s *Spec) *string { return &s.JudgeModel }),
	},
	{
		Key: "judge-effort", Group: GroupAgents, Label: "Judge's effort",
		Help: "the judge's `EFFORT`",
		Fits: Checked, Traits: Inherited | ForAgents,
		value: line(func(s *Spec) *string { return &s.JudgeEffort }),
	},
	{
		Key: "prepare-agent", Group: GroupAgents, Label: "Preparing agent", Unset: "the builder",
		Help: "the `AGENT` that prepares a draft",
		Fits: Goal | Guard, Traits: Inherited | ChangesAgents | ForAgents,
		value: line(func(s *Spec) *string { return &s.PrepareAgent }),
	},
	{
		Key: "prepare-model", Group: GroupAgents, Label: "Preparing agent's model",
		Help: "the preparing agent's `MODEL`",
		Fits: Goal | Guard, Traits: Inherited | ForAgents,
		value: line(func(s *Spec) *string { return &s.PrepareModel }),
	},
	{
		Key: "prepare-effort", Group: GroupAgents, Label: "Preparing agent's effort",
		Help: "the preparing agent's `EFFORT`",
		Fits: Goal | Guard, Traits: Inherited | ForAgents,
		value: line(func(s *Spec) *string { return &s.PrepareEffort }),
	},
	{
		Key: "yes", Group: GroupCommon, Label: "Carry out the plan without asking",
		Help:         "carry out the plan without asking",
		Fits:         Pipeline,
		NotForAgents: "approving a plan is for the person",
		value:        toggle(func(s *Spec) *bool { return &s.Yes }),
	},

	// Task lists.
	{
		Key: "tasks", Group: GroupCommon, Label: "Task list", Example: "PLAN.md",
		Help: "work through the open tasks of `FILE`, with one commit for each",
		Fits: Goal, Traits: Code | ForAgents,
		value: line(func(s *Spec) *string { return &s.Tasks }),
	},
	{
		Key: "jobs", Group: GroupLimits, Label: "Tasks at once", Unset: "1",
		Help: "run up to `N` independent tasks side by side",
		Fits: Goal, Traits: ForAgents,
		value: maybe(asCount, validJobs, func(s *Spec) **int { return &s.Jobs }),
	},

	// Improving a number.
	{
		Key: "minimize", Group: GroupNumber, Label: "Minimize", Example: "./bench.sh",
		Help: "lower the number that `CMD` prints last",
		Fits: Goal, Traits: Code | ForAgents,
		value: line(func(s *Spec) *string { return &s.Minimize }),
	},
	{
		Key: "maximize", Group: GroupNumber, Label: "Maximize",
		Help: "raise the number that `CMD` prints last",
		Fits: Goal, Traits: Code | ForAgents,
		value: line(func(s *Spec) *string { return &s.Maximize }),
	},
	{
		Key: "pick", Group: GroupNumber, Label: "Pattern that picks the number", Example: "(\\d+) ns/op",
		Help: "take the number from the first group of `REGEXP` instead",
		Fits: Goal, Traits: Code | ForAgents,
		value: one(asPattern, validPattern, func(s *Spec) *string { return &s.Pick }),
	},
	{
		Key: "target", Group: GroupNumber, Label: "Target", Example: "-30%",
		Help: "done when the number reaches `VALUE`, or a percentage such as -30%",
		Fits: Goal, Traits: ForAgents,
		value: line(func(s *Spec) *string { return &s.Target }),
	},

	// Scheduled loops. Timed checks the schedule and its zone, since that takes the present time.
	{
		Key: "schedule", Group: GroupCommon, Label: "Schedule", Example: "weekdays 9:00",
		Help: "run the loop `WHEN`, such as weekdays 9:00, weekly mon 9:00, every 15m, five-field cron, or manual",
		Fits: Scheduled, Traits: Positional | ForAgents,
		value: line(func(s *Spec) *string { return &s.Schedule }),
	},
	{
		Key: "tz", Group: GroupRuns, Label: "Time zone", Unset: "this machine's", argument: "time_zone",
		Help: "read the schedule in the time `ZONE`, such as Europe/Lisbon",
		Fits: Scheduled, Traits: ForAgents,
		value: line(func(s *Spec) *string { return &s.TZ }),
	},
	{
		Key: "if", Group: GroupRuns, Label: "Only if this command passes",
		Help: "run only if `CMD` exits 0; exit 1 skips the run",
		Fits: Scheduled, Traits: Code | ForAgents,
		value: line(func(s *Spec) *string { return &s.If }),
	},
	{
		Key: "if-changed", Group: GroupRuns, Label: "Skip the run when the branch has not moved",
		Help: "skip the run if the branch has not moved",
		Fits: Task, Traits: ForAgents,
		value: toggle(func(s *Spec) *bool { return &s.IfChanged }),
	},
	{
		Key: "catch-up", Group: GroupRuns, Label: "Make up one run that was missed",
		Help: "make up for missed runs with one run",
		Fits: Scheduled, Traits: ForAgents,
		value: toggle(func(s *Spec) *bool { return &s.CatchUp }),
	},
	{
		Key: "run-time", Group: GroupLimits, Label: "Time", Default: "2h",
		Help: "fail a run after `DURATION`",
		Fits: Task, Traits: ForAgents,
		value: one(asDuration, aboveZero, func(s *Spec) *Duration { return &s.RunTime }),
	},
	{
		Key: "land", Group: GroupCommon, Label: "Land a run's changes",
		Help:      "land each run's changes by itself, if the project's tests are no worse; `WAY` is pr or branch",
		Fits:      Task,
		NeedsFull: "have a loop push its changes with your login",
		value:     one(asWord, validLand, func(s *Spec) *string { return &s.Land }),
	},
	{
		Key: "no-memory", Group: GroupRuns, Label: "Remember findings from one run to the next", argument: "memory",
		Help: "give the runs no memory",
		Fits: Task, Traits: Negated | ForAgents,
		value: toggle(func(s *Spec) *bool { return &s.NoMemory }),
	},
	{
		Key: "destination", Group: GroupWorkspace, Label: "Destination", Example: "This machine",
		Help: "send builds and tests to a new destination of `PROVIDER`, or to PROVIDER:ID",
		Fits: Task, Traits: ChangesAgents | Code,
		NeedsFull: "set a destination, whose commands run outside the sandbox",
		value:     line(func(s *Spec) *string { return &s.Destination }),
	},
}
