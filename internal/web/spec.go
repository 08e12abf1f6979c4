package web

import (
	"cmp"
	"strings"

	"github.com/rondo/rondo/internal/loop"
)

// spec lays the form over a spec, and leaves alone what the form does not show.
func (r *request) spec(s loop.Spec) loop.Spec {
	defaults := loop.Defaults(s.Kind)
	s.Name, s.Text, s.From, s.Pool = r.text("name"), r.text("text"), r.text("from"), r.text("pool")
	s.Profile, s.Permission, s.Setup = r.profile(), loop.Permission(r.text("permission")), r.list("setup")
	s.MaxCost, s.MaxTokens = optional(r, "max-cost", loop.ParseDollars), optional(r, "max-tokens", loop.ParseCount[int64])
	if s.Kind == loop.KindScheduled {
		s.Schedule, s.TZ, s.If, s.Destination = r.text("schedule"), r.text("tz"), r.text("if"), r.text("destination")
		s.IfChanged, s.CatchUp = r.on("if-changed"), r.on("catch-up")
		if !s.Guards() {
			s.NoMemory = !r.on("memory")
		}
		s.RunTime = orElse(optional(r, "run-time", loop.ParseDuration), defaults.RunTime)
		return s
	}

	s.Check, s.Judge, s.Manual = r.commands(), r.list("judge"), r.list("manual")
	s.Hide, s.Lock, s.Unlock = r.patterns("hide"), r.patterns("lock"), r.patterns("unlock")
	s.CheckTimeout = orElse(optional(r, "check-timeout", loop.ParseDuration), defaults.CheckTimeout)
	s.BuildTime = orElse(optional(r, "build-time", loop.ParseDuration), defaults.BuildTime)
	s.MaxIterations = orElse(optional(r, "max-iterations", loop.ParseCount[int]), defaults.MaxIterations)
	s.MaxStalls = orElse(optional(r, "max-stalls", loop.ParseCount[int]), defaults.MaxStalls)
	s.JudgeAgent, s.JudgeModel, s.JudgeEffort = r.text("judge-agent"), r.text("judge-model"), r.text("judge-effort")
	s.PrepareAgent, s.PrepareModel, s.PrepareEffort = r.text("prepare-agent"), r.text("prepare-model"), r.text("prepare-effort")
	s.Minimize, s.Maximize, s.Target = r.text("minimize"), r.text("maximize"), r.text("target")
	return s
}

func (r *request) commands() (commands []loop.Command) {
	for row := range r.Form["check"] {
		c := loop.Command{
			Run: r.nth("check", row), About: r.nth("about", row), Expect: r.nth("expect", row), Report: r.nth("report", row),
			Timeout:  orElse(parsed(r, "timeout", r.nth("timeout", row), loop.ParseDuration), 0),
			Feedback: loop.Feedback(r.nth("feedback", row)), Parallel: r.nth("parallel", row) != "",
		}
		if c != (loop.Command{}) {
			commands = append(commands, c)
		}
	}
	return commands
}

func (r *request) profile() loop.Profile {
	return loop.Profile{Agent: r.text("agent"), Model: r.text("model"), Effort: r.text("effort")}
}

func (r *request) kind() loop.Kind {
	kind := loop.Kind(cmp.Or(r.text("kind"), string(loop.KindGoal)))
	r.fail(kind.Validate())
	return kind
}

// dir reads the project's folder. A relative one would be taken from wherever the server stands.
func (r *request) dir() string {
	dir := r.text("project")
	if !strings.HasPrefix(dir, "/") {
		r.fail(loop.Invalid("project", "give the full path of a git repository, starting with /"))
	}
	return dir
}
