// Package account knows the person's logins and services: where each lies, and what closing or
// lending it does to a command's paths and environment. It has no I/O, and knows nothing of how a
// sandbox is enforced.
package account

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/text"
)

// Names returns the accounts that can be lent by name.
func Names() (names []string) {
	for _, a := range accounts {
		if a.name != "" {
			names = append(names, a.name)
		}
	}
	return names
}

// Validate refuses what is neither the name of an account nor a path. Key is the setting that gave it.
func Validate(key, with string) error {
	if slices.Contains(Names(), with) || path.IsAbs(with) || strings.HasPrefix(with, "~/") {
		return nil
	}
	return fault.Invalid(key, "there is no login or service called %q", with).Among(append(Names(), "a path that starts with / or ~/")...)
}

// Person is someone whose accounts are to be closed.
type Person struct {
	Env []string
	UID int
	// Glob lists the paths that match a pattern. A path with no star matches if it exists.
	Glob func(pattern string) []string
	// RegistryNetrc is a file that holds their RegistryLogins, if they have any.
	RegistryNetrc string
	// StopsSigning turns off the signing of commits and tags while its keys are closed. See SignsCommits.
	StopsSigning bool
}

// Loan is what stays open.
type Loan struct {
	// With holds names and paths.
	With []string
	// Variables are NAME=value pairs that the person set aside for Rondo. Such a variable keeps that
	// value, and what it points to stays open.
	Variables []string
}

// And returns both loans as one.
func (l Loan) And(other Loan) Loan {
	return Loan{With: slices.Concat(l.With, other.With), Variables: slices.Concat(l.Variables, other.Variables)}
}

// Access is what a command gets. Its paths are absolute, and need not exist. The deepest one decides.
type Access struct {
	Env []string
	// Files cannot be read, and Sockets cannot be connected to.
	Files, Sockets []string
	// Lent paths can be read and connected to, and Caches written.
	Lent, Caches []string
	// Abstract says that a lent service listens on a socket that has no path.
	Abstract bool

	person Person
	open   []account
	closed []account
}

// Close closes every account that is not lent.
func (p Person) Close(loan Loan) Access {
	x := Access{person: p, Lent: p.paths(slices.DeleteFunc(slices.Clone(loan.With), isName))}
	named := slices.Clone(x.Lent)
	for _, a := range accounts {
		own := p.paths(a.places())
		if slices.Contains(loan.With, a.name) || a.name == "" && anyWithin(own, named) {
			x.open = append(x.open, a)
			x.Lent, x.Caches = append(x.Lent, own...), append(x.Caches, p.paths(a.caches)...)
		} else {
			x.closed = append(x.closed, a)
		}
	}
	x.Abstract = x.Lends(SessionBus) && strings.Contains(getenv(p.Env, "DBUS_SESSION_BUS_ADDRESS"), "abstract=")

	x.Env = slices.DeleteFunc(slices.Clone(p.Env), func(pair string) bool { return x.withholds(pair) && !anyWithin(pathsIn(pair), named) })
	x.closeHelpers()
	x.stopSigning()
	for _, pair := range loan.Variables {
		if name, value, _ := strings.Cut(pair, "="); x.withholds(pair) && getenv(p.Env, name) != "" {
			x.set(name, value)
			x.Lent = append(x.Lent, pathsIn(value)...)
		}
	}

	// A variable such as DOCKER_CONFIG can name the home folder itself, which must stay readable.
	stays := func(place string) bool {
		return text.Within(place, x.Lent...) || text.Within(getenv(p.Env, "HOME"), place)
	}
	for _, a := range x.closed {
		x.Files = append(x.Files, slices.DeleteFunc(p.paths(a.files), stays)...)
		x.Sockets = append(x.Sockets, slices.DeleteFunc(p.paths(a.sockets), stays)...)
	}
	return x
}

// Lends reports whether an account is open. It is given by its name, or else by its first path.
func (x Access) Lends(id string) bool {
	return slices.ContainsFunc(x.open, func(a account) bool { return a.id() == id })
}

// withholds reports whether a NAME=value pair belongs to a closed account.
func (x Access) withholds(pair string) bool {
	return slices.ContainsFunc(x.closed, func(a account) bool { return a.owns(pair) })
}

// closeHelpers keeps git from asking a credential helper, which may keep its logins anywhere.
func (x *Access) closeHelpers() {
	if !x.Lends(Netrc) && x.person.hasAny(x.person.paths([]string{Netrc, "$NETRC"})) {
		x.set("NETRC", cmp.Or(x.person.RegistryNetrc, "/dev/null")) // Some tools stop at a file that they cannot read.
	}
	if x.Lends(gitHelpers) {
		return
	}
	// An empty value drops every helper that was named before it, and an empty variable outranks core.askPass.
	x.setGitConfig("credential.helper", "")
	x.set("GIT_ASKPASS", "")
	x.set("GIT_TERMINAL_PROMPT", "0")
	if x.Lends(GitHub) {
		x.setGitConfig("credential.helper", "!gh auth git-credential")
	}
}

// setGitConfig uses the variable of "git -c". With GIT_CONFIG_COUNT, git would refuse to
// start under an agent that drops every variable with KEY in its name, as Codex can.
func (x *Access) setGitConfig(key, value string) {
	const name = "GIT_CONFIG_PARAMETERS"
	x.set(name, strings.TrimSpace(getenv(x.Env, name)+" '"+key+"="+value+"'"))
}

func (x *Access) set(name, value string) {
	x.Env = append(slices.DeleteFunc(x.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") }), name+"="+value)
}

func isName(with string) bool { return slices.Contains(Names(), with) }

func (a account) places() []string { return slices.Concat(a.files, a.sockets) }

func (a account) id() string { return cmp.Or(a.name, a.places()[0]) }

func (a account) owns(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return slices.ContainsFunc(a.variables, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
