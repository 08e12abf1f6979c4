package proc

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// pipes holds both ends of a command's standard streams.
type pipes struct {
	theirs         [3]*os.File
	stdin          *os.File
	stdout, stderr *output
}

func openPipes(oneOutput bool) (*pipes, error) {
	p := &pipes{stdout: &output{}, stderr: &output{}}
	var errs [3]error
	p.theirs[0], p.stdin, errs[0] = os.Pipe()
	p.stdout.file, p.theirs[1], errs[1] = os.Pipe()
	if oneOutput {
		p.theirs[2] = p.theirs[1]
	} else {
		p.stderr.file, p.theirs[2], errs[2] = os.Pipe()
	}
	if err := errors.Join(errs[:]...); err != nil {
		p.closeOurs()
		p.closeTheirs()
		return nil, err
	}
	return p, nil
}

func (p *pipes) closeTheirs() { closeAll(p.theirs[:]...) }
func (p *pipes) closeOurs()   { closeAll(p.stdin, p.stdout.file, p.stderr.file) }

// finish wakes whoever waits on the pipes of a command that is gone. They would
// not end by themselves if it had passed them to a daemon, as ssh does.
func (p *pipes) finish() {
	p.stdin.Close()
	_ = p.stdout.file.SetReadDeadline(time.Now())
	_ = p.stderr.file.SetReadDeadline(time.Now())
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

// pipeCapacity is the most that Linux lets an ordinary user's pipe hold.
const pipeCapacity = 1 << 20

// output reads a pipe to its end or, once the command is gone, until it is empty.
type output struct {
	file  *os.File
	late  int // bytes read since the command ended
	ended bool
}

func (o *output) Read(b []byte) (int, error) {
	if o.ended {
		return 0, io.EOF
	}
	n, err := o.file.Read(b)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		n, err = o.readLate(b)
	}
	if errors.Is(err, io.EOF) {
		o.ended = true
		o.file.Close()
	}
	return n, err
}

func (o *output) readLate(b []byte) (n int, err error) {
	raw, err := o.file.SyscallConn()
	if err != nil {
		return 0, err
	}
	if err := raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), b) }); err != nil {
		return 0, err
	}
	if n <= 0 || o.late > pipeCapacity {
		return 0, io.EOF
	}
	o.late += n
	return n, nil
}

func (o *output) Close() error {
	if err := o.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}
