package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/text"
)

// Layout is where one step's things lie. Paths are absolute; an empty one is
// left out. Folders to be written must exist before a command starts.
type Layout struct {
	// Home is unreadable, its config file too, but for what is named below.
	Home home.Home
	// UserHome holds the browsers' profiles.
	UserHome string
	// EnvFile and KeyFile are the env_file and temporal.key_file of config.yaml.
	EnvFile, KeyFile string
	// Accounts says which of the person's logins and services are closed, and which are lent.
	Accounts account.Access

	// Workspace is the tree that the command works in.
	Workspace string
	// ReadOnly leaves only Notes, a folder inside it, writable there.
	ReadOnly bool
	Notes    string
	// Instructions are readable files beside it.
	Instructions []string
	// Temp is the step's private TMPDIR.
	Temp string
	// Caches and AgentState are writable.
	Caches     []string
	AgentState []string
	// AgentSettings stay unwritable inside AgentState.
	AgentSettings []string
	// UserCache, a folder directly in one of the caches, takes the place of ~/.cache.
	UserCache string
	// Replaced puts more folders of the caches in the place of the person's. Shown folders appear in the home's Mounts.
	Replaced []PrivateFolder
	Shown    []View
	// Socket is where the command reaches Rondo.
	Socket string
	// Writable holds the folders that the person named.
	Writable []string

	// Project holds the person's checkouts and git folders. They stay unwritable
	// also under /tmp or inside a Writable folder.
	Project []string
	// Hidden holds what the command must not read: the hidden files in every
	// checkout, and the git folders and caches that have copies of them.
	Hidden []string
	// Past holds agents' saved sessions. They are unreadable too, and so is the
	// target of any that is a link.
	Past []string
	// Scratch holds shared folders, such as /tmp, of which the command can read
	// only the entries that it needs: those that hold a path of this layout, or one
	// that a text in Mentions has.
	Scratch, Mentions []string
	// Words holds text that the person wrote. A file in Scratch that it names is readable too.
	Words []string
}

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/shm", "/dev/tty", "/dev/ptmx", "/dev/pts"}

// Default returns the policy of a step or chat with this layout.
func Default(l Layout) (Policy, error) { return systemPolicy(l) }

func (l Layout) policy() (Policy, error) {
	p := Policy{
		Writable:   given(slices.Concat(devices, []string{l.Temp}, l.Caches, l.AgentState, l.Writable)...),
		Readable:   given(slices.Concat(l.Project, l.Instructions)...),
		Unreadable: append(given(l.Home.Dir, l.Home.Config, l.EnvFile, l.KeyFile), withoutLinks(l.Hidden)...),
	}
	if l.Home.Dir != "" {
		p.Readable = append(p.Readable, l.Home.Bin())
		// Under a long home the socket moves to /tmp, where it could be swapped.
		if dir := filepath.Dir(l.Home.Socket()); !text.Within(dir, l.Home.Dir) {
			p.Unreadable = append(p.Unreadable, dir)
		}
	}
	if l.UserHome != "" {
		p.Unreadable = append(p.Unreadable, browserProfiles(l.UserHome)...)
	}

	links := resolver{}
	secretAbove := func(path string) int {
		path = links.resolve(path)
		return slices.IndexFunc(p.Unreadable, func(secret string) bool { return text.Within(path, links.resolve(secret)) })
	}
	for _, dir := range given(l.Writable...) {
		if i := secretAbove(dir); i >= 0 {
			return Policy{}, fault.Invalid("writable",
				"%s lies in %s, which agents and checks may not read; name another folder", dir, p.Unreadable[i])
		}
	}
	// Agents call rondo, and "go run" leaves it in a cache that may be hidden.
	if self, err := os.Executable(); err == nil && secretAbove(self) >= 0 {
		p.Readable = append(p.Readable, self)
	}
	if err := p.closeAccounts(l, links); err != nil {
		return Policy{}, err
	}
	if l.ReadOnly {
		// An earlier agent could have left a link here, to be followed anywhere.
		if l.Notes != "" && isLink(l.Notes) {
			return Policy{}, fault.Refused("the notes folder %s is a link; remove it", l.Notes)
		}
		p.Readable = append(p.Readable, given(l.Workspace)...)
		p.Writable = append(p.Writable, given(l.Notes)...)
	} else {
		p.Writable = append(p.Writable, given(l.Workspace)...)
	}

	tmp := links.resolve("/tmp")
	underTmp := func(path string) bool { return text.Within(links.resolve(path), tmp) }
	if !slices.ContainsFunc(slices.Concat(p.Unreadable, p.Readable, given(l.UserHome)), underTmp) {
		p.Writable = append(p.Writable, "/tmp")
	}
	p.Unreadable = append(p.Unreadable, l.Past...)
	for _, path := range l.AgentSettings {
		// One that is a link could lead into an unreadable folder, which naming it would open.
		if slices.ContainsFunc(l.AgentState, func(dir string) bool { return text.Within(links.resolve(path), links.resolve(dir)) }) {
			p.Readable = append(p.Readable, path)
		}
	}
	p.hideScratch(l, links)
	p.replaceUserCache(l, links)
	p.addMounts(l, links)
	if l.Socket != "" {
		p.Kept = append(p.Kept, links.resolve(l.Socket))
	}
	return p, nil
}

func given(paths ...string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "" })
}

// withoutLinks drops hidden links: a link has no content of its own, and one
// that points at, say, the system's Python must not make that unreadable.
func withoutLinks(paths []string) []string { return slices.DeleteFunc(given(paths...), isLink) }

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
