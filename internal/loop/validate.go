package loop

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The stated limits of input, in characters or items.
const (
	MaxName       = 100
	MaxGoal       = 200_000
	MaxText       = 20_000 // instructions, and a digest
	MaxNote       = 10_000
	MaxCommand    = 10_000
	MaxItems      = 500 // of any one list
	maxIterations = 10_000
)

// Validate reports the first thing wrong with a spec. Every face shows this
// same error.
func (s Spec) Validate() error {
	if err := s.Kind.Validate(); err != nil {
		return err
	}
	permissions := []Permission{ReadOnly, Edits, Full}
	switch {
	case strings.ContainsFunc(s.Name, unicode.IsControl):
		return Invalid("name", "must be one line of plain text")
	case !slices.Contains(permissions, s.Permission):
		return Invalid("permission", "a loop cannot have the permission %q", s.Permission).Among(names(permissions)...)
	case s.MaxCost != nil && !(*s.MaxCost > 0 && *s.MaxCost < math.Inf(1)):
		return Invalid("max-cost", "must be an amount of dollars above zero; leave it out for no cap")
	case s.MaxTokens != nil && *s.MaxTokens <= 0:
		return Invalid("max-tokens", "must be above zero; leave it out for no cap")
	case s.Silence != nil && *s.Silence <= 0:
		return Invalid("silence", "must be above zero")
	case s.CheckTimeout <= 0:
		return Invalid("check-timeout", "must be above zero")
	}
	if err := cmp.Or(tooLong("name", s.Name, MaxName), s.validateLines(), s.validateLists(), s.validateChecks(), s.validateKeys()); err != nil {
		return err
	}
	if s.Kind == KindScheduled {
		return s.validateScheduled()
	}
	return s.validateGoal()
}

// Validate refuses a word that is no kind of loop.
func (k Kind) Validate() error {
	if kinds := []Kind{KindGoal, KindPipeline, KindScheduled}; !slices.Contains(kinds, k) {
		return Invalid("kind", "there is no kind of loop called %q", k).Among(names(kinds)...)
	}
	return nil
}

func (s Spec) validateLines() error {
	for _, line := range [][2]string{
		{"agent", s.Agent}, {"model", s.Model}, {"effort", s.Effort}, {"from", s.From}, {"destination", s.Destination},
		{"judge-agent", s.JudgeAgent}, {"judge-model", s.JudgeModel}, {"judge-effort", s.JudgeEffort},
		{"prepare-agent", s.PrepareAgent}, {"prepare-model", s.PrepareModel}, {"prepare-effort", s.PrepareEffort},
	} {
		if err := tooLong(line[0], line[1], MaxCommand); err != nil {
			return err
		}
	}
	return nil
}

func (s Spec) validateLists() error {
	for _, l := range []struct {
		field string
		items []string
	}{
		{"setup", s.Setup}, {"copy", s.Copy}, {"writable", s.Writable}, {"allow", s.Allow}, {"judge", s.Judge},
		{"manual", s.Manual}, {"hide", s.Hide}, {"lock", s.Lock}, {"unlock", s.Unlock},
	} {
		if len(l.items) > MaxItems {
			return Invalid(l.field, "has %d entries, and the limit is %d", len(l.items), MaxItems)
		}
		for _, item := range l.items {
			if err := needText(l.field, item, MaxCommand); err != nil {
				return err
			}
		}
	}
	for _, file := range s.Copy {
		if !inside(file) {
			return Invalid("copy", "%q is not a path inside the project; give it from the project's root", file)
		}
	}
	for _, dir := range s.Writable {
		if !path.IsAbs(dir) {
			return Invalid("writable", "%q is not an absolute path", dir)
		}
	}
	return nil
}

func inside(file string) bool {
	clean := path.Clean(file)
	return !path.IsAbs(clean) && clean != "." && clean != ".." && !strings.HasPrefix(clean, "../")
}

func (s Spec) validateChecks() error {
	if len(s.Check) > MaxItems {
		return Invalid("check", "has %d entries, and the limit is %d", len(s.Check), MaxItems)
	}
	for _, c := range s.Check {
		if err := cmp.Or(needText("check", c.Run, MaxCommand), tooLong("about", c.About, MaxCommand), validPattern("expect", c.Expect)); err != nil {
			return err
		}
		switch {
		case c.Feedback != "" && c.Feedback != FeedbackOutput && c.Feedback != FeedbackSentence:
			return Invalid("feedback", "there is no level called %q", c.Feedback).Among(string(FeedbackOutput), string(FeedbackSentence))
		case c.Timeout < 0:
			return Invalid("timeout", "must be above zero")
		case c.Report != "" && !inside(c.Report):
			return Invalid("report", "must be %s, or the path of a JUnit XML file inside the project", ReportGoTest)
		}
	}
	return nil
}

