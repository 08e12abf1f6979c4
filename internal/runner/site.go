// Package runner runs an agent's turns, for steps and chats alike. It gives the
// agent its environment, sandbox and tools, holds it to its limits, and answers
// its requests. It knows nothing of commits, or of what a result leads to.
package runner

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/toolchain"
	"github.com/rondo/rondo/internal/workspace"
)

// Host is what every site on this machine shares.
type Host struct {
	home   home.Home
	server string
	config *config.File
	// system is as runtime.GOOS.
	system string
}

// NewHost returns the host whose agents reach Rondo at server: a URL, or
// "unix:PATH". They find the program in the home's Bin folder.
func NewHost(h home.Home, server string) Host {
	return Host{home: h, server: server, config: config.Open(h.Config), system: runtime.GOOS}
}

// Place is a folder to work in, and what may be reached from it.
type Place struct {
	// ID tells it from every other place in use, as a chat's ID does.
	ID string
	// Project is the root of the person's checkout. Dir may be the same.
	Project, Dir string
	// Folder is the part of Dir where the agent starts. Default: all of it.
	Folder     string
	Permission spec.Permission
	// Env is the person's environment.
	Env []string
	// Caches names one set of the project's caches. Places that share a set can
	// read what the others compiled. Default: "chats".
	Caches string
	// Packages is a folder for what commands install for this place alone. Default: its TMPDIR.
	Packages string
	// Compiled is a folder for what is compiled from this place's own files. Default: the set of caches.
	Compiled string
	// RerunTests is as in toolchain.Site.
	RerunTests bool
	// temp replaces the TMPDIR that ID would give.
	temp string

	// Notes is a folder inside Dir that stays writable under read-only.
	Notes string
	// Writable holds the folders that the person named.
	Writable []string
	// With holds the logins and services that the person lent, besides those of config.yaml.
	With []string
	// Vars are the pairs in Env that were made for this place. None of them is withheld.
	Vars []string
	// Instructions are files in Rondo's home that the agent may read.
	Instructions []string
	// Readable folders cannot be written, even under /tmp or a Writable one.
	Readable []string
	Hidden   []string
	// Sealed says that files are hidden. Then the saved sessions of every built-in
	// agent are hidden too, and agents cannot read the Scratch folders.
	Sealed  bool
	Scratch []string
	// Words are as in sandbox.Layout.
	Words []string
	// Lock is as in proc.Command.
	Lock *os.File
}

// Site is a place made ready: agents and commands can run there.
type Site struct {
	// Env is the person's environment with Rondo's caches and a private TMPDIR, and
	// without the variables that an agent gets, or those of the accounts that are closed.
	Env []string

	host   Host
	place  Place
	builds toolchain.Site
	layout sandbox.Layout
	// person and loan are what the layout's accounts were worked out from.
	person account.Person
	loan   account.Loan

	cachesInUse *flock.Flock
}

