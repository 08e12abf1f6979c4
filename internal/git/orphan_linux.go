package git

import "syscall"

// endWithParent keeps a dead server's git from writing into a workspace that
// the next server has taken over.
func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
