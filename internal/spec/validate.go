package spec

import (
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// Validate refuses a word that is no kind of loop.
func (k Kind) Validate() error {
	if k.Varieties() == 0 {
		return fault.Invalid("kind", "there is no kind of loop called %q", k).Among(string(KindGoal), string(KindPipeline), string(KindScheduled))
	}
	return nil
}

var varietyNames = map[Variety]string{Goal: "goal loop", Pipeline: "pipeline", Task: "scheduled loop with no checks", Guard: "guard"}

// Validate reports the first thing wrong with a spec. It also refuses a setting that this variety of loop would ignore,
// since a limit that does nothing is worse than an error.
func (s Spec) Validate() error {
	if err := s.Kind.Validate(); err != nil {
		return err
	}
	if ignored := s.ignored(); len(ignored) > 0 {
		name := varietyNames[s.Variety()]
		if ignored[0].Fits&Scheduled == 0 && s.Kind == KindScheduled {
			name = "scheduled loop"
		}
		return fault.Invalid(ignored[0].Key, "a %s has no such setting; leave it out", name)
	}
	for _, f := range Fields(s.Variety()) {
		if err := f.value.validate(&s, f.Key); err != nil {
			return err
		}
	}
	return s.validateTogether()
}

// ignored returns the settings that are given and do not fit the loop.
func (s Spec) ignored() (ignored []Field) {
	defaults, variety := Defaults(s.Kind), s.Variety()
	for _, f := range fields {
		// The goal and the instructions are one text, so one of the two always fits.
		if f.Fits&variety == 0 && !f.Is(Body) && !f.value.same(&s, &defaults) {
			ignored = append(ignored, f)
		}
	}
	return ignored
}

// WithoutIgnored drops the settings that do not fit the loop. Earlier releases saved some, and an edit must not fail on those.
func (s Spec) WithoutIgnored() Spec {
	for _, f := range s.ignored() {
		f.Reset(&s)
	}
	return s
}

// validateTogether holds the rules that involve more than one setting.
func (s Spec) validateTogether() error {
	minimize, maximize := fault.Setting("minimize"), fault.Setting("maximize")
	switch {
	case s.Land != "" && s.Permission == ReadOnly:
		return fault.Invalid("land", "a read-only run changes nothing that could land; leave this out, or give %s",
			fault.Setting("permission", string(Edits)))
	case s.Variety() == Task:
		return NeedText("instructions", s.Text, MaxText)
	case s.Guards() && s.Permission == ReadOnly:
		return readOnlyCannot("repair")
	case s.NoJudge && len(s.Judge) > 0:
		return fault.Invalid("no-judge", "cannot be given together with %s; leave one of them out", fault.Setting("judge"))
	case s.Tasks == "" && s.Jobs != nil:
		return fault.Invalid("jobs", "needs a list of tasks; add %s", fault.Setting("tasks"))
	case s.Tasks != "" && s.Measures():
		return fault.Invalid("tasks", "a list cannot also improve a number; leave out %s and %s", minimize, maximize)
	case s.PR != nil && (s.Dirty || s.IfRed || s.Tasks != "" || s.Measures()):
		return fault.Invalid("pr", "cannot be given together with %s, %s, %s, %s or %s",
			fault.Setting("dirty"), fault.Setting("if-red"), fault.Setting("tasks"), minimize, maximize)
	case s.Minimize != "" && s.Maximize != "":
		return fault.Invalid("minimize", "a loop improves one number; give %s or %s, not both", minimize, maximize)
	case !s.Measures() && s.Target != "":
		return fault.Invalid("target", "needs a command to measure; add %s or %s", minimize, maximize)
	case !s.Measures() && s.Pick != "":
		return fault.Invalid("pick", "needs a command to measure; add %s or %s", minimize, maximize)
	case s.Target != "":
		_, err := s.TargetFrom(1)
		return err
	}
	return nil
}

// Ready reports what a valid draft lacks before it can start. It needs no check, since Rondo finds one or adds a judge.
func (s Spec) Ready() error {
	switch {
	case strings.TrimSpace(s.Text) == "":
		return fault.Invalid("goal", "a loop needs a goal")
	case s.Permission == ReadOnly:
		return readOnlyCannot("build")
	}
	return nil
}

func readOnlyCannot(verb string) error {
	return fault.Invalid("permission", "a read-only agent cannot %s anything", verb).Among(string(Edits), string(Full))
}

// HasChecks reports whether anything says when the loop is done: a check of any kind, or a number.
func (s Spec) HasChecks() bool { return len(s.Check)+len(s.Judge)+len(s.Manual) > 0 || s.Measures() }
