package state

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/proc"
)

// StandIn replaces the folders of a sandboxed agent, which must not change its settings and
// sometimes must not read its history. Landlock cannot close part of a folder and still let
// new files be made in it, and no agent works without making some. So each gets a private
// folder, with a link to every entry of the real one that is not history.
type StandIn struct {
	// Dir is empty at first and serves one session. Kept outlasts it.
	Dir, Kept string
	// Saves says that the conversation is saved in the real folders, so that it can be resumed.
	Saves bool
	// UsesServers says that the agent may call the person's MCP servers. Tokens then holds the
	// files that it needs for those. Otherwise it goes without the servers that have such tokens.
	UsesServers bool
	Tokens      []*Tokens
	// OpensFolders says that the real folders are writable, less their settings and hidden history, so that the
	// agent can renew its login by itself. That takes a sandbox that can deny a path by its name, as on macOS.
	OpensFolders bool
	// Env is the agent's environment, which leads it to the stand-in.
	Env []string
	// Writable holds what may still be written of the real folders, and ReadOnly the exceptions inside those.
	Writable, ReadOnly []string
}

// Add makes an agent's part of the stand-in. Env is its real environment.
func (s *StandIn) Add(state State, env []string) error {
	for _, f := range state.Folders {
		if err := s.addFolder(f, f.Path(env)); err != nil {
			return err
		}
	}
	if state.Adapt == nil {
		return nil
	}
	return state.Adapt(env, s)
}

// Set adds NAME=value pairs to the agent's environment.
func (s *StandIn) Set(pairs ...string) { s.Env = proc.Setenv(s.Env, pairs...) }

func (s *StandIn) addFolder(f Folder, actual string) error {
	if f.Holds == OnlySessions && s.Saves {
		s.Writable = append(s.Writable, actual)
		return nil
	}
	s.Set(f.Variable + "=" + filepath.Join(s.Dir, f.Variable))
	private := f.Path(s.Env)
	if f.Name != "" {
		// The variable leads other programs to their folders too.
		if _, err := link(filepath.Dir(actual), filepath.Dir(private), func(name string) bool { return name == f.Name }); err != nil {
			return err
		}
	}
	return s.mirror(f, actual, private)
}

func (s *StandIn) mirror(f Folder, actual, private string) error {
	var saved []string
	if s.Saves {
		saved = f.Sessions
	}
	for _, dir := range In(actual, saved...) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if s.OpensFolders && f.Holds != OnlySettings {
		s.Writable = append(s.Writable, actual)
		s.ReadOnly = append(s.ReadOnly, In(actual, f.Settings...)...)
	}
	linked, err := link(actual, private, func(name string) bool {
		return !slices.Contains(saved, name) && (matches(f.History, name) || matches(f.Scratch, name))
	})
	for _, entry := range linked {
		name := entry.Name()
		// A link is never made writable: an earlier session could have left one that leads anywhere.
		if entry.IsDir() && (slices.Contains(saved, name) || f.Holds == OnlySessions) ||
			entry.Type().IsRegular() && slices.Contains(f.Rewritten, name) {
			s.Writable = append(s.Writable, filepath.Join(actual, name))
		} else if entry.IsDir() {
			s.ReadOnly = append(s.ReadOnly, filepath.Join(actual, name))
		}
	}
	return err
}

// link makes a folder of links to the entries of another, and returns those.
func link(from, to string, leftOut func(name string) bool) ([]os.DirEntry, error) {
	if err := os.Mkdir(to, 0o700); err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(from)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return leftOut(entry.Name()) })
	for _, entry := range entries {
		if err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return nil, err
		}
	}
	return entries, nil
}
