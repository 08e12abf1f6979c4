package cli

import (
	"slices"

	"github.com/rondo/rondo/internal/loop"
)

// specFlag is a flag that sets part of a loop's Spec. Every command that makes
// or edits a loop draws on the same table, so a flag cannot differ between them.
type specFlag struct {
	name, usage string
	// field returns a pointer to the part that the flag sets.
	field func(*loop.Spec) any
}

var commonFlags = []specFlag{
	{"name", "call the loop `NAME`", func(s *loop.Spec) any { return &s.Name }},
	{"agent", "the `AGENT`: claude, codex, opencode, gemini, a name from config.yaml, acp:COMMAND or cmd:COMMAND", func(s *loop.Spec) any { return &s.Agent }},
	{"model", "the agent's `MODEL`", func(s *loop.Spec) any { return &s.Model }},
	{"effort", "the model's `EFFORT`", func(s *loop.Spec) any { return &s.Effort }},
	{"permission", "the `PERMISSION`: read-only, edits (the default) or full, which has no sandbox", func(s *loop.Spec) any { return &s.Permission }},
	{"from", "start from `BRANCH`", func(s *loop.Spec) any { return &s.From }},
	{"pool", "run steps on the workers of `POOL`", func(s *loop.Spec) any { return &s.Pool }},
	{"setup", "run `CMD` to make a checkout ready (repeatable)", func(s *loop.Spec) any { return &s.Setup }},
	{"no-setup", "do not install dependencies unless --setup says how", func(s *loop.Spec) any { return &s.NoSetup }},
	{"copy", "bring in `FILE`, which git ignores (repeatable)", func(s *loop.Spec) any { return &s.Copy }},
	{"writable", "let the agent and the checks write in `DIR` (repeatable)", func(s *loop.Spec) any { return &s.Writable }},
	{"allow", "let the agent use `TOOL` of another MCP server (repeatable)", func(s *loop.Spec) any { return &s.Allow }},
	{"silence", "fail an agent that is silent for `DURATION` with no tool running (default 10m)", func(s *loop.Spec) any { return &s.Silence }},
	{"max-cost", "stop after spending `USD`", func(s *loop.Spec) any { return &s.MaxCost }},
	{"max-tokens", "stop after `N` tokens", func(s *loop.Spec) any { return &s.MaxTokens }},
}

// lastCheck is the check that an option such as --about belongs to.
func lastCheck(part func(*loop.Command) any) func(*loop.Spec) any {
	return func(s *loop.Spec) any {
		if len(s.Check) == 0 {
			return nil
		}
		return part(&s.Check[len(s.Check)-1])
	}
}

var checkFlags = []specFlag{
	{"check", "done when `CMD` exits 0 (repeatable)", func(s *loop.Spec) any { return &s.Check }},
	{"about", "tell the agent `SENTENCE` when the --check before this fails", lastCheck(func(c *loop.Command) any { return &c.About })},
	{"expect", "the output of the --check before this must match `REGEXP`", lastCheck(func(c *loop.Command) any { return &c.Expect })},
	{"report", "the --check before this writes a test report: go-test-json, or the `PATH` of JUnit XML as a file, a folder or a glob", lastCheck(func(c *loop.Command) any { return &c.Report })},
	{"check-timeout", "stop and fail a check or setup step after `DURATION` (default 10m)", func(s *loop.Spec) any { return &s.CheckTimeout }},
	{"hide", "hide files that match `PATTERN` from the agent; hide only tests that stand alone, since other tests or build files may need the file (repeatable)", func(s *loop.Spec) any { return &s.Hide }},
	{"lock", "also lock files that match `PATTERN` (repeatable)", func(s *loop.Spec) any { return &s.Lock }},
	{"unlock", "do not lock files that match `PATTERN` (repeatable)", func(s *loop.Spec) any { return &s.Unlock }},
	{"folder", "work in `DIR`, a path from the project's root (default: the current folder)", func(s *loop.Spec) any { return &s.Folder }},
}

