package cli

import (
	"cmp"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

// specFlag is a flag that sets part of a loop's settings. All but the options of a check come from the table in package spec.
type specFlag struct {
	name, usage string
	group       spec.Group
	// field is the setting that the flag sets, unless it has an option.
	field spec.Field
	// option returns the part of a check that the flag sets.
	option func(*spec.Command) *string
}

// checkOptions belong to the --check before them.
var checkOptions = []specFlag{
	{
		name: "about", group: spec.GroupChecks,
		usage:  "tell the agent `SENTENCE` when the preceding --check fails",
		option: func(c *spec.Command) *string { return &c.About },
	},
	{
		name: "expect", group: spec.GroupChecks,
		usage:  "require the output of the preceding --check to match `REGEXP`",
		option: func(c *spec.Command) *string { return &c.Expect },
	},
	{
		name: "report", group: spec.GroupChecks,
		usage:  "read the preceding --check's results from the JUnit XML at `PATH` (a file, folder or glob), or give go-test-json",
		option: func(c *spec.Command) *string { return &c.Report },
	},
}

// creationFlags returns the flags of the command that makes a variety of loop.
func creationFlags(of spec.Variety) []specFlag {
	return flagsOf(slices.DeleteFunc(spec.Fields(of), func(f spec.Field) bool { return f.Is(spec.Positional) }))
}

// editFlags has a flag for every setting.
func editFlags() []specFlag { return flagsOf(spec.Fields(spec.AnyLoop)) }

// flagsOf puts the settings that every loop has last, where help lists them after the command's own.
func flagsOf(fields []spec.Field) []specFlag {
	var own, common []specFlag
	for _, f := range fields {
		switch {
		case f.Fits == spec.AnyLoop:
			common = append(common, flagFor(f.Key))
		case f.Shape() == spec.ShapeChecks:
			own = slices.Concat(own, []specFlag{flagFor(f.Key)}, checkOptions)
		default:
			own = append(own, flagFor(f.Key))
		}
	}
	return append(own, common...)
}

func flagFor(key string) specFlag {
	f := spec.MustLookup(key)
	usage := f.Help
	if f.Shape().IsList() {
		usage += " (repeatable)"
	}
	if otherwise := cmp.Or(f.Default, f.Unset); otherwise != "" {
		usage += " (default: " + otherwise + ")"
	}
	return specFlag{name: key, usage: usage, group: f.Group, field: f}
}

func (f specFlag) isSwitch() bool { return f.option == nil && f.field.Shape() == spec.ShapeSwitch }

// wording calls a setting by its flag. Input that the running command has no flag for, such as an argument, keeps its name.
func (a *app) wording(ref fault.Ref) string {
	if ref.Kind == fault.RefSetting || a.running != nil && a.running.Flag(ref.Name) != nil {
		return ref.As("--" + ref.Name)
	}
	return ref.String()
}
