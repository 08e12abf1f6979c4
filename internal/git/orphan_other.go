//go:build !linux

package git

import "syscall"

// endWithParent does nothing outside Linux. If the server dies, git finishes its call.
func endWithParent(*syscall.SysProcAttr) {}
