package git

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"
)

// watchdog reads git's process group, and then waits for a line that says git is done.
// If its input ends first, the server has died.
const watchdog = `read -r group && { read -r done || { sleep 2; kill -s TERM -- "-$group"; }; }`

// runTethered runs a command that leads a process group. If this process dies
// first, the group gets two seconds to finish, and is then ended. A supervisor
// would not do: it would also end the gpg-agent or the shared ssh connection
// that git starts for the person's later use.
func runTethered(cmd *exec.Cmd) error {
	dog := exec.Command("/bin/sh", "-c", watchdog)
	dog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	tether, err := dog.StdinPipe()
	if err != nil {
		return err
	}
	if err := dog.Start(); err != nil {
		return err
	}
	defer func() {
		_ = tether.Close()
		_ = dog.Wait()
	}()
	if err := cmd.Start(); err != nil {
		return err
	}
	_, err = fmt.Fprintln(tether, cmd.Process.Pid)
	err = errors.Join(cmd.Wait(), err)
	_, _ = fmt.Fprintln(tether)
	return err
}
