package proc

import (
	"encoding/gob"
	"errors"
	"net"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/sandbox"
)

// request tells a supervisor to start a command, or to stop the one it has.
type request struct {
	Stop bool

	Path, Dir string
	Args, Env []string
	Grace     time.Duration
	Confined  bool
	Namespace *sandbox.Namespace

	// These files are sent as ancillary data, in this order.
	stdio         [3]*os.File
	ruleset, lock *os.File
}

// started answers a request to start.
type started struct {
	Pid   int
	Error string
}

// ended follows started once every process is gone.
type ended struct {
	Status  syscall.WaitStatus
	Stopped bool
}

const maxFiles = 5

// link is one end of the socket between this process and a supervisor. It
// uses gob, since arguments and variables need not be valid UTF-8.
type link struct {
	conn     *net.UnixConn
	enc      *gob.Encoder
	dec      *gob.Decoder
	outgoing []byte     // files to go with the next write
	incoming []*os.File // files that came with the reads so far
}

// newLink takes over the socket.
func newLink(socket *os.File) (*link, error) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, errors.New("not a unix socket")
	}
	l := &link{conn: unixConn}
	l.enc = gob.NewEncoder(l)
	l.dec = gob.NewDecoder(l)
	return l, nil
}

func (l *link) send(message any) error    { return l.enc.Encode(message) }
func (l *link) receive(message any) error { return l.dec.Decode(message) }

func (l *link) sendStart(req request) error {
	var fds []int
	for _, f := range append(req.stdio[:], req.ruleset, req.lock) {
		if f != nil {
			// Fd also makes the command's ends of its pipes blocking.
			fds = append(fds, int(f.Fd()))
		}
	}
	defer runtime.KeepAlive(req)
	l.outgoing = syscall.UnixRights(fds...)
	return l.send(req)
}

func (l *link) receiveRequest() (req request, err error) {
	if err := l.receive(&req); err != nil || req.Stop {
		return req, err
	}
	var files [maxFiles]*os.File
	copy(files[:], l.incoming)
	l.incoming = nil
	copy(req.stdio[:], files[:])
	req.lock = files[3]
	if req.Confined {
		req.ruleset = files[3]
		req.lock = files[4]
	}
	return req, nil
}

func (l *link) Write(b []byte) (int, error) {
	sent := 0
	if l.outgoing != nil {
		n, _, err := l.conn.WriteMsgUnix(b, l.outgoing, nil)
		l.outgoing = nil
		if err != nil || n == len(b) {
			return n, err
		}
		sent = n
	}
	n, err := l.conn.Write(b[sent:])
	return sent + n, err
}

func (l *link) Read(b []byte) (int, error) {
	control := make([]byte, syscall.CmsgSpace(4*maxFiles))
	n, controlLen, flags, _, err := l.conn.ReadMsgUnix(b, control)
	if err != nil {
		return 0, err
	}
	if flags&syscall.MSG_CTRUNC != 0 {
		return 0, syscall.EMFILE
	}
	messages, err := syscall.ParseSocketControlMessage(control[:controlLen])
	for _, m := range messages {
		fds, _ := syscall.ParseUnixRights(&m)
		for _, fd := range fds {
			l.incoming = append(l.incoming, os.NewFile(uintptr(fd), "passed"))
		}
	}
	return n, err
}
