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
		if warns := strings.Contains(socketsLeftOpen(abi, false), "SSH agent"); warns != (abi < abiSockets) {
			t.Errorf("version %d is described as %q", abi, socketsLeftOpen(abi, false))
		}
	}
}

func TestAnOlderKernelCoversSocketsWithMounts(t *testing.T) {
	abi := min(needABI(t), abiSockets-1)
	if os.Getuid() != 0 {
		t.Skip("only root can mount without starting another process")
	}
	root := t.TempDir()
	t.Chdir(root)
	open := map[string]bool{"run/bus": false, "run/gnupg/agent": false, "docker": false, "run/lent": true, "postgres": true}
	for address := range open {
		must(t, os.MkdirAll(filepath.Dir(address), 0o700))
		server, err := net.Listen("unix", address)
		must(t, err)
		defer server.Close()
	}
	p := Policy{ClosedSockets: []string{root + "/run", root + "/docker", root + "/gone"}, OpenSockets: []string{root + "/run/lent"}}
	rules, err := p.ruleset(abi)
	must(t, err)
	defer rules.Close()
	must(t, (&Namespace{Policy: p, Rights: p.rights(abi)}).Enter(rules, func() error {
		for address, want := range open {
			if connects(address) != want {
				t.Errorf("connecting to %s gives %v", address, !want)
			}
		}
		return nil
	}))
	if !connects("docker") {
		t.Error("the socket is covered outside the sandbox too")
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
