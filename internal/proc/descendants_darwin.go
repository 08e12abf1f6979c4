package proc

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

// macOS has no subreaper: orphans go to launchd, and are known by their session.
func adoptOrphans() error { return nil }

// hasOrphans reports whether an orphan is left in the leader's session.
func hasOrphans(leader int) bool {
	return slices.ContainsFunc(processes(), func(p process) bool { return p.session == leader })
}

func processes() (all []process) {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for _, row := range table {
		pid := int(row.Proc.P_pid)
		if session, err := unix.Getsid(pid); err == nil {
			all = append(all, process{pid, int(row.Eproc.Ppid), session})
		}
	}
	return all
}
