package sandbox

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// SocketsLeftOpen says which of the closed sockets this machine cannot close, with or without
// a mount namespace. It is empty if there are none.
func SocketsLeftOpen(canMount bool) string {
	abi, _ := kernelABI()
	return socketsLeftOpen(abi, canMount)
}

func socketsLeftOpen(abi int, canMount bool) string {
	switch {
	case abi >= abiSockets:
		return ""
	case !canMount:
		return "the sandbox cannot close the sockets of the SSH agent, Docker, tmux and the session bus, only remove their variables"
	case abi < abiSignal:
		return "the sandbox cannot close a socket that appears after a command has started, or one that has no path"
	}
	return "the sandbox cannot close a socket that appears after a command has started"
}

// socketDepth is how far below a closed folder sockets are looked for. Such a folder can hold a virtual machine's files.
const socketDepth = 3

// coverSockets mounts /dev/null over each closed socket, for a kernel whose Landlock has no rules for them.
func (p Policy) coverSockets() error {
	sockets, links := p.sockets(), resolver{}
	for _, closed := range p.ClosedSockets {
		top := links.resolve(closed)
		err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return nil //nolint:nilerr // What cannot be listed is missing, or closed to this user.
			case entry.IsDir() && (strings.Count(path[len(top):], "/") >= socketDepth || path != top && isMountPoint(path)):
				return fs.SkipDir
			case entry.Type() == fs.ModeSocket && !sockets.CanRead(path):
				if err := unix.Mount("/dev/null", path, "", unix.MS_BIND, ""); !errors.Is(err, unix.ENOENT) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// isMountPoint does not wait for the file system, which in a runtime folder may be a server far away.
func isMountPoint(dir string) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, dir, unix.AT_STATX_DONT_SYNC|unix.AT_NO_AUTOMOUNT, 0, &stat)
	return err != nil || stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
