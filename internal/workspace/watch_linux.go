package workspace

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

// events is an inotify queue. The kernel adds to it before a write returns.
type events struct {
	fd  int
	buf [16 << 10]byte
}

// openEvents returns nil if the user has no queue left.
func openEvents() *events {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &events{fd: fd}
}

func (e *events) close() { _ = unix.Close(e.fd) }

func (e *events) watch(dir string) (id int, ok bool) {
	// A write through a memory map shows only as the file is closed.
	const mask = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE |
		unix.IN_MOVE | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK
	id, err := unix.InotifyAddWatch(e.fd, dir, mask)
	return id, err == nil
}

// read empties the queue. It returns false if events were lost, or if a watched
// folder moved, which makes the paths of all watches below it wrong.
func (e *events) read(each func(id int, name string, ended bool)) bool {
	sure := true
	for {
		n, err := unix.Read(e.fd, e.buf[:])
		if err != nil {
			return sure && errors.Is(err, unix.EAGAIN)
		}
		for data := e.buf[:n]; len(data) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(data)), binary.NativeEndian.Uint32(data[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(data[12:]))
			sure = sure && mask&(unix.IN_Q_OVERFLOW|unix.IN_MOVE_SELF) == 0
			each(int(id), string(bytes.TrimRight(data[unix.SizeofInotifyEvent:end], "\x00")), mask&unix.IN_IGNORED != 0)
			data = data[end:]
		}
	}
}
