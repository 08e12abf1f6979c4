package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Listeners names the TCP sockets on which the command, or anything that it started, waits for
// connections. It reports false on a system that cannot tell.
func (p *Process) Listeners() (sockets []string, known bool) {
	all := processes()
	i := slices.IndexFunc(all, func(row process) bool { return row.pid == p.Pid })
	if i < 0 {
		return nil, true // All that it started has ended with it.
	}
	listening := listeningSockets()
	supervisor := all[i].parent
	for _, pid := range withDescendants(all, func(row process) bool { return row.parent == supervisor }) {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, file := range files {
			if target, _ := os.Readlink(file); listening[target] {
				sockets = append(sockets, target)
			}
		}
	}
	return sockets, true
}

// listeningSockets returns those of the whole machine, as the links in /proc/PID/fd name them.
func listeningSockets() map[string]bool {
	const stateColumn, inodeColumn, listen = 3, 9, "0A"
	found := map[string]bool{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table)
		for line := range strings.Lines(string(content)) {
			if row := strings.Fields(line); len(row) > inodeColumn && row[stateColumn] == listen {
				found["socket:["+row[inodeColumn]+"]"] = true
			}
		}
	}
	return found
}
