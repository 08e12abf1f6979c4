package service

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/machinetest"
)

// standIn plays systemctl and launchctl with shell builtins alone, so that the
// PATH need not hold the real ones. As under launchd, a service that was booted out is
// still there for a while, here two more calls, and cannot be bootstrapped until it is gone.
const standIn = `#!/bin/sh
echo "$*" >>"$HOME/calls"
[ -z "$REFUSE" ] || { echo "no bus"; exit 1; }
case "$*" in *"enable --now"* | bootstrap*)
	while read -r line; do case $line in *unfit*) echo "bad file"; exit 5; esac; done <"$SERVICE_FILE"
esac
if [ -s "$HOME/leaving" ] && read -r left <"$HOME/leaving" && [ "$left" -gt 0 ]; then
	echo $((left - 1)) >"$HOME/leaving"
	case "$*" in
	bootstrap*) echo "Bootstrap failed: 5: Input/output error"; exit 5 ;;
	print*) echo "state = SIGTERMed"; exit 0 ;;
	esac
fi
case "$*" in
*"enable --now"* | bootstrap*) echo yes >"$HOME/running" ;;
bootout*) [ -s "$HOME/running" ] && echo 2 >"$HOME/leaving" && : >"$HOME/running" ;;
*disable*) : >"$HOME/running" ;;
*is-active*) [ -s "$HOME/running" ] && echo active ;;
print*) [ -s "$HOME/running" ] && echo "state = running" ;;
esac
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// setUp returns a service in a home with an awkward name, which also holds the programs.
func setUp(t *testing.T, system string, env ...string) (Service, string) {
	t.Helper()
	home := filepath.Join(t.TempDir(), "José 100%h $USER & <co>")
	must(t, os.Mkdir(home, 0o700))
	for _, name := range []string{"systemctl", "launchctl", "rondo"} {
		must(t, os.WriteFile(filepath.Join(home, name), []byte(standIn), 0o700))
	}
	s, err := newOn(system, append(env, "HOME="+home, "PATH="+home, "RONDO_HOME="+home+`/"a\b"`, "API_KEY=hunter2"))
	must(t, err)
	s.env = append(s.env, "SERVICE_FILE="+s.manager.path)
	return s, home
}

func install(t *testing.T, s Service, home string) error {
	t.Helper()
	return s.Install(t.Context(), filepath.Join(home, "rondo"), filepath.Join(home, "state", "server.log"))
}

func TestInstallAndUninstall(t *testing.T) {
	for system, want := range map[string]string{
		"linux":  "--user daemon-reload\n--user enable --now rondo.service\n",
		"darwin": fmt.Sprintf("bootstrap gui/%d /", os.Getuid()),
	} {
		s, home := setUp(t, system)
		expect := func(installed bool) {
			t.Helper()
			got, err := s.Status(t.Context())
			if err != nil || got.Installed != installed || got.Running != installed || s.running(t.Context()) != installed {
				t.Errorf("%s: got %+v, %v; want installed and running to be %v", system, got, err, installed)
			}
		}
		expect(false)
		for range 2 {
			must(t, install(t, s, home))
			expect(true)
		}
		if calls, _ := os.ReadFile(filepath.Join(home, "calls")); !strings.Contains(string(calls), want) {
			t.Errorf("%s: the calls were:\n%s", system, calls)
		}
		if text, _ := os.ReadFile(s.manager.path); strings.Contains(string(text), "hunter2") {
			t.Errorf("%s: a secret was written:\n%s", system, text)
		}
		for range 2 {
			must(t, s.Uninstall(t.Context()))
			expect(false)
		}
	}
}

func TestAReinstallWaitsForLaunchdToUnloadTheOldService(t *testing.T) {
	s, home := setUp(t, "darwin")
	must(t, install(t, s, home))
	must(t, s.Install(t.Context(), "/newer/rondo", filepath.Join(home, "log")))
	if text, _ := os.ReadFile(s.manager.path); !s.running(t.Context()) || !strings.Contains(string(text), "/newer/rondo") {
		t.Errorf("running is %v, with:\n%s", s.running(t.Context()), text)
	}
}

func TestARefusedInstallLeavesNothing(t *testing.T) {
	s, home := setUp(t, "linux", "REFUSE=1")
	if err := install(t, s, home); err == nil || !strings.Contains(err.Error(), "no bus") {
		t.Errorf("got %v", err)
	}
	if err := s.Install(t.Context(), "/it's/rondo", filepath.Join(home, "log")); err == nil || !strings.Contains(err.Error(), "move rondo") {
		t.Errorf("got %v", err)
	}
	if got, _ := s.Status(t.Context()); got.Installed {
		t.Errorf("got %+v", got)
	}
}

func TestARefusedReinstallLeavesTheOldServiceRunning(t *testing.T) {
	for _, system := range []string{"linux", "darwin"} {
		s, home := setUp(t, system)
		must(t, install(t, s, home))
		if err := s.Install(t.Context(), "/unfit/rondo", filepath.Join(home, "log")); err == nil || !strings.Contains(err.Error(), "bad file") {
			t.Errorf("%s: got %v", system, err)
		}
		if text, _ := os.ReadFile(s.manager.path); !s.running(t.Context()) || strings.Contains(string(text), "unfit") {
			t.Errorf("%s: running is %v, with:\n%s", system, s.running(t.Context()), text)
		}
	}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	analyze := machinetest.Program(t, "systemd-analyze")
	s, home := setUp(t, "linux")
	must(t, install(t, s, home))
	verify := func(env ...string) (string, error) {
		cmd := exec.Command(analyze, "--user", "verify", s.manager.path)
		cmd.Env = append([]string{"HOME=" + home, "XDG_RUNTIME_DIR=" + t.TempDir()}, env...)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := verify(); err != nil || strings.Contains(out, unitName) {
		t.Errorf("%v: %s", err, out)
	}
	// At this level it prints the unit as it understood it.
	if out, _ := verify("SYSTEMD_LOG_LEVEL=debug"); !strings.Contains(out, "Environment: RONDO_HOME="+home+`/"a\b"`) {
		t.Errorf("systemd misread the environment:\n%s", out)
	}
	must(t, os.Remove(filepath.Join(home, "rondo")))
	if _, err := verify(); err == nil {
		t.Error("the unit passes without its program, so the path was not checked")
	}
}

func TestThePlistKeepsPathsAsText(t *testing.T) {
	s, home := setUp(t, "darwin")
	must(t, install(t, s, home))
	text, err := os.ReadFile(s.manager.path)
	must(t, err)
	var got struct {
		Args []string `xml:"dict>array>string"`
		Env  []string `xml:"dict>dict>string"`
	}
	must(t, xml.Unmarshal(text, &got))
	if !slices.Equal(got.Args, []string{home + "/rondo", "serve"}) || !slices.Equal(got.Env, []string{home, home + `/"a\b"`}) {
		t.Errorf("got %q", got)
	}
}
