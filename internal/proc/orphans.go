package proc

import (
	"bytes"
	"crypto/rand"
	"slices"
	"time"
)

// lookInterval is how often an orphanTracker looks for new sessions.
const lookInterval = 200 * time.Millisecond

// orphanTracker knows a command's descendants on a system that has no subreaper. On macOS an
// orphan becomes launchd's child, and agents start each of their commands in a new session, so
// neither tells whose it is. Two things do: a variable that it inherits, and a session that held a
// descendant at the last look. Both are needed, since macOS hides the environment of its own programs.
type orphanTracker struct {
	supervisor int
	// mark is a NAME=value pair for the command's environment.
	mark string
	// environment returns that of a process, as strings that each end in a zero byte.
	environment func(pid int) []byte
	// sessions holds those of the descendants. A session's id is not used again while it has a member.
	sessions map[int]bool
}

func newOrphanTracker(supervisor int, environment func(int) []byte) *orphanTracker {
	return &orphanTracker{
		supervisor: supervisor, mark: "RONDO_COMMAND=" + rand.Text(), environment: environment, sessions: map[int]bool{},
	}
}

// look notes the sessions that descendants have started. It reads no environment, and so is cheap.
func (t *orphanTracker) look(all []process) { t.follow(all, func(int) bool { return false }) }

// descendants returns all that can be found in a process table.
func (t *orphanTracker) descendants(all []process) []int {
	found := t.follow(all, func(pid int) bool { return bytes.Contains(t.environment(pid), []byte(t.mark+"\x00")) })
	// The sessions of the marked processes may hold others.
	return t.follow(all, func(pid int) bool { return slices.Contains(found, pid) })
}

func (t *orphanTracker) follow(all []process, marked func(pid int) bool) []int {
	found := withDescendants(all, func(p process) bool {
		// Session 1 is launchd's. An application there has the variable if a descendant opened it.
		return p.session > 1 && (p.parent == t.supervisor || t.sessions[p.session] || marked(p.pid))
	})
	others := map[int]bool{}
	for _, p := range all {
		others[p.pid] = true
	}
	for _, pid := range found {
		delete(others, pid)
	}
	clear(t.sessions)
	for _, p := range all {
		// A session that somebody else leads, such as the person's terminal, never counts.
		if !others[p.pid] && !others[p.session] {
			t.sessions[p.session] = true
		}
	}
	return found
}
