package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// AllowMounts lets the process that attr starts give a Namespace to Enter. An ordinary
// user needs a user namespace for that, in which their own IDs stay as they are.
func AllowMounts(attr *syscall.SysProcAttr) {
	uid, gid := os.Geteuid(), os.Getegid()
	if uid == 0 {
		return
	}
	attr.Cloneflags |= unix.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
}

// mount gives this thread a mount namespace with the private folders, and opens them in the ruleset.
func (n *Namespace) mount(rules *os.File) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	// Mounts that the machine makes later still arrive, but none leaves.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	if os.Geteuid() != 0 {
		if err := mountSSHCopies(sshSettings); err != nil {
			return err
		}
	}
	mounts := n.Policy.mounts()
	if err := mountAll(mounts); err != nil {
		return err
	}
	for _, m := range mounts {
		if m.kind != mountPrivate {
			continue
		}
		if err := (ruleset{rules.Fd(), n.Rights, readRights}).allow(unix.AT_FDCWD, m.path, writable); err != nil {
			return err
		}
	}
	if n.Rights&connectRight == 0 {
		return n.Policy.coverSockets()
	}
	// A rule on a folder that is now covered no longer reaches the sockets that are shown from it.
	return n.Policy.addSocketRules(rules.Fd(), n.Rights)
}

func mountAll(mounts []mount) error {
	// Every source is taken first, since the mounts cover them.
	sources := make([]source, len(mounts))
	defer func() {
		for _, s := range sources {
			s.tree.Close()
		}
	}()
	for i, m := range mounts {
		var err error
		sources[i], err = m.take()
		if err != nil && (m.kind == mountPrivate || m.kind == mountFrame || unlessUnavailable(err) != nil) {
			return fmt.Errorf("prepare %s: %w", m.path, err)
		}
	}
	for i, m := range mounts {
		if err := sources[i].attach(m.path); err != nil {
			return fmt.Errorf("mount %s: %w", m.path, err)
		}
	}
	for i, m := range mounts {
		if m.kind == mountFrame {
			if err := setReadOnly(sources[i].tree, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// source is what to put at a path. The zero value stands for one that is gone.
type source struct {
	// fileType is as in stat(2).
	fileType uint32
	// tree is a mount that is not attached yet, if any, and link the target of a link.
	tree *os.File
	link string
}

func (m mount) take() (s source, err error) {
	if m.source == "" {
		s.tree, err = newMemoryFolder()
		return source{fileType: unix.S_IFDIR, tree: s.tree}, err
	}
	if target, err := os.Readlink(m.source); err == nil && m.kind != mountPrivate {
		return source{fileType: unix.S_IFLNK, link: target}, nil
	}
	original, err := openReal(m.source)
	if err != nil {
		return source{}, err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return source{}, err
	}
	s.fileType = unix.S_IFREG
	if info.IsDir() {
		s.fileType = unix.S_IFDIR
	} else if m.kind == mountName {
		// Anyone may make device 0:0, and not even root can open it.
		s.fileType = unix.S_IFCHR
	}
	if m.kind == mountName {
		return s, nil
	}
	fd, err := unix.OpenTree(int(original.Fd()), "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return source{}, err
	}
	s.tree = os.NewFile(uintptr(fd), m.source)
	if m.kind == mountReadable {
		if err := setReadOnly(s.tree, unix.AT_RECURSIVE); err != nil {
			s.tree.Close()
			return source{}, err
		}
	}
	return s, nil
}

func newMemoryFolder() (*os.File, error) {
	config, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer unix.Close(config)
	// The limit keeps a log that runs away from taking all the memory.
	if err := errors.Join(unix.FsconfigSetString(config, "size", "25%"), unix.FsconfigCreate(config)); err != nil {
		return nil, err
	}
	fd, err := unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NODEV|unix.MOUNT_ATTR_NOSUID)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "tmpfs"), nil
}

func setReadOnly(tree *os.File, flags uint) error {
	return unix.MountSetattr(int(tree.Fd()), "", unix.AT_EMPTY_PATH|flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func (s source) attach(path string) error {
	if s == (source{}) {
		return nil
	}
	dir, err := makeRealFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	// These fail if the name is there already, which is as good.
	at, name := int(dir.Fd()), filepath.Base(path)
	switch s.fileType {
	case unix.S_IFLNK:
		_ = unix.Symlinkat(s.link, at, name)
	case unix.S_IFDIR:
		_ = unix.Mkdirat(at, name, 0o700)
	default:
		_ = unix.Mknodat(at, name, s.fileType|0o600, 0)
	}
	if s.tree == nil {
		return nil
	}
	target, err := openReal(path)
	if err != nil {
		return err
	}
	defer target.Close()
	return unix.MoveMount(int(s.tree.Fd()), "", int(target.Fd()), "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func makeRealFolder(path string) (*os.File, error) {
	dir, err := openReal(path)
	if !errors.Is(err, unix.ENOENT) {
		return dir, err
	}
	parent, err := makeRealFolder(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	if err := unix.Mkdirat(int(parent.Fd()), filepath.Base(path), 0o700); err != nil {
		return nil, err
	}
	return openReal(path)
}

// openReal follows no link, since a command could have left one to lead a mount elsewhere.
func openReal(path string) (*os.File, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
