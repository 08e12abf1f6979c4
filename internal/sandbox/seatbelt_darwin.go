package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// Trying it is the only test: it fails inside another sandbox.
var trySeatbelt = sync.OnceValue(func() error {
	if out, err := exec.Command(sandboxExec, "-p", Policy{}.seatbelt(), "/usr/bin/true").CombinedOutput(); err != nil {
		return unavailable(fmt.Sprintf("sandbox-exec failed (%v) %s", err, out))
	}
	return nil
})

// getconf returns one of the folders that macOS keeps for this user, or nothing.
func getconf(name string) string {
	out, _ := exec.Command("/usr/bin/getconf", name).Output()
	return strings.TrimSpace(string(out))
}

var thisMac = sync.OnceValue(func() mac {
	return mac{temp: getconf("DARWIN_USER_TEMP_DIR"), cache: getconf("DARWIN_USER_CACHE_DIR"), system: []string{"/tmp", "/var/tmp"}}
})

func systemPolicy(l Layout) (Policy, error) { return thisMac().policy(l) }

// Probe describes this machine's sandbox, or says why there is none.
func Probe() (string, error) { return "sandbox-exec", trySeatbelt() }

// Confine turns the policy into a sandbox-exec command line.
func (p Policy) Confine() (Confinement, error) {
	return Confinement{Prefix: []string{sandboxExec, "-p", p.seatbelt()}}, trySeatbelt()
}

// Enter is never needed on macOS, where a Confinement has no ruleset.
func Enter(*os.File, func() error) error { return errors.ErrUnsupported }
