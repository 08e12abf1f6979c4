package proc

import (
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/sandbox"
)

// supervisorName marks a supervisor as its argv[0], which, unlike a variable,
// its commands cannot inherit.
const supervisorName = "rondo-supervisor"

const (
	// helperGrace lets a command's own helpers, such as a tee, finish after it.
	helperGrace = 100 * time.Millisecond
	// killInterval is the pause between rounds of SIGKILL, each of which can miss a
	// process that was just being forked.
	killInterval = 10 * time.Millisecond
)

// A supervisor takes over here and not in main, since it is started for every command, and
// most of a start would go into initialising packages that it never uses.
func init() {
	if len(os.Args) != 1 {
		return
	}
	switch os.Args[0] {
	case supervisorName:
		supervise()
	case strayName:
		stray()
	}
}

// supervise never returns.
func supervise() {
	l, err := newLink(os.NewFile(3, "server"))
	if err != nil || adoptOrphans() != nil {
		os.Exit(1)
	}
	closeFilesOnExec()
	s := &supervisor{link: l, requests: make(chan request), quit: make(chan os.Signal, 1), child: make(chan os.Signal, 1)}
	signal.Notify(s.quit, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	signal.Notify(s.child, syscall.SIGCHLD)
	go s.listen()
	s.serve()
	os.Exit(0)
}

// closeFilesOnExec stops commands from inheriting files that the server's own
// parent left open: the sandbox cannot restrict a file that is already open.
func closeFilesOnExec() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil {
			syscall.CloseOnExec(fd)
		}
	}
}

type supervisor struct {
	link     *link
	requests chan request
	// quit fires on a signal, or when the server hangs up or dies.
	quit  chan os.Signal
	child chan os.Signal
	// orphans is nil where they become this process's children.
	orphans *orphanTracker
}

func (s *supervisor) listen() {
	for {
		req, err := s.link.receiveRequest()
		if err != nil {
			s.quit <- syscall.SIGHUP
			return
		}
		s.requests <- req
	}
}

// serve runs the one command. A reply that cannot be sent means that the server
// is gone, which listen reports.
func (s *supervisor) serve() {
	var req request
	select {
	case <-s.quit:
		return
	case req = <-s.requests:
	}
	s.orphans = trackOrphans()
	if s.orphans != nil {
		req.Env = Setenv(req.Env, s.orphans.mark)
	}
	pid, err := launch(req)
	if err != nil {
		req.lock.Close()
		_ = s.link.send(started{Error: err.Error()})
		return
	}
	_ = s.link.send(started{Pid: pid})
	end := s.watch(pid, req.Grace)
	req.lock.Close()
	_ = s.link.send(end)
}

func launch(req request) (pid int, err error) {
	defer closeAll(append(req.stdio[:], req.ruleset)...)
	fork := func() (err error) {
		pid, err = syscall.ForkExec(req.Path, req.Args, &syscall.ProcAttr{
			Dir: req.Dir, Env: req.Env,
			Files: []uintptr{req.stdio[0].Fd(), req.stdio[1].Fd(), req.stdio[2].Fd()},
			// With no terminal, nothing can stop to ask for a password.
			Sys: &syscall.SysProcAttr{Setsid: true},
		})
		return err
	}
	switch {
	case req.Namespace != nil:
		err = req.Namespace.Enter(req.ruleset, fork)
	case req.Confined:
		err = sandbox.Enter(req.ruleset, fork)
	default:
		err = fork()
	}
	return pid, err
}

// watch returns when the command and all its descendants are gone.
func (s *supervisor) watch(leader int, grace time.Duration) (end ended) {
	var (
		exited, ending bool
		term, kill     <-chan time.Time
		look           <-chan time.Time
	)
	if s.orphans != nil {
		s.orphans.sessions[leader] = true
		look = time.Tick(lookInterval)
	}
	terminate := func() {
		if !ending {
			ending = true
			end.Stopped = !exited
			// A suspended process handles SIGTERM only once it is continued.
			signalAll(s.descendants(leader), syscall.SIGTERM, syscall.SIGCONT)
			kill = time.After(grace)
		}
	}
	for {
		select {
		case <-s.child:
		case <-look:
			s.orphans.look(processes())
		case <-s.requests:
			terminate()
		case <-s.quit:
			terminate()
		case <-term:
			terminate()
		case <-kill:
			signalAll(s.descendants(leader), syscall.SIGKILL)
			kill = time.After(killInterval)
		}
		childless := reap(func(pid int, status syscall.WaitStatus) {
			if pid == leader && !exited {
				exited = true
				end.Status = status
				term = time.After(helperGrace)
			}
		})
		if childless && (s.orphans == nil || len(s.descendants(leader)) == 0) {
			return end
		}
	}
}

func (s *supervisor) descendants(leader int) []int {
	if s.orphans != nil {
		return s.orphans.descendants(processes())
	}
	return descendantsOf(os.Getpid(), leader)
}

// reap collects the children that have ended, and reports whether none is left.
func reap(collect func(int, syscall.WaitStatus)) bool {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil); {
		case errors.Is(err, syscall.EINTR):
		case pid > 0:
			collect(pid, status)
		default:
			return err != nil
		}
	}
}