// Prepare makes a place ready. Close the site after its sessions.
func (h Host) Prepare(p Place) (_ *Site, err error) {
	// While config.yaml is wrong, the last good settings still name the secrets.
	settings, _ := h.config.Current()
	s := &Site{Env: slices.DeleteFunc(withoutAgentVars(p.Env), settings.Temporal.Opens), host: h, place: p}
	if p.Dir == p.Project && !p.Permission.Sandboxed() {
		return s, nil // the person's own folder, with their own caches
	}
	caches, temp := filepath.Join(h.home.Caches(p.Project), cmp.Or(p.Caches, "chats")), cmp.Or(p.temp, h.Temp(p.ID))
	if err := workspace.Empty(temp); err != nil {
		return nil, err
	}
	s.cachesInUse, err = useCaches(caches)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	s.builds = toolchain.Site{
		Env: s.Env, Checkout: p.Project, Tree: p.Dir, Hidden: p.Hidden, Sealed: p.Sealed,
		Caches: caches, Compiled: p.Compiled, Packages: p.Packages, Temp: temp, RerunTests: p.RerunTests,
	}
	if p.Permission.Sandboxed() && proc.TryMounts() == nil {
		s.builds.Mounts = h.home.Mounts()
	}
	tools, err := toolchain.Prepare(s.builds)
	if err != nil {
		_ = workspace.Remove(temp)
		return nil, err
	}
	s.Env = tools.Env
	if h.system == "darwin" && p.Permission.Sandboxed() {
		s.Env, err = toolchain.WrapAppleTools(s.Env, caches, temp)
		if err != nil {
			return nil, err
		}
	}
	s.layout = sandbox.Layout{
		Home: h.home, UserHome: proc.Getenv(p.Env, "HOME"),
		Workspace: p.Dir, Notes: p.Notes, Temp: temp, Caches: []string{caches, p.Compiled, p.Packages},
		Instructions: p.Instructions, Writable: p.Writable, Project: p.Readable, Hidden: p.Hidden,
	}
	s.layout.UserCache, s.layout.Mentions = tools.UserCache, append(proc.Unsetenv(s.Env, "OLDPWD"), tools.Linked...)
	for _, m := range tools.Replaced {
		s.layout.Replaced = append(s.layout.Replaced, sandbox.PrivateFolder{Path: m.Path, Backing: m.Source})
	}
	for _, m := range tools.Shown {
		s.layout.Shown = append(s.layout.Shown, sandbox.View(m))
	}
	if socket, ok := strings.CutPrefix(h.server, "unix:"); ok {
		s.layout.Socket = socket
	}
	if p.Dir != p.Project {
		s.layout.Hidden = slices.Concat(p.Hidden, tools.Unreadable)
	}
	if p.Sealed {
		s.layout.Past = registry.History(p.Env)
	}
	s.layout.EnvFile, s.layout.KeyFile = settings.EnvFile, settings.Temporal.KeyFile
	if err := s.closeAccounts(settings); err != nil {
		return nil, err
	}
	// It is not writable if the project, or Rondo's own state, lies under it.
	if policy, err := s.Policy(); err == nil && policy != nil && !policy.CanWrite("/tmp") {
		s.Env = toolchain.WithoutScratch(s.Env, temp)
	}
	return s, nil
}

// Temp is the TMPDIR of the place with this ID. It is short, since tests make
// sockets there, and always the same, since Go's test cache depends on it.
func (h Host) Temp(id string) string {
	sum := sha256.Sum256([]byte(id))
	return filepath.Join(h.home.Dir, "tmp", fmt.Sprintf("%x", sum[:6]))
}

// Policy returns the sandbox for setup steps and checks, or nil if the
// permission has none. They can write their folder even under read-only.
func (s *Site) Policy() (*sandbox.Policy, error) { return s.confine(s.layout) }

func (s *Site) agentLayout(state []string) sandbox.Layout {
	layout := s.layout
	layout.ReadOnly, layout.AgentState = s.place.Permission == spec.ReadOnly, state
	return layout
}

func (s *Site) confine(layout sandbox.Layout) (*sandbox.Policy, error) {
	if !s.place.Permission.Sandboxed() {
		return nil, nil
	}
	if _, err := sandbox.Probe(); err != nil {
		return nil, err
	}
	policy, err := sandbox.Default(layout)
	return &policy, err
}

// Close removes the private folders. What stays is removed at their next use.
func (s *Site) Close() { s.cleanUp(workspace.Remove) }

// Clear is Close for a place that will soon be prepared again: the TMPDIR stays, empty.
func (s *Site) Clear() { s.cleanUp(workspace.Empty) }

func (s *Site) cleanUp(cleanTemp func(dir string) error) {
	if s.cachesInUse != nil {
		_ = s.cachesInUse.Close()
	}
	if s.layout.Temp != "" {
		_ = cleanTemp(s.layout.Temp)
		_ = workspace.Remove(s.standInFolder())
	}
}

// CLAUDECODE would make Claude Code refuse to start inside what it takes for
// another of its sessions.
var agentVars = []string{"RONDO_HOME", "RONDO_SERVER", "RONDO_TOKEN", "RONDO_ROLE", "RONDO_ITERATION", "CLAUDECODE"}

func withoutAgentVars(env []string) []string {
	return proc.Unsetenv(git.WithoutLocation(env), agentVars...)
}
