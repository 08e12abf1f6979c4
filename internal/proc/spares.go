package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	// maxSpares covers an agent, the next one and a few parallel checks.
	maxSpares = 4
	spareLife = 30 * time.Second
)

// spares keeps supervisors between commands, since starting one costs more than
// a short command does. Each has one command at a time: that is how it knows
// whose an orphan is.
type spares struct {
	mu      sync.Mutex
	idle    []*link
	busy    int
	warming bool
	expiry  *time.Timer
}

var supervisors spares

// warm gets a supervisor ready in the background, for the next command.
func (s *spares) warm() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) > 0 || s.warming {
		return
	}
	s.warming = true
	go func() {
		l, err := spawn()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.warming = false; err == nil {
			s.keep(l)
		}
	}()
}

// start has a supervisor start the command. On success the link must be released.
func (s *spares) start(req request) (*link, int, error) {
	for {
		l := s.take()
		spare := l != nil
		if !spare {
			var err error
			if l, err = spawn(); err != nil {
				s.release(nil, false)
				return nil, 0, fmt.Errorf("start a supervisor: %w", err)
			}
		}
		if err := l.sendStart(req); err != nil {
			if s.release(l, false); spare {
				continue // it died while idle, and has started nothing
			}
			return nil, 0, fmt.Errorf("reach the supervisor: %w", err)
		}
		var reply started
		if err := l.receive(&reply); err != nil {
			s.release(l, false)
			return nil, 0, fmt.Errorf("the supervisor died: %w", err)
		}
		if reply.Error != "" {
			s.release(l, true)
			return nil, 0, errors.New(reply.Error)
		}
		s.warm()
		return l, reply.Pid, nil
	}
}

func (s *spares) take() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy++
	if len(s.idle) == 0 {
		return nil
	}
	l := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return l
}

func (s *spares) release(l *link, reusable bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy--
	if reusable {
		s.keep(l)
		return
	}
	if l != nil {
		l.conn.Close()
	}
	s.expireLater()
}

func (s *spares) keep(l *link) {
	if len(s.idle) < maxSpares {
		s.idle = append(s.idle, l)
	} else {
		l.conn.Close()
	}
	s.expireLater()
}

func (s *spares) expireLater() {
	if s.expiry == nil {
		s.expiry = time.AfterFunc(spareLife, s.expire)
	}
	s.expiry.Reset(spareLife)
}

// expire ends the idle supervisors by hanging up. One stays while a command
// runs, because a long build is followed by a round.
func (s *spares) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	stay := min(s.busy, len(s.idle), 1)
	for _, l := range s.idle[stay:] {
		l.conn.Close()
	}
	s.idle = s.idle[:stay]
}

func spawn() (*link, error) {
	if !supervising.Load() {
		// A test binary would otherwise run its tests again, without end.
		return nil, errors.New("main or TestMain must call proc.Supervise first")
	}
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
