package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/view"
)

// NameHelp explains the argument [NAME].
const NameHelp = `A loop's NAME can be left out when only one loop of the project fits the command,
and can be cut to a prefix that no other loop has. Commands that delete or
discard work need the whole name.`

const runHelp = "NAME:N stands for run N of a scheduled loop."

// topCommand returns the first word after "rondo".
func topCommand(cmd *cobra.Command) string {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return cmd.Name()
}

func picksLoop(cmd *cobra.Command) bool {
	_, ok := view.FitOf(topCommand(cmd))
	return ok
}

// withLoop gives a command whose [NAME] was left out or cut short the whole name as its first argument.
func (a *app) withLoop(cmd *cobra.Command, args []string) ([]string, error) {
	if !picksLoop(cmd) {
		return args, nil
	}
	required := requiredWords(cmd)
	if len(args) > len(required) {
		name, err := a.wholeName(args[0])
		return append([]string{name}, args[1:]...), err
	}
	if len(args) > 0 && a.mayBeName(args[0], required[0]) {
		return nil, fault.Invalid("", "%s is missing, since %q is taken as the loop's name; use `%s`", required[0], args[0], cmd.UseLine())
	}
	picked, err := call(a, api.Pick, ops.Guess{Ref: a.ref(""), Command: topCommand(cmd)})
	if err != nil {
		return nil, err
	}
	a.sayPicked(picked)
	return slices.Insert(args, 0, picked.Name), nil
}

// mayBeName reports whether a command's only argument could be the loop's name rather than what comes after it. A name that is
// mistyped must not go to an agent as feedback, so a single word is never taken for a text.
func (a *app) mayBeName(arg, after string) bool {
	_, notNumber := strconv.Atoi(arg)
	if after == "TEXT" && len(strings.Fields(arg)) < 2 || after == "CHECK" && notNumber != nil {
		return true
	}
	picked, err := call(a, api.Pick, ops.Guess{Ref: a.ref(arg)})
	return err == nil && picked.Why == ""
}

// wholeName completes a prefix. A name that fits no loop is left for the command itself to refuse, so that whole names also work
// with a server that is older than this rondo.
func (a *app) wholeName(typed string) (string, error) {
	if _, err := a.connect(); err != nil {
		return "", err
	}
	picked, err := call(a, api.Pick, ops.Guess{Ref: a.ref(typed)})
	if e, ok := errors.AsType[*fault.Error](err); ok && e.Code == fault.CodeAmbiguous {
		return "", err
	}
	if err == nil {
		a.sayPicked(picked)
		return picked.Name, nil
	}
	return typed, nil
}

func (a *app) sayPicked(picked ops.Picked) {
	if picked.Why != "" {
		a.err.line(dim.f("Using %s, %s.", picked.Name, picked.Why))
	}
}
