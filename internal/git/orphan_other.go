//go:build !linux

package git

import "syscall"

// endWithParent has no means here: a dead server's git finishes its one job.
func endWithParent(*syscall.SysProcAttr) {}
