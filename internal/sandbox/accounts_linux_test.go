package sandbox

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/account"
)

func connects(address string) bool {
	conn, err := net.Dial("unix", address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func TestSocketsAreClosedAsFarAsTheKernelCan(t *testing.T) {
	newest := needABI(t)
	root := t.TempDir()
	t.Chdir(root)
	abstract := "@rondo-test-" + strconv.Itoa(os.Getpid())
	// Each socket is closed from this version on. Zero stands for never.
	closedFrom := map[string]int{"run/bus": abiSockets, "run/lent": 0, "postgres/s": 0, "rondo/run/s": 0, abstract: abiSignal}
	for address := range closedFrom {
		must(t, os.MkdirAll(filepath.Dir(address), 0o700))
		server, err := net.Listen("unix", address)
		must(t, err)
		defer server.Close()
	}
	l := sample(root)
	l.Accounts = account.Access{Sockets: []string{root + "/run"}, Lent: []string{root + "/run/lent"}}
	l.Writable = []string{root + "/run"}
	for abi := 1; abi <= newest; abi++ {
		confined(t, mustDefault(t, l), abi, func() {
			for address, from := range closedFrom {
				if got, want := connects(address), from == 0 || abi < from; got != want {
					t.Errorf("version %d: connecting to %s gives %v", abi, address, got)
				}
			}
			own, err := net.Listen("unix", "run/own")
			if err != nil || !connects("run/own") {
				t.Errorf("version %d: a command cannot use its own socket: %v", abi, err)
				return
			}
			own.Close()
		})
		if warns := strings.Contains(describe(abi), "SSH agent"); warns != (abi < abiSockets) {
			t.Errorf("version %d is described as %q", abi, describe(abi))
		}
	}
}

func TestOnlyAnAccountCanBeLent(t *testing.T) {
	l := sample("/nowhere")
	l.Past = []string{"/nowhere/.agent/sessions"}
	never := []string{"/nowhere/rondo/token", "/nowhere/code/project/.git/config", "/nowhere/.agent/sessions/1", "/nowhere/keys.env"}
	l.Accounts.Lent = append([]string{"/nowhere/.ssh/known_hosts"}, never...)
	p := mustDefault(t, l)
	for _, path := range append(never, "/nowhere/.ssh/key") {
		if p.CanRead(path) {
			t.Errorf("%s can be read", path)
		}
	}
	if !p.CanRead("/nowhere/.ssh/known_hosts") || p.CanWrite("/nowhere/.ssh/known_hosts") {
		t.Error("a lent file must be readable, and no more")
	}
}
