package loop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// Closed lists the person's logins and services that a failure's output named while the
// sandbox kept them closed, each as the setting "with" takes it.
type Closed []string

// Hint ends the cause of a failure. It is empty if nothing closed was named.
func (c Closed) Hint() string {
	if len(c) == 0 {
		return ""
	}
	return "; it may need --with " + strings.Join(c, " --with ")
}

// lend returns the edit that opens them. An edit replaces the list, so it repeats what is lent already.
func (c Closed) lend(lent []string) []next.Action {
	if len(c) == 0 {
		return nil
	}
	edit := next.Edit.To("Lend it to this loop")
	for _, with := range slices.Concat(lent, c) {
		edit = edit.With("with", with)
	}
	return []next.Action{edit}
}

// closed returns all that a step's failures named.
func (r Result) closed() (all Closed) {
	all = slices.Clone(r.Closed)
	if r.SetupFailure != nil {
		all = append(all, r.SetupFailure.Closed...)
	}
	for _, c := range r.Checks {
		all = append(all, c.Closed...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// closedOut describes a check that must pass and seems to need a closed login. No agent could mend that.
func (m goalTransition) closedOut(r Result) (what string, found bool) {
	for _, c := range m.g.Commands() {
		if result, _ := r.check(c.ID); len(result.Closed) > 0 && (!m.lenient(c) || !result.OnlyTestsFailed) {
			const format = "The check `%s` fails, and names a login or service that the sandbox keeps closed (%s)."
			return fmt.Sprintf(format, result.Run, result.Cause) + text.TellingLine(result.Extract), true
		}
	}
	return "", false
}
