package web

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// spec lays the form over a spec, and leaves alone what the form does not show.
func (r *request) spec(s spec.Spec) spec.Spec {
	s = s.WithoutIgnored()
	wasGuard := s.Guards()
	for _, f := range spec.Fields(s.Kind.Varieties()) {
		r.fail(r.readSetting(f, &s))
	}
	if wasGuard && !s.Guards() {
		r.fail(fault.Invalid("check", "a guard needs at least one; without any, an agent would run each time"))
	}
	return s
}

func (r *request) readSetting(f spec.Field, s *spec.Spec) error {
	// A list of rows sends nothing once its last row is removed, so the form names its lists.
	inRows := slices.Contains(r.Form["rows"], f.Key)
	var values []string
	switch {
	case !inRows && !r.Form.Has(f.Key):
		return nil
	case f.Shape() == spec.ShapeChecks:
		s.Check = r.commands()
		return nil
	case inRows:
		values = r.list(f.Key)
	case f.Shape() == spec.ShapeList:
		values = r.lines(f.Key, f.Get(*s))
	case f.Shape() == spec.ShapePattern:
		values = []string{r.FormValue(f.Key)}
	default:
		values = text.Filled(r.latest(f.Key))
	}
	f.Reset(s)
	for _, value := range values {
		if err := f.Set(s, value); err != nil {
			return err
		}
	}
	return nil
}

// settingsForm is one rendering of a loop's settings. It notes those that the templates have placed, so that it can
// show the rest by themselves: a new setting appears without a change to any template.
type settingsForm struct {
	editor
	placed map[string]bool
}

func newSettingsForm(e editor) settingsForm { return settingsForm{e, map[string]bool{}} }

// place returns a setting for which the caller renders a control.
func (f settingsForm) place(key string) spec.Field {
	f.placed[key] = true
	return spec.MustLookup(key)
}

// varieties returns those whose settings the form has. Checks can still make a new scheduled loop a guard.
func (f settingsForm) varieties() spec.Variety {
	if f.isNew() && !f.Spec.Guards() {
		return f.Spec.Kind.Varieties()
	}
	return f.Spec.Variety()
}

func (f settingsForm) has(key string) bool { return spec.MustLookup(key).Fits&f.varieties() != 0 }

// remaining returns the settings that have no control yet.
func (f settingsForm) remaining() []spec.Field {
	return where(spec.Fields(f.varieties()), func(field spec.Field) bool { return !f.placed[field.Key] })
}

// fixed reports whether a setting can no longer be changed.
func (f settingsForm) fixed(key string) bool {
	if key == "dirty" {
		return !f.isNew()
	}
	return f.Kind != spec.KindScheduled && f.started() && (key == "hide" || key == "from")
}

func (f settingsForm) value(field spec.Field) string { return strings.Join(field.Get(f.Spec), "\n") }

func placeholder(f spec.Field) string { return cmp.Or(f.Example, f.Default, capital(f.Unset)) }

// asLabel calls a setting what the forms call it.
func asLabel(ref fault.Ref) string {
	f, ok := spec.Lookup(ref.Name)
	switch {
	case !ok:
		return ref.String()
	case ref.Kind == fault.RefField:
		return f.Label
	}
	// A label can be a whole phrase, so inside a sentence it needs quotes.
	return ref.As("“" + f.Label + "”")
}

func (r *request) commands() (commands []spec.Command) {
	for row := range r.Form["check"] {
		c := spec.Command{
			Run: r.nth("check", row), About: r.nth("about", row), Expect: r.exactly("expect", row), Report: r.nth("report", row),
			Timeout:  orElse(parsed(r, "timeout", r.nth("timeout", row), spec.ParseDuration), 0),
			Feedback: spec.Feedback(r.nth("feedback", row)), Parallel: r.nth("parallel", row) != "",
		}
		if c != (spec.Command{}) {
			commands = append(commands, c)
		}
	}
	return commands
}

func (r *request) profile() spec.Profile {
	return spec.Profile{Agent: r.text("agent"), Model: r.text("model"), Effort: r.text("effort")}
}

func (r *request) kind() spec.Kind {
	kind := spec.Kind(cmp.Or(r.text("kind"), string(spec.KindGoal)))
	r.fail(kind.Validate())
	return kind
}

// dir reads the project's folder. A relative one would be taken from the server's working folder.
func (r *request) dir() string {
	dir := r.text("project")
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		home, err := os.UserHomeDir()
		r.fail(err)
		dir = home + dir[1:]
	}
	if !strings.HasPrefix(dir, "/") {
		r.fail(fault.Invalid("project", "give the full path of a git repository, starting with / or ~/"))
	}
	return dir
}