// validateKeys refuses a setting that this kind of loop would ignore: a limit
// that does nothing is worse than an error.
func (s Spec) validateKeys() error {
	scheduled := s.Kind == KindScheduled
	for _, k := range []struct {
		field       string
		given, fits bool
	}{
		{"judge", len(s.Judge) > 0, !scheduled}, {"manual", len(s.Manual) > 0, !scheduled}, {"dirty", s.Dirty, !scheduled},
		{"max-iterations", s.MaxIterations != 0, !scheduled}, {"build-time", s.BuildTime != 0, !scheduled},
		{"max-stalls", s.MaxStalls != 0, !scheduled}, {"yes", s.Yes, s.Kind == KindPipeline},
		{"hide", len(s.Hide) > 0, !scheduled || len(s.Check) > 0},
		{"lock", len(s.Lock) > 0, !scheduled || len(s.Check) > 0}, {"unlock", len(s.Unlock) > 0, !scheduled || len(s.Check) > 0},
		{"judge-agent", s.JudgeAgent+s.JudgeModel+s.JudgeEffort != "", !scheduled || len(s.Check) > 0},
		{"prepare-agent", s.PrepareAgent+s.PrepareModel+s.PrepareEffort != "", !scheduled || len(s.Check) > 0},
		{"target", s.Target != "", !scheduled}, {"pick", s.Pick != "", !scheduled},
		{"minimize", s.Minimize != "", s.Kind == KindGoal}, {"maximize", s.Maximize != "", s.Kind == KindGoal},
		{"schedule", s.Schedule != "", scheduled}, {"tz", s.TZ != "", scheduled}, {"if", s.If != "", scheduled},
		{"if-changed", s.IfChanged, scheduled}, {"catch-up", s.CatchUp, scheduled}, {"run-time", s.RunTime != 0, scheduled},
		{"no-memory", s.NoMemory, scheduled}, {"destination", s.Destination != "", scheduled},
	} {
		if k.given && !k.fits {
			return Invalid(k.field, "a %s loop has no such setting; leave it out", s.Kind)
		}
	}
	return nil
}

func (s Spec) validateGoal() error {
	switch {
	case s.MaxIterations < 1 || s.MaxIterations > maxIterations:
		return Invalid("max-iterations", "must be from 1 to %d", maxIterations)
	case s.MaxStalls < 1:
		return Invalid("max-stalls", "must be 1 or more")
	case s.BuildTime <= 0:
		return Invalid("build-time", "must be above zero")
	case s.Minimize != "" && s.Maximize != "":
		return Invalid("minimize", "a loop improves one number; give minimize or maximize, not both")
	case !s.Measures() && s.Target+s.Pick != "":
		return Invalid("target", "target and pick need a command to measure; add minimize or maximize")
	case s.Target != "":
		if _, err := s.target(1); err != nil {
			return err
		}
	}
	return cmp.Or(tooLong("goal", s.Text, MaxGoal), tooLong("minimize", s.Minimize, MaxCommand), tooLong("maximize", s.Maximize, MaxCommand), validPattern("pick", s.Pick))
}

// Ready reports what a valid draft lacks before it can start.
func (s Spec) Ready() error {
	switch {
	case strings.TrimSpace(s.Text) == "":
		return Invalid("goal", "a loop needs a goal")
	case s.Permission == ReadOnly:
		return Invalid("permission", "a read-only agent cannot build anything").Among(string(Edits), string(Full))
	case s.Kind == KindGoal && len(s.Check)+len(s.Judge)+len(s.Manual) == 0 && !s.Measures():
		return Invalid("check", "a loop needs at least one check to know when it is done; add --check, --judge or --manual, or save it with --draft and run `rondo prepare`")
	}
	return nil
}

func needText(field, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return Invalid(field, "cannot be empty")
	}
	return tooLong(field, text, limit)
}

func tooLong(field, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return Invalid(field, "has %d characters, and the limit is %d; shorten it, or point to a file in the project", n, limit)
	}
	if strings.ContainsRune(text, 0) {
		return Invalid(field, "holds a NUL byte; give plain text")
	}
	return nil
}

func validPattern(field, pattern string) error {
	if err := tooLong(field, pattern, MaxCommand); err != nil {
		return err
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return Invalid(field, "%v", err)
	}
	return nil
}
