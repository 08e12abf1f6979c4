package spec

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/text"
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
		return fault.Invalid("name", "must be one line of plain text")
	case !slices.Contains(permissions, s.Permission):
		return fault.Invalid("permission", "a loop cannot have the permission %q", s.Permission).Among(text.Strings(permissions)...)
	case s.MaxCost != nil && !(*s.MaxCost > 0 && *s.MaxCost < math.Inf(1)):
		return fault.Invalid("max-cost", "must be an amount of dollars above zero; leave it out for no cap")
	case s.MaxTokens != nil && *s.MaxTokens <= 0:
		return fault.Invalid("max-tokens", "must be above zero; leave it out for no cap")
	case s.Silence != nil && *s.Silence <= 0:
		return fault.Invalid("silence", "must be above zero")
	case !inside(s.Folder) && path.Clean(s.Folder) != ".":
		return fault.Invalid("folder", "%q is not a path inside the project; give it from the project's root", s.Folder)
	case s.CheckTimeout <= 0:
		return fault.Invalid("check-timeout", "must be above zero")
	}
	if err := cmp.Or(CheckLength("name", s.Name, MaxName), s.validateLines(), s.ValidateLists(), s.validateChecks(), s.validateKeys()); err != nil {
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
		return fault.Invalid("kind", "there is no kind of loop called %q", k).Among(text.Strings(kinds)...)
	}
	return nil
}

func (s Spec) validateLines() error {
	for _, line := range [][2]string{
		{"agent", s.Agent}, {"model", s.Model}, {"effort", s.Effort}, {"from", s.From}, {"destination", s.Destination},
		{"judge-agent", s.JudgeAgent}, {"judge-model", s.JudgeModel}, {"judge-effort", s.JudgeEffort},
		{"prepare-agent", s.PrepareAgent}, {"prepare-model", s.PrepareModel}, {"prepare-effort", s.PrepareEffort},
	} {
		if err := CheckLength(line[0], line[1], MaxCommand); err != nil {
			return err
		}
	}
	return nil
}

// ValidateLists checks only the lists, some of which a chat has too.
func (s Spec) ValidateLists() error {
	for _, l := range []struct {
		field string
		items []string
	}{
		{"setup", s.Setup}, {"copy", s.Copy}, {"writable", s.Writable}, {"allow", s.Allow}, {"judge", s.Judge},
		{"manual", s.Manual}, {"hide", s.Hide}, {"lock", s.Lock}, {"unlock", s.Unlock},
	} {
		if len(l.items) > MaxItems {
			return fault.Invalid(l.field, "has %d entries, and the limit is %d", len(l.items), MaxItems)
		}
		for _, item := range l.items {
			if err := NeedText(l.field, item, MaxCommand); err != nil {
				return err
			}
		}
	}
	for _, file := range s.Copy {
		if !inside(file) {
			return fault.Invalid("copy", "%q is not a path inside the project; give it from the project's root", file)
		}
	}
	for _, dir := range s.Writable {
		if !path.IsAbs(dir) {
			return fault.Invalid("writable", "%q is not an absolute path", dir)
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
		return fault.Invalid("check", "has %d entries, and the limit is %d", len(s.Check), MaxItems)
	}
	for _, c := range s.Check {
		if err := cmp.Or(NeedText("check", c.Run, MaxCommand), CheckLength("about", c.About, MaxCommand), validPattern("expect", c.Expect)); err != nil {
			return err
		}
		switch {
		case c.Feedback != "" && c.Feedback != FeedbackOutput && c.Feedback != FeedbackSentence:
			return fault.Invalid("feedback", "there is no level called %q", c.Feedback).Among(string(FeedbackOutput), string(FeedbackSentence))
		case c.Timeout < 0:
			return fault.Invalid("timeout", "must be above zero")
		case c.Report != "" && !inside(c.Report):
			return fault.Invalid("report", "must be %s, or a file, folder or glob of JUnit XML inside the project", ReportGoTest)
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
		{"if-red", s.IfRed, s.Kind == KindGoal}, {"allow-failing", s.AllowFailing, s.Kind == KindGoal},
		{"no-judge", s.NoJudge, s.Kind == KindGoal}, {"folder", s.Folder != "", !scheduled || len(s.Check) > 0},
		{"target", s.Target != "", !scheduled}, {"pick", s.Pick != "", !scheduled},
		{"minimize", s.Minimize != "", s.Kind == KindGoal}, {"maximize", s.Maximize != "", s.Kind == KindGoal},
		{"schedule", s.Schedule != "", scheduled}, {"tz", s.TZ != "", scheduled}, {"if", s.If != "", scheduled},
		{"if-changed", s.IfChanged, scheduled}, {"catch-up", s.CatchUp, scheduled}, {"run-time", s.RunTime != 0, scheduled},
		{"no-memory", s.NoMemory, scheduled}, {"destination", s.Destination != "", scheduled},
	} {
		if k.given && !k.fits {
			return fault.Invalid(k.field, "a %s loop has no such setting; leave it out", s.Kind)
		}
	}
	return nil
}

func (s Spec) validateGoal() error {
	switch {
	case s.MaxIterations < 1 || s.MaxIterations > maxIterations:
		return fault.Invalid("max-iterations", "must be from 1 to %d", maxIterations)
	case s.MaxStalls < 1:
		return fault.Invalid("max-stalls", "must be 1 or more")
	case s.BuildTime <= 0:
		return fault.Invalid("build-time", "must be above zero")
	case s.NoJudge && len(s.Judge) > 0:
		return fault.Invalid("no-judge", "cannot be given together with judge; leave one of them out")
	case s.Minimize != "" && s.Maximize != "":
		return fault.Invalid("minimize", "a loop improves one number; give minimize or maximize, not both")
	case !s.Measures() && s.Target+s.Pick != "":
		return fault.Invalid("target", "target and pick need a command to measure; add minimize or maximize")
	case s.Target != "":
		if _, err := s.TargetFrom(1); err != nil {
			return err
		}
	}
	return cmp.Or(CheckLength("goal", s.Text, MaxGoal), CheckLength("minimize", s.Minimize, MaxCommand), CheckLength("maximize", s.Maximize, MaxCommand), validPattern("pick", s.Pick))
}

// Ready reports what a valid draft lacks before it can start.
func (s Spec) Ready() error {
	switch {
	case strings.TrimSpace(s.Text) == "":
		return fault.Invalid("goal", "a loop needs a goal")
	case s.Permission == ReadOnly:
		return fault.Invalid("permission", "a read-only agent cannot build anything").Among(string(Edits), string(Full))
	}
	return nil
}

// HasChecks reports whether anything says when the loop is done: a check of any kind, or a number.
func (s Spec) HasChecks() bool { return len(s.Check)+len(s.Judge)+len(s.Manual) > 0 || s.Measures() }

// NeedText is CheckLength for a text that must not be blank.
func NeedText(field, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return fault.Invalid(field, "cannot be empty")
	}
	return CheckLength(field, text, limit)
}

// CheckLength refuses a text that is over a limit, or that holds a NUL byte.
func CheckLength(field, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return fault.Invalid(field, "has %d characters, and the limit is %d; shorten it, or point to a file in the project", n, limit)
	}
	if strings.ContainsRune(text, 0) {
		return fault.Invalid(field, "holds a NUL byte; give plain text")
	}
	return nil
}

func validPattern(field, pattern string) error {
	if err := CheckLength(field, pattern, MaxCommand); err != nil {
		return err
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return fault.Invalid(field, "%v", err)
	}
	return nil
}
