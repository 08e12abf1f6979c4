package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

// macOS has no subreaper: orphans go to launchd.
func adoptOrphans() error { return nil }

func trackOrphans() *orphanTracker {
	return newOrphanTracker(os.Getpid(), func(pid int) []byte {
		// The arguments come first, and then the environment.
		strings, _ := unix.SysctlRaw("kern.procargs2", pid)
		return strings
	})
}

// processes lists those of all users, since a terminal's session is led by root's login.
// Getsid fails for a zombie, which is so left out.
func processes() (all []process) {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, row := range table {
		pid := int(row.Proc.P_pid)
		if session, err := unix.Getsid(pid); err == nil && pid > 0 {
			all = append(all, process{pid, int(row.Eproc.Ppid), session})
		}
	}
	return all
}
