package proc

import (
	"os"
	"syscall"
)

// process is a row of the system's process table.
type process struct{ pid, parent, session int }

// signalDescendants signals the descendants of root, the members of the leader's
// session, and their descendants.
func signalDescendants(root, leader int, signals ...syscall.Signal) {
	children, queue := map[int][]int{}, []int{root}
	for _, p := range processes() {
		children[p.parent] = append(children[p.parent], p.pid)
		if p.session == leader {
			queue = append(queue, p.pid)
		}
	}
	seen := map[int]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		if seen[pid] {
			continue
		}
		seen[pid] = true
		queue = append(queue, children[pid]...)
		if pid == os.Getpid() {
			continue
		}
		for _, sig := range signals {
			_ = syscall.Kill(pid, sig) // it may have ended by itself
		}
	}
}
