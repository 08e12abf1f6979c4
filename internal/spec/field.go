package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// Variety is a set of sorts of loop. It is finer than Kind, since guards and tasks are both scheduled but take other settings.
type Variety uint8

// The varieties, and the sets of them that settings often fit.
const (
	Goal Variety = 1 << iota
	Pipeline
	// Task is a scheduled loop whose runs are an agent's.
	Task
	// Guard is a scheduled loop whose runs are rounds of checks.
	Guard

	Building  = Goal | Pipeline
	Scheduled = Task | Guard
	Checked   = Building | Guard
	AnyLoop   = Building | Scheduled
)

// Varieties returns those that a loop of this kind can be.
func (k Kind) Varieties() Variety {
	return map[Kind]Variety{KindGoal: Goal, KindPipeline: Pipeline, KindScheduled: Scheduled}[k]
}

// Variety returns the one variety that the loop is.
func (s Spec) Variety() Variety {
	switch {
	case s.Guards():
		return Guard
	case s.Kind == KindScheduled:
		return Task
	}
	return s.Kind.Varieties()
}

// Trait is a set of facts about a setting.
type Trait uint16

// The traits.
const (
	// Inherited settings pass from a goal loop to its guard, and from a guard to its repairs.
	Inherited Trait = 1 << iota
	// ChangesRounds marks a setting whose change puts the results of earlier rounds in doubt.
	ChangesRounds
	// ChangesAgents marks a setting whose change means that the agents must be chosen and vetted again.
	ChangesAgents
	// ForAgents lets any agent that manages loops give the setting.
	ForAgents
	// ForPreparer lets the agent that prepares a draft give the setting.
	ForPreparer
	// Cap marks a limit on spending. Only the word "none" takes it off, so that an unset shell variable cannot.
	Cap
	// Positional settings are arguments of the command that makes a loop, and flags only of the one that edits it.
	Positional
	// Body marks the text of a loop file, which has no key in the front matter.
	Body
	// Negated marks a switch that forms and tools show as its opposite.
	Negated
	// Code marks a value that is a command, a path or a pattern, rather than prose.
	Code
)

// Group is the heading under which help lists a setting.
type Group string

// The groups.
const (
	GroupCommon    Group = "Common flags"
	GroupChecks    Group = "What counts as done"
	GroupRuns      Group = "Runs"
	GroupLimits    Group = "Limits"
	GroupWorkspace Group = "Where it works"
	GroupAccess    Group = "What the sandbox lets it use"
	GroupAgents    Group = "More about agents"
	GroupRequests  Group = "Following a pull request"
	GroupNumber    Group = "Improving a number"
)

// Groups returns the groups in the order of help.
func Groups() []Group {
	return []Group{GroupCommon, GroupChecks, GroupRuns, GroupLimits, GroupWorkspace, GroupAccess, GroupAgents, GroupRequests, GroupNumber}
}

// Field describes one setting. Every face builds its flag, key, control or argument from this.
type Field struct {
	// Key is the name of the flag, the key in a loop file and the name of the form's control.
	Key   string
	Group Group
	// Label is what a form calls the setting.
	Label string
	// Help gives its meaning. A word in backticks stands for the value. It names no flag, since tools show it too.
	Help string
	// Default is the value that a new loop has. If there is none, Unset says what Rondo uses instead.
	Default, Unset string
	// Example is shown in an empty control.
	Example string
	Fits    Variety
	Traits  Trait

	// Each field has exactly one of the trait ForAgents, NeedsFull and NotForAgents.
	// NeedsFull names the deed that only the agent of a chat with the permission full may do.
	NeedsFull string
	// NotForAgents is the reason why no tool has the setting.
	NotForAgents string
	// argument is its name in tools, if that is not the key with underscores.
	argument string

	value value
}

// Fields returns the settings that fit any of the varieties, in the order of a loop file.
func Fields(of Variety) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return f.Fits&of == 0 })
}

// Lookup finds a setting by its key.
func Lookup(key string) (Field, bool) {
	i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == key })
	if i < 0 {
		return Field{}, false
	}
	return fields[i], true
}

// MustLookup is Lookup for a key that is written in the code.
func MustLookup(key string) Field {
	f, ok := Lookup(key)
	if !ok {
		panic("there is no setting " + key)
	}
	return f
}

// Is reports whether the setting has a trait.
func (f Field) Is(t Trait) bool { return f.Traits&t != 0 }

// Argument returns the setting's name in an agent's tools.
func (f Field) Argument() string { return cmp.Or(f.argument, strings.ReplaceAll(f.Key, "-", "_")) }

// Shape says what sort of value the setting takes.
func (f Field) Shape() Shape { return f.value.shape() }

// Get returns the value as Set reads it: one text, one for each item of a list, or none if it is not set.
func (f Field) Get(s Spec) []string { return f.value.get(&s) }

// Set reads a value from text. For a list it adds one item.
func (f Field) Set(s *Spec, text string) error { return fault.In(f.Key, f.value.set(s, text)) }

// SetJSON replaces the value with one given as JSON.
func (f Field) SetJSON(s *Spec, data []byte) error { return fault.In(f.Key, f.value.setJSON(s, data)) }

// Reset gives the setting the default of the loop's kind.
func (f Field) Reset(s *Spec) { f.Copy(s, Defaults(s.Kind)) }

// Copy gives the setting the value that it has in another spec.
func (f Field) Copy(to *Spec, from Spec) { f.value.copy(to, &from) }

// Same reports whether two specs agree on the setting. An empty list is the same as none.
func (f Field) Same(a, b Spec) bool { return f.value.same(&a, &b) }

// Validate reports a value that is outside the setting's limits.
func (f Field) Validate(s Spec) error { return f.value.validate(&s, f.Key) }

// Defaults returns the settings that a loop has until someone changes them.
func Defaults(kind Kind) Spec {
	s := Spec{Kind: kind}
	varieties := kind.Varieties()
	for i := range fields {
		if f := &fields[i]; f.Default != "" && f.Fits&varieties != 0 {
			_ = f.value.set(&s, f.Default) // A test reads every default.
		}
	}
	return s
}
