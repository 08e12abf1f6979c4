package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/loop"
)

// changes holds the spec flags of a command line in the order typed, to be
// laid over the defaults, a loop file, or a saved loop.
type changes []change

type change struct {
	flag  specFlag
	value string
}

func (c *changes) declare(cmd *cobra.Command, tables ...[]specFlag) {
	cmd.Flags().SortFlags = false
	for _, f := range slices.Concat(tables...) {
		note := func(value string) error {
			*c = append(*c, change{f, value})
			return nil
		}
		if _, isSwitch := f.field(&loop.Spec{}).(*bool); isSwitch {
			cmd.Flags().BoolFuncP(f.name, when(f.name == "yes", "y"), f.usage, note)
		} else {
			cmd.Flags().Func(f.name, f.usage, note)
		}
	}
}

// apply lays the flags over a spec. With replace, a list that they touch
// starts empty, and an empty value leaves it so.
func (c changes) apply(s *loop.Spec, replace bool) error {
	touched := map[string]bool{}
	for _, ch := range c {
		field, fresh := ch.flag.field(s), replace && !touched[ch.flag.name]
		touched[ch.flag.name] = true
		if replace && ch.flag.name == "agent" && ch.value != s.Agent {
			c.dropProfile(s)
		}
		if fresh && empty(field) && ch.value == blank(field) {
			continue
		}
		if err := set(field, ch.value); err != nil {
			return loop.Invalid(ch.flag.name, "%v", err)
		}
	}
	for i, dir := range s.Writable {
		if abs, err := filepath.Abs(dir); err == nil && dir != "" {
			s.Writable[i] = abs
		}
	}
	return nil
}

// dropProfile forgets the old agent's model and effort, unless the flags name them again.
func (c changes) dropProfile(s *loop.Spec) {
	for name, field := range map[string]*string{"model": &s.Model, "effort": &s.Effort} {
		if !slices.ContainsFunc(c, func(ch change) bool { return ch.flag.name == name }) {
			*field = ""
		}
	}
}

// empty empties a list or takes off a cap, and reports whether the field was one.
func empty(field any) bool {
	switch f := field.(type) {
	case *[]string:
		*f = nil
	case *[]loop.Command:
		*f = nil
	case **float64:
		*f = nil
	case **int64:
		*f = nil
	default:
		return false
	}
	return true
}

// blank is the value that leaves a field empty. For a cap it is a word, so
// that a variable which is not set cannot take the cap off.
func blank(field any) string {
	switch field.(type) {
	case **float64, **int64:
		return "none"
	}
	return ""
}

func set(field any, value string) (err error) {
	switch f := field.(type) {
	case nil:
		return errors.New("must come after the --check that it belongs to")
	case *string:
		*f = value
	case *loop.Permission:
		*f = loop.Permission(strings.ToLower(value))
	case *[]string:
		*f = append(*f, value)
	case *[]loop.Command:
		*f = append(*f, loop.Command{Run: value})
	case *bool:
		if *f, err = strconv.ParseBool(value); err != nil {
			return fmt.Errorf("%q is neither true nor false", value)
		}
	case *int:
		*f, err = loop.ParseCount[int](value)
	case **int64:
		*f = new(int64)
		**f, err = loop.ParseCount[int64](value)
	case **float64:
		*f = new(float64)
		**f, err = loop.ParseDollars(value)
	case *loop.Duration:
		*f, err = loop.ParseDuration(value)
	case **loop.Duration:
		*f = new(loop.Duration)
		**f, err = loop.ParseDuration(value)
	}
	return err
}
