package proc

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/rondo/rondo/internal/sandbox"
)

// startSupervised starts a supervisor, and has it start the command. Each command has
// its own, which is how a supervisor knows that every orphan belongs to its command.
func startSupervised(req request) (l *link, pid int, err error) {
	l, err = spawn(req.Namespace != nil)
	if err != nil {
		return nil, 0, fmt.Errorf("start a supervisor: %w", err)
	}
	var reply started
	err = l.sendStart(req)
	if err == nil {
		err = l.receive(&reply)
	}
	if err != nil {
		l.conn.Close()
		return nil, 0, fmt.Errorf("the supervisor died: %w", err)
	}
	if reply.Error != "" {
		l.conn.Close()
		return nil, 0, refusal(reply.Error)
	}
	return l, reply.Pid, nil
}

func spawn(mounts bool) (*link, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := &exec.Cmd{
		Path: self, Args: []string{supervisorName}, Dir: "/",
		Env:        []string{"GOMAXPROCS=1"},
		ExtraFiles: []*os.File{theirs},
		// Its own session keeps it alive when our whole group is killed.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if mounts {
		sandbox.AllowMounts(cmd.SysProcAttr)
	}
	if err := cmd.Start(); err != nil {
		ours.Close()
		return nil, err
	}
	go func() { _ = cmd.Wait() }()
	return newLink(ours)
}

func socketPair() (ours, theirs *os.File, err error) {
	// A child that inherited our end would hide our death from the supervisor.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "supervisor"), os.NewFile(uintptr(fds[1]), "server"), nil
}
