package cli

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

// changes holds the spec flags of a command line in the order typed, to be
// laid over the defaults, a loop file, or a saved loop.
type changes []change

type change struct {
	flag  specFlag
	value string
}

func (c *changes) declare(cmd *cobra.Command, flags ...specFlag) {
	cmd.Flags().SortFlags = false
	for _, f := range flags {
		note := func(value string) error {
			*c = append(*c, change{f, value})
			return nil
		}
		if f.isSwitch() {
			cmd.Flags().BoolFuncP(f.name, when(f.name == "yes", "y"), f.usage, note)
		} else {
			cmd.Flags().Func(f.name, f.usage, note)
		}
		cmd.Flag(f.name).Annotations = map[string][]string{groupKey: {string(f.group)}}
	}
}

func (c changes) has(name string) bool {
	return slices.ContainsFunc(c, func(ch change) bool { return ch.flag.name == name })
}

// apply lays the flags over a spec. With replace, the first flag for a list or a cap drops what the spec had.
func (c changes) apply(s *spec.Spec, replace bool) error {
	for i, ch := range c {
		if replace && ch.flag.name == "agent" && ch.value != s.Agent {
			c.dropProfile(s)
		}
		if err := ch.apply(s, replace && !c[:i].has(ch.flag.name)); err != nil {
			return err
		}
	}
	for i, dir := range s.Writable {
		if abs, err := filepath.Abs(dir); err == nil && dir != "" {
			s.Writable[i] = abs
		}
	}
	for i, with := range s.With {
		s.With[i] = nameOrAbsolute(with)
	}
	return nil
}

// nameOrAbsolute spells out a value of --with that is a relative path. A bare word is left as a name.
func nameOrAbsolute(with string) string {
	abs, err := filepath.Abs(with)
	if err != nil || strings.HasPrefix(with, "~") || !strings.ContainsAny(with, "./") {
		return with
	}
	return abs
}

func (ch change) apply(s *spec.Spec, afresh bool) error {
	f := ch.flag.field
	switch {
	case ch.flag.option != nil && len(s.Check) == 0:
		return fault.Invalid(ch.flag.name, "must come after the --check that it belongs to")
	case ch.flag.option != nil:
		*ch.flag.option(&s.Check[len(s.Check)-1]) = ch.value
		return nil
	case afresh && f.Is(spec.Cap) && ch.value == "none":
		f.Reset(s)
		return nil
	case afresh && f.Shape().IsList():
		f.Reset(s)
		if ch.value == "" {
			return nil
		}
	}
	return f.Set(s, ch.value)
}

// dropProfile forgets the old agent's model and effort, unless the flags name them again.
func (c changes) dropProfile(s *spec.Spec) {
	if !c.has("model") {
		s.Model = ""
	}
	if !c.has("effort") {
		s.Effort = ""
	}
}

// blameFile makes an error about a setting that came from a loop file name that file and the key, rather than a flag.
func (c changes) blameFile(err error, file string, s spec.Spec) error {
	e, ok := errors.AsType[*fault.Error](err)
	if !ok || file == "" || e.Fault != fault.KindInvalid || e.Field == "" || c.has(e.Field) {
		return err
	}
	if f, isSetting := spec.Lookup(e.Field); isSetting && f.Same(s, spec.Defaults(s.Kind)) {
		return err
	}
	return fault.Invalid("", "%s: %v", file, e)
}
