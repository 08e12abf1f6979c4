package ops

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// Guess is a name as a person typed it: whole, cut short or left out. Every other operation takes only whole names, so that a
// program never acts on a loop that it did not name.
type Guess struct {
	Ref
	// Command decides which loops fit when the name is left out.
	Command string `json:"command,omitempty"`
}

// Picked is the loop that was meant.
type Picked struct {
	// Name is its whole name, with any ":N" that was typed.
	Name string `json:"name"`
	// Why is set unless that is just what was typed.
	Why string `json:"why,omitempty"`
}

// Pick finds the one loop of a project that a person can mean. It never picks the loop of a single task of a list.
func (o *Ops) Pick(g Guess) (Picked, error) {
	if g.Name == "" {
		return o.pickUnnamed(g)
	}
	_, _, notFound := o.findNumbered(g.Ref)
	prefix := runSuffix.ReplaceAllString(g.Name, "")
	if _, err := o.find(Ref{Dir: g.Dir, Name: prefix}); notFound == nil || err == nil || g.Dir == "" || prefix == "" {
		return Picked{Name: g.Name}, notFound
	}
	loops, _ := o.List(Filter{Dir: g.Dir}) // Outside a project there is nothing to pick from.
	switch found := view.StartingWith(prefix, loops); {
	case len(found) > 1:
		refusal := fault.Invalid("", "%d loops start with %q: %s; type more of the name", len(found), prefix, candidates(found))
		refusal.Code = fault.CodeAmbiguous
		return Picked{}, refusal
	case len(found) == 0, numberSuffix.MatchString(found[0].Slug[len(strings.ToLower(prefix)):]):
		// Beside fix-2, "fix" is the whole name of a loop that has been removed.
		return Picked{}, notFound
	default:
		return Picked{found[0].Slug + g.Name[len(prefix):], fmt.Sprintf("the only loop that starts with %q", prefix)}, nil
	}
}

var runSuffix, numberSuffix = regexp.MustCompile(`:\d+$`), regexp.MustCompile(`^-\d+$`)

func (o *Ops) pickUnnamed(g Guess) (Picked, error) {
	fit, ok := view.FitOf(g.Command)
	if !ok || g.Dir == "" {
		return Picked{}, fault.Invalid("name", "is missing")
	}
	loops, err := o.List(Filter{Dir: g.Dir})
	if err != nil {
		return Picked{}, err
	}
	switch found := fit.Among(loops); {
	case len(loops) == 0:
		return Picked{}, fault.NotFound("this project has no loops yet")
	case len(found) == 0:
		return Picked{}, fault.NotFound("no loop of this project %s; it has %s", fit.Words, candidates(loops))
	case len(found) > 1:
		return Picked{}, fault.Invalid("", "say which loop you mean: %s", candidates(found))
	default:
		return Picked{found[0].Slug, "the only loop that fits"}, nil
	}
}

func candidates(loops []loop.View) string {
	names := make([]string, len(loops))
	for i, v := range loops {
		names[i] = fmt.Sprintf("%s (%s)", v.Slug, v.State)
	}
	return text.List(names)
}
