package state

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rondo/rondo/internal/proc"
)

// StandIn replaces the folders of agents that must not read their history. Landlock
// cannot close part of a folder and still let new files in it be read, and no
// agent works without making some. So each gets a private folder, with a link to
// every entry of the real one that is not history. No login is copied.
type StandIn struct {
	// Dir is empty at first and serves one session. Kept outlasts it.
	Dir, Kept string
	// Env is the agent's environment, which leads it to the stand-in.
	Env []string
	// Writable holds what may still be written of the real folders.
	Writable []string
}

// Add makes an agent's part of the stand-in. Env is its real environment.
func (s *StandIn) Add(state State, env []string) error {
	for _, f := range state.Folders {
		if len(f.History) == 0 {
			s.Writable = append(s.Writable, f.Path(env))
		} else if err := s.mirror(f, f.Path(env)); err != nil {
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

func (s *StandIn) mirror(f Folder, actual string) error {
	s.Set(f.Variable + "=" + filepath.Join(s.Dir, f.Variable))
	private := f.Path(s.Env)
	if f.Name != "" {
		// The variable leads other programs to their folders too.
		if _, err := link(filepath.Dir(actual), filepath.Dir(private), func(name string) bool { return name == f.Name }); err != nil {
			return err
		}
	}
	if runtime.GOOS == "darwin" {
		// Its sandbox goes by names, and can hide the history within an open folder.
		s.Writable = append(s.Writable, actual)
	}
	linked, err := link(actual, private, f.isHistory)
	for _, entry := range linked {
		// A link is never made writable: an earlier session could have left one that leads anywhere.
		if entry.IsDir() || entry.Type().IsRegular() && slices.Contains(f.Rewritten, entry.Name()) {
			s.Writable = append(s.Writable, filepath.Join(actual, entry.Name()))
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
