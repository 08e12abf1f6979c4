package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Rondo calls Landlock through x/sys/unix and not through go-landlock, for three reasons
// (as of its version 0.11). That library follows links when it adds a rule, so a link
// beside a hidden file would grant its target. It fails on a path that this user cannot
// open, where Rondo must leave the rule out. And on Linux before 5.19 it either refuses a
// rule that allows renaming or, in its best-effort mode, applies no sandbox at all. It also
// has only allow rules, so the walk below, which is most of this file, would be needed anyway.

// The Landlock versions that brought what Rondo uses.
const (
	abiRefer    = 2 // Linux 5.19
	abiTruncate = 3 // Linux 6.2
	abiSignal   = 6 // Linux 6.12, which can also close abstract sockets
	abiSockets  = 9 // Linux 7.1
)

// Listing folders is left out, and so stays allowed. Making device files is handled and never
// granted. Connecting has rules of its own, since the server's socket lies in the unreadable home.
const (
	connectRight = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	readRights   = unix.LANDLOCK_ACCESS_FS_READ_FILE
	fileRights   = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	writeRights  = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
	handledRights = writeRights | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

var kernelABI = sync.OnceValues(func() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, noLandlock(errno)
	}
	return int(abi), nil
})

func noLandlock(errno unix.Errno) error {
	if errno == unix.EOPNOTSUPP {
		return unavailable("Landlock is turned off (add it to the kernel's lsm= option)")
	}
	return unavailable(fmt.Sprintf("Landlock needs Linux 5.13 or later, and a container that allows it (%v)", errno))
}

// Probe describes this machine's sandbox, with anything that it cannot stop,
// or says why there is none.
func Probe() (string, error) {
	abi, err := kernelABI()
	if err != nil {
		return "", err
	}
	return describe(abi), nil
}

func describe(abi int) string {
	s := fmt.Sprintf("Landlock version %d", abi)
	if abi < abiRefer {
		s += "; before Linux 5.19 commands cannot rename a file into another folder"
	}
	if abi < abiTruncate {
		s += "; before Linux 6.2 it does not stop truncate(2)"
	}
	if abi < abiSignal {
		s += "; before Linux 6.12 it does not stop signals to your other processes"
	}
	return s
}

func systemPolicy(l Layout) (Policy, error) { return l.policy() }

// Confine turns the policy into a Landlock ruleset.
func (p Policy) Confine() (Confinement, error) {
	abi, err := kernelABI()
	if err != nil {
		return Confinement{}, err
	}
	file, err := p.ruleset(abi)
	if err != nil {
		return Confinement{}, fmt.Errorf("build the sandbox: %w", err)
	}
	confined := Confinement{Ruleset: file}
	if len(p.Private)+len(p.Shown) > 0 || len(p.ClosedSockets) > 0 && abi < abiSockets {
		confined.Namespace = &Namespace{Policy: p, Rights: p.rights(abi)}
	}
	return confined, nil
}

type ruleset struct {
	fd uintptr
	// handled holds the rights that its rules can grant, and read those that a readable path gets.
	handled, read uint64
}

// rights returns those that the policy's ruleset handles.
func (p Policy) rights(abi int) uint64 {
	rights := uint64(handledRights)
	if abi < abiRefer {
		rights &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if abi < abiTruncate {
		rights &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if abi >= abiSockets && len(p.ClosedSockets) > 0 {
		rights |= connectRight
	}
	return rights
}

func (p Policy) ruleset(abi int) (*os.File, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: p.rights(abi)}
	if abi >= abiSignal {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	if abi >= abiSignal && p.ClosesAbstract {
		attr.Scoped |= unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	// An older kernel takes a longer struct whose extra fields are zero.
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, errno
	}
	file := os.NewFile(fd, "landlock")
	if err := p.addRules(fd, attr.Handled_access_fs); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (p Policy) addRules(fd uintptr, handled uint64) error {
	if err := (ruleset{fd, handled, readRights}).add("/", p.tree(), readable, denied); err != nil {
		return err
	}
	for _, dir := range p.WriteOnly {
		if err := (ruleset{fd, handled &^ readRights, 0}).allow(unix.AT_FDCWD, dir, writable); err != nil {
			return err
		}
	}
	return p.addSocketRules(fd, handled)
}

func (p Policy) addSocketRules(fd uintptr, handled uint64) error {
	if handled&connectRight == 0 {
		return nil
	}
	// The kernel always lets a command reach the sockets that it made itself.
	return ruleset{fd, handled, connectRight}.add("/", p.sockets().tree(), readable, denied)
}

// add grants what the tree at n allows. Landlock has only allow rules, and each
// covers all beneath it. So a folder that holds something narrower gets only
// what is safe for all of it, and its other entries get a rule each. Granted is
// what the rules above already give.
func (r ruleset) add(path string, n *node, parent, granted access) error {
	own := n.or(parent)
	whole := n.whole(own)
	if whole != granted {
		if err := r.allow(unix.AT_FDCWD, path, whole); err != nil {
			return err
		}
	}
	if whole != own {
		if err := r.allowOthers(path, n, own); err != nil {
			return err
		}
	}
	for name, child := range n.children {
		if err := r.add(filepath.Join(path, name), child, own, whole); err != nil {
			return err
		}
	}
	return nil
}

// allowOthers grants the entries of a folder that the policy does not name.
func (r ruleset) allowOthers(path string, n *node, a access) error {
	dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if errors.Is(err, unix.ENOTDIR) {
		return r.allow(unix.AT_FDCWD, path, a)
	}
	if err != nil {
		return unlessUnavailable(err)
	}
	defer dir.Close()
	entries, err := dir.Readdirnames(-1)
	if err != nil {
		return unlessUnavailable(err)
	}
	fd := int(dir.Fd())
	for _, name := range entries {
		if n.children[name] != nil {
			continue
		}
		if err := r.allow(fd, name, a); err != nil {
			return err
		}
	}
	return nil
}

// allow adds one rule. It never follows a link, whose target has its own rule.
func (r ruleset) allow(dir int, name string, a access) error {
	fd, err := unix.Openat(dir, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return unlessUnavailable(&fs.PathError{Op: "open", Path: name, Err: err})
	}
	defer unix.Close(fd)
	rights := r.read
	if a == writable {
		var stat unix.Stat_t
		if err := unix.Fstat(fd, &stat); err != nil {
			return unlessUnavailable(&fs.PathError{Op: "stat", Path: name, Err: err})
		}
		rights = fileRights
		if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			rights = writeRights
		}
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE,
		r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	if errno != 0 {
		return unlessUnavailable(&fs.PathError{Op: "allow", Path: name, Err: errno})
	}
	return nil
}

// unlessUnavailable ignores the error for a path that is gone, closed to this user, on a
// dead mount, or not an ordinary file. Leaving a rule out can only deny more.
func unlessUnavailable(err error) error {
	for _, errno := range []unix.Errno{
		unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EACCES, unix.EPERM, unix.ENOTCONN, unix.ESTALE, unix.EBADFD,
	} {
		if errors.Is(err, errno) {
			return nil
		}
	}
	return err
}
