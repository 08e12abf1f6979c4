// Package state describes what an agent keeps on disk, and separates its history (saved sessions
// and logs, which may quote any file that it was ever shown) from its login and settings. It
// knows no particular agent, and nothing of how a sandbox is enforced.
package state

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/proc"
)

// State is all that one agent keeps.
type State struct {
	Folders []Folder
	// Elsewhere returns the history that lies outside the folders.
	Elsewhere func(env []string) []string
	// Adapt finishes a stand-in, for an agent whose real environment is env.
	Adapt func(env []string, s *StandIn) error
}

// Folder is one that an agent writes. It lies at $Variable/Name, or else at
// $HOME/Usual/Name.
type Folder struct {
	Variable, Usual, Name string
	Holds                 Contents
	// History holds patterns for the entries in which sessions are saved or logged.
	History []string
	// Sessions names the folders among those that it takes to resume a conversation.
	Sessions []string
	// Scratch holds patterns for the folders of locks and temporary files, which each session can have anew.
	Scratch []string
	// Settings holds patterns for the entries in which it finds hooks, skills, permissions and instructions.
	Settings []string
	// Rewritten names the files, such as a login, that the agent must be able to
	// change, and does by writing over them, not by renaming another into their place.
	Rewritten []string
}

// Contents says what a folder is for.
type Contents int

// The contents.
const (
	SettingsAndSessions Contents = iota
	OnlySettings
	OnlySessions
)

// Path is where an agent that runs with env has the folder.
func (f Folder) Path(env []string) string {
	return filepath.Join(cmp.Or(proc.Getenv(env, f.Variable), filepath.Join(proc.Getenv(env, "HOME"), f.Usual)), f.Name)
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := filepath.Match(pattern, name)
		return ok
	})
}

// Paths returns the folders that the agent writes when it runs with env.
func (s State) Paths(env []string) []string {
	var paths []string
	for _, f := range s.Folders {
		paths = append(paths, f.Path(env))
	}
	return paths
}

// History returns where the agent saves or logs its sessions. The usual
// folders count too, since a variable that moves one was not always set.
func (s State) History(env []string) []string {
	var history []string
	for _, f := range s.Folders {
		for _, dir := range slices.Compact([]string{f.Path(env), f.Path(proc.Unsetenv(env, f.Variable))}) {
			history = append(history, In(dir, f.History...)...)
		}
	}
	if s.Elsewhere != nil {
		history = append(history, s.Elsewhere(env)...)
	}
	return slices.DeleteFunc(history, func(path string) bool { return !filepath.IsAbs(path) })
}

// In returns the entries of a folder that patterns match. One with no star need
// not exist yet.
func In(dir string, patterns ...string) []string {
	var paths, starred []string
	for _, pattern := range patterns {
		if strings.Contains(pattern, "*") {
			starred = append(starred, pattern)
		} else {
			paths = append(paths, filepath.Join(dir, pattern))
		}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if matches(starred, entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// Read returns a file of an agent's, or nothing if it cannot be had. The agent
// can write there, so it might be a pipe that never ends.
func Read(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// Expand spells out the "~/" with which a setting may start.
func Expand(env []string, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(proc.Getenv(env, "HOME"), rest)
	}
	return path
}
