package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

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
	{"report", "the --check before this writes a test report: go-test-json, or the `PATH` of JUnit XML", lastCheck(func(c *loop.Command) any { return &c.Report })},
	{"check-timeout", "stop and fail a check or setup step after `DURATION` (default 10m)", func(s *loop.Spec) any { return &s.CheckTimeout }},
	{"hide", "hide files that match `PATTERN` from the agent (repeatable)", func(s *loop.Spec) any { return &s.Hide }},
	{"lock", "also lock files that match `PATTERN` (repeatable)", func(s *loop.Spec) any { return &s.Lock }},
	{"unlock", "do not lock files that match `PATTERN` (repeatable)", func(s *loop.Spec) any { return &s.Unlock }},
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

// changes holds the spec flags of a command line in the order typed, to be
// laid over the defaults, a loop file, or a saved loop.
type changes []change

type change struct {
	flag  specFlag
	value string
}

func (c *changes) declare(cmd *cobra.Command, tables ...[]specFlag) {
	cmd.Flags().SortFlags = false
	for _, f := range slices.Concat(tables...) {
		note := func(value string) error {
			*c = append(*c, change{f, value})
			return nil
		}
		if _, isSwitch := f.field(&loop.Spec{}).(*bool); isSwitch {
			cmd.Flags().BoolFuncP(f.name, when(f.name == "yes", "y"), f.usage, note)
		} else {
			cmd.Flags().Func(f.name, f.usage, note)
		}
	}
}

// apply lays the flags over a spec. With replace, a list that they touch
// starts empty, and an empty value leaves it so.
func (c changes) apply(s *loop.Spec, replace bool) error {
	touched := map[string]bool{}
	for _, ch := range c {
		field, fresh := ch.flag.field(s), replace && !touched[ch.flag.name]
		touched[ch.flag.name] = true
		if replace && ch.flag.name == "agent" && ch.value != s.Agent {
			c.dropProfile(s)
		}
		if fresh && empty(field) && ch.value == blank(field) {
			continue
		}
		if err := set(field, ch.value); err != nil {
			return loop.Invalid(ch.flag.name, "%v", err)
		}
	}
	for i, dir := range s.Writable {
		if abs, err := filepath.Abs(dir); err == nil && dir != "" {
			s.Writable[i] = abs
		}
	}
	return nil
}

// dropProfile forgets the old agent's model and effort, unless the flags name them again.
func (c changes) dropProfile(s *loop.Spec) {
	for name, field := range map[string]*string{"model": &s.Model, "effort": &s.Effort} {
		if !slices.ContainsFunc(c, func(ch change) bool { return ch.flag.name == name }) {
			*field = ""
		}
	}
}

// empty empties a list or takes off a cap, and reports whether the field was one.
func empty(field any) bool {
	switch f := field.(type) {
	case *[]string:
		*f = nil
	case *[]loop.Command:
		*f = nil
	case **float64:
		*f = nil
	case **int64:
		*f = nil
	default:
		return false
	}
	return true
}

// blank is the value that leaves a field empty. For a cap it is a word, so
// that a variable which is not set cannot take the cap off.
func blank(field any) string {
	switch field.(type) {
	case **float64, **int64:
		return "none"
	}
	return ""
}

func set(field any, value string) (err error) {
	switch f := field.(type) {
	case nil:
		return errors.New("must come after the --check that it belongs to")
	case *string:
		*f = value
	case *loop.Permission:
		*f = loop.Permission(strings.ToLower(value))
	case *[]string:
		*f = append(*f, value)
	case *[]loop.Command:
		*f = append(*f, loop.Command{Run: value})
	case *bool:
		*f, err = strconv.ParseBool(value)
	case *int:
		*f, err = strconv.Atoi(value)
	case **int64:
		*f = new(int64)
		**f, err = strconv.ParseInt(value, 10, 64)
	case **float64:
		*f = new(float64)
		if **f, err = strconv.ParseFloat(strings.TrimPrefix(value, "$"), 64); err != nil || !(**f < 1e15 && **f > -1e15) {
			return fmt.Errorf("%q is not an amount such as 2.50", value)
		}
	case *loop.Duration:
		return f.UnmarshalText([]byte(value))
	case **loop.Duration:
		*f = new(loop.Duration)
		return (*f).UnmarshalText([]byte(value))
	}
	if _, isSwitch := field.(*bool); err != nil && isSwitch {
		return fmt.Errorf("%q is neither true nor false", value)
	} else if err != nil {
		return fmt.Errorf("%q is not a whole number", value)
	}
	return nil
}

// only picks flags from a table by name.
func only(table []specFlag, names ...string) []specFlag {
	return slices.DeleteFunc(slices.Clone(table), func(f specFlag) bool { return !slices.Contains(names, f.name) })
}
