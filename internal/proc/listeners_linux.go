package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Sockets names the sockets that the command, or anything that it started, has open.
// It reports false on a system that cannot tell.
func (p *Process) Sockets() (sockets []string, known bool) {
	all := processes()
	i := slices.IndexFunc(all, func(row process) bool { return row.pid == p.Pid })
	if i < 0 {
		return nil, true // All that it started has ended with it.
	}
	supervisor := all[i].parent
	for _, pid := range withDescendants(all, func(row process) bool { return row.parent == supervisor }) {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, file := range files {
			if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
				sockets = append(sockets, target)
			}
		}
	}
	return sockets, true
}

// AnyListens reports whether one of the sockets waits for TCP connections. It is slow
// beside Sockets, since the kernel goes through its whole table of connections.
func AnyListens(sockets []string) bool {
	const stateColumn, inodeColumn, listen = 3, 9, "0A"
	if len(sockets) == 0 {
		return false
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table)
		for line := range strings.Lines(string(content)) {
			row := strings.Fields(line)
			if len(row) > inodeColumn && row[stateColumn] == listen && slices.Contains(sockets, "socket:["+row[inodeColumn]+"]") {
				return true
			}
		}
	}
	return false
}
