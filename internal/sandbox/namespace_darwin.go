package sandbox

import (
	"errors"
	"os"
	"syscall"
)

// AllowMounts is never needed on macOS, where a Confinement has no Namespace.
func AllowMounts(*syscall.SysProcAttr) {}

// Enter is never needed on macOS either.
func (*Namespace) Enter(*os.File, func() error) error { return errors.ErrUnsupported }

// SocketsLeftOpen is empty, since sandbox-exec closes sockets by name.
func SocketsLeftOpen(bool) string { return "" }
