package sandbox

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Enter calls start on a thread that the ruleset confines, so that any process
// it starts is confined too. The thread ends with the call, and the rest of
// this process stays outside.
func Enter(ruleset *os.File, start func() error) error { return enter(ruleset, nil, start) }

// Enter is like the function Enter, with the private folders in place. It fails
// unless the system allows mounts, and this process was started with AllowMounts.
func (n *Namespace) Enter(ruleset *os.File, start func() error) error {
	return enter(ruleset, n, start)
}

func enter(ruleset *os.File, n *Namespace, start func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread must stay unconfined: it never ends, and the kernel checks signals
			// to this process against it. While it is locked, the next try runs on another.
			defer runtime.UnlockOSThread()
			done <- enter(ruleset, n, start)
			return
		}
		if n != nil {
			if err := n.mount(ruleset); err != nil {
				done <- fmt.Errorf("make a mount namespace: %w", err)
				return
			}
		}
		if err := restrictThread(ruleset); err != nil {
			done <- fmt.Errorf("enter the sandbox: %w", err)
			return
		}
		done <- start()
	}()
	return <-done
}

// bypassCapabilities are root's capabilities that can get around Landlock. With either
// of the first two, the kernel lets a command read the server's environment in /proc.
var bypassCapabilities = []int{
	unix.CAP_SYS_ADMIN, unix.CAP_PERFMON, unix.CAP_BPF, unix.CAP_SYS_MODULE, unix.CAP_SYS_RAWIO, unix.CAP_SYS_BOOT,
}

func restrictThread(ruleset *os.File) error {
	// This also keeps exec from giving root its capabilities back.
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	held := sets
	for _, capability := range bypassCapabilities {
		set, bit := &sets[capability/32], uint32(1)<<(capability%32)
		set.Effective &^= bit
		set.Permitted &^= bit
		set.Inheritable &^= bit
	}
	if sets != held {
		if err := unix.Capset(&header, &sets[0]); err != nil {
			return err
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset.Fd(), 0, 0); errno != 0 {
		return errno
	}
	return nil
}