var goalFlags = []specFlag{
	{"judge", "done when a fresh agent finds `SENTENCE` true (repeatable)", func(s *loop.Spec) any { return &s.Judge }},
	{"manual", "done when you tick `SENTENCE` (repeatable)", func(s *loop.Spec) any { return &s.Manual }},
	{"dirty", "start with your uncommitted changes", func(s *loop.Spec) any { return &s.Dirty }},
	{"max-iterations", "halt after `N` iterations (default 10)", func(s *loop.Spec) any { return &s.MaxIterations }},
	{"build-time", "end a build after `DURATION` (default 2h)", func(s *loop.Spec) any { return &s.BuildTime }},
	{"max-stalls", "halt after `N` iterations in a row without progress (default 3)", func(s *loop.Spec) any { return &s.MaxStalls }},
	{"judge-agent", "the `AGENT` that judges (default: the builder)", func(s *loop.Spec) any { return &s.JudgeAgent }},
	{"judge-model", "the judge's `MODEL`", func(s *loop.Spec) any { return &s.JudgeModel }},
	{"judge-effort", "the judge's `EFFORT`", func(s *loop.Spec) any { return &s.JudgeEffort }},
}

var untilFlags = []specFlag{
	{"if-red", "halt before any agent runs if the checks already pass", func(s *loop.Spec) any { return &s.IfRed }},
	{"allow-failing", "excuse the tests that already fail; nothing else may fail", func(s *loop.Spec) any { return &s.AllowFailing }},
	{"no-judge", "add no judge when the checks cannot tell that the goal is met; you decide instead", func(s *loop.Spec) any { return &s.NoJudge }},
	{"prepare-agent", "the `AGENT` that prepares a draft", func(s *loop.Spec) any { return &s.PrepareAgent }},
	{"prepare-model", "the preparing agent's `MODEL`", func(s *loop.Spec) any { return &s.PrepareModel }},
	{"prepare-effort", "the preparing agent's `EFFORT`", func(s *loop.Spec) any { return &s.PrepareEffort }},
	{"minimize", "lower the number that `CMD` prints last", func(s *loop.Spec) any { return &s.Minimize }},
	{"maximize", "raise the number that `CMD` prints last", func(s *loop.Spec) any { return &s.Maximize }},
	{"pick", "take the number from the first group of `REGEXP` instead", func(s *loop.Spec) any { return &s.Pick }},
	{"target", "done when the number reaches `VALUE`, or a percentage such as -30%", func(s *loop.Spec) any { return &s.Target }},
}

var taskFlags = []specFlag{
	{"yes", "carry out the plan without asking", func(s *loop.Spec) any { return &s.Yes }},
}

var timingFlags = []specFlag{
	{"tz", "read the schedule in the time `ZONE` (default: this machine's)", func(s *loop.Spec) any { return &s.TZ }},
	{"if", "run only if `CMD` exits 0; exit 1 skips the run", func(s *loop.Spec) any { return &s.If }},
	{"catch-up", "make up for missed runs with one run", func(s *loop.Spec) any { return &s.CatchUp }},
}

var runFlags = []specFlag{
	{"if-changed", "skip the run if the branch has not moved", func(s *loop.Spec) any { return &s.IfChanged }},
	{"run-time", "fail a run after `DURATION` (default 2h)", func(s *loop.Spec) any { return &s.RunTime }},
	{"no-memory", "give the runs no memory", func(s *loop.Spec) any { return &s.NoMemory }},
	{"destination", "send builds and tests to a new destination of `PROVIDER`, or to PROVIDER:ID", func(s *loop.Spec) any { return &s.Destination }},
}

// argumentFlags stand in edit for the arguments that made the loop.
var argumentFlags = []specFlag{
	{"goal", "replace the goal with `TEXT`", func(s *loop.Spec) any { return &s.Text }},
	{"instructions", "replace the instructions with `TEXT`", func(s *loop.Spec) any { return &s.Text }},
	{"schedule", "run the loop `WHEN`", func(s *loop.Spec) any { return &s.Schedule }},
}

// only picks flags from a table by name.
func only(table []specFlag, names ...string) []specFlag {
	return slices.DeleteFunc(slices.Clone(table), func(f specFlag) bool { return !slices.Contains(names, f.name) })
}

func usageOf(table []specFlag, name string) string { return only(table, name)[0].usage }
