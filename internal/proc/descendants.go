package proc

import (
	"os"
	"syscall"
)

// process is a row of the system's process table.
type process struct{ pid, parent, session int }

// descendantsOf returns the children of root, the members of the leader's session, and their descendants.
func descendantsOf(root, leader int) []int {
	return withDescendants(processes(), func(p process) bool { return p.parent == root || p.session == leader })
}

// withDescendants returns the ids of the picked processes and then those of their descendants.
func withDescendants(all []process, pick func(process) bool) (found []int) {
	var queue []int
	children := map[int][]int{}
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p.pid)
		if pick(p) {
			queue = append(queue, p.pid)
		}
	}
	seen := map[int]bool{os.Getpid(): true}
	for ; len(queue) > 0; queue = queue[1:] {
		if pid := queue[0]; !seen[pid] {
			seen[pid] = true
			found = append(found, pid)
			queue = append(queue, children[pid]...)
		}
	}
	return found
}

func signalAll(pids []int, signals ...syscall.Signal) {
	for _, pid := range pids {
		for _, sig := range signals {
			_ = syscall.Kill(pid, sig) // it may have ended by itself
		}
	}
}
