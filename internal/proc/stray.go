package proc

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

const strayName = "rondo-stray"

// StrayScript is a bash script that leaves a process behind as an agent's "npm run dev &" does: an
// orphan, in a session of its own. It prints that process's id. Its first argument must be this
// program, since macOS has no other that starts a session.
const StrayScript = `echo "$(exec -a ` + strayName + ` "$1" 2>/dev/null &)"`

func stray() {
	if _, err := syscall.Setsid(); err == nil {
		fmt.Println(os.Getpid())
		os.Stdout.Close()
		time.Sleep(time.Minute)
	}
	os.Exit(0)
}

// EndStray kills the process that StrayScript left, and reports whether it was still there.
func EndStray(pid int) bool {
	for _, p := range processes() {
		if p.pid == pid && p.session == pid {
			signalAll([]int{pid}, syscall.SIGKILL)
			return true
		}
	}
	return false
}
