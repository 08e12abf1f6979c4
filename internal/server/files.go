package server

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/rondo/rondo/internal/home"
)

func address(h home.Home) string { return "unix:" + h.Socket() }

// privateDir makes a folder that only this user can enter.
func privateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := ownDir(dir, os.Stat); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// ownDir refuses a folder that is someone else's. The socket's may lie under
// /tmp, where another user could have made it first to collect our token.
func ownDir(dir string, stat func(string) (fs.FileInfo, error)) error {
	info, err := stat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of yours; remove it, or choose another RONDO_HOME", dir)
	}
	return nil
}

// listenOnSocket needs the lock: a socket that is there already is a dead server's.
func listenOnSocket(h home.Home) (net.Listener, error) {
	dir := filepath.Dir(h.Socket())
	if err := errors.Join(privateDir(dir), ownDir(dir, os.Lstat)); err != nil {
		return nil, err
	}
	if err := os.Remove(h.Socket()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return net.Listen("unix", h.Socket())
}

// PrepareHome creates what a home needs to run steps, for a server or a worker.
func PrepareHome(h home.Home) error {
	if err := privateDir(h.Dir); err != nil {
		return err
	}
	if err := installSelf(h); err != nil {
		return fmt.Errorf("put rondo on the agents' PATH: %w", err)
	}
	return nil
}

// installSelf keeps this binary where agents find it. A link would not do:
// "go run" deletes its binary, and an upgrade replaces it.
func installSelf(h home.Home) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	from, err := os.Open(self)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	path := filepath.Join(h.Bin(), "rondo")
	if have, err := os.Stat(path); err == nil && have.Size() == info.Size() && have.ModTime().Equal(info.ModTime()) {
		return nil
	}
	if err := os.MkdirAll(h.Bin(), 0o700); err != nil {
		return err
	}
	fresh := fmt.Sprint(path, ".", os.Getpid()) // Workers may share the home.
	_ = os.Remove(fresh)
	defer os.Remove(fresh)
	if os.Link(self, fresh) == nil {
		return os.Rename(fresh, path)
	}
	to, err := os.OpenFile(fresh, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err := errors.Join(err, to.Close(), os.Chtimes(fresh, info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}
