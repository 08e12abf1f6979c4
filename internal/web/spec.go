package web

import (
	"cmp"
	"strings"

	"github.com/rondo/rondo/internal/loop"
)

// spec lays the form over a spec, and leaves alone what the form does not show.
func (r *request) spec(s loop.Spec) loop.Spec {
	s.Name, s.Text, s.From, s.Pool = r.text("name"), r.text("text"), r.text("from"), r.text("pool")
	s.Profile, s.Permission, s.Setup = r.profile(), loop.Permission(r.text("permission")), r.list("setup")
	s.MaxCost, s.MaxTokens = optional(r, "max-cost", loop.ParseDollars), optional(r, "max-tokens", loop.ParseCount[int64])
	s.Copy, s.Writable, s.Allow = r.lines("copy", s.Copy), r.lines("writable", s.Writable), r.lines("allow", s.Allow)
	s.Silence = optional(r, "silence", loop.ParseDuration)
	if s.Kind == loop.KindScheduled {
		return r.scheduleSpec(s)
	}
	return r.goalSpec(r.checks(s))
}

func (r *request) checks(s loop.Spec) loop.Spec {
	s.Check, s.Hide, s.Lock, s.Unlock = r.commands(), r.lines("hide", s.Hide), r.lines("lock", s.Lock), r.lines("unlock", s.Unlock)
	s.CheckTimeout = orElse(optional(r, "check-timeout", loop.ParseDuration), loop.Defaults(s.Kind).CheckTimeout)
	return s
}

func (r *request) scheduleSpec(s loop.Spec) loop.Spec {
	s.Schedule, s.TZ, s.If, s.Destination = r.text("schedule"), r.text("tz"), r.text("if"), r.text("destination")
	s.IfChanged, s.CatchUp = r.on("if-changed"), r.on("catch-up")
	s.RunTime = orElse(optional(r, "run-time", loop.ParseDuration), loop.Defaults(s.Kind).RunTime)
	guarded := s.Guards()
	if r.Form.Has("check-timeout") {
		s = r.checks(s)
	}
	switch {
	case s.Guards():
	case guarded:
		r.fail(loop.Invalid("check", "a guard needs at least one; without any, an agent would run each time"))
	default:
		s.NoMemory = !r.on("memory")
	}
	return s
}

func (r *request) goalSpec(s loop.Spec) loop.Spec {
	defaults := loop.Defaults(s.Kind)
	s.Judge, s.Manual = r.list("judge"), r.list("manual")
	s.BuildTime = orElse(optional(r, "build-time", loop.ParseDuration), defaults.BuildTime)
	s.MaxIterations = orElse(optional(r, "max-iterations", loop.ParseCount[int]), defaults.MaxIterations)
	s.MaxStalls = orElse(optional(r, "max-stalls", loop.ParseCount[int]), defaults.MaxStalls)
	s.JudgeAgent, s.JudgeModel, s.JudgeEffort = r.text("judge-agent"), r.text("judge-model"), r.text("judge-effort")
	if s.Kind == loop.KindGoal {
		s.PrepareAgent, s.PrepareModel, s.PrepareEffort = r.text("prepare-agent"), r.text("prepare-model"), r.text("prepare-effort")
		s.Minimize, s.Maximize, s.Target, s.Pick = r.text("minimize"), r.text("maximize"), r.text("target"), r.FormValue("pick")
	}
	return s
}

func (r *request) commands() (commands []loop.Command) {
	for row := range r.Form["check"] {
		c := loop.Command{
			Run: r.nth("check", row), About: r.nth("about", row), Expect: r.exactly("expect", row), Report: r.nth("report", row),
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
