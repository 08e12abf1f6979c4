package destination

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withStandIn(t *testing.T, configured map[string]config.Provider) (Providers, string) {
	t.Helper()
	bin, err := filepath.Abs("testdata")
	must(t, err)
	state := t.TempDir()
	return New(configured, []string{"PATH=" + bin + ":/usr/bin:/bin", "STATE=" + state}, t.TempDir()), state
}

func TestASimulatorForOneRun(t *testing.T) {
	ps, state := withStandIn(t, nil)
	name := NewName("simulator")
	d, err := ps.Open(t.Context(), "simulator", name)
	must(t, err)
	if !strings.Contains(d.Prompt(), "iPhone 16 simulator (iOS 18.10)") || !slices.Equal(d.Vars, []string{"RONDO_DESTINATION=NEW-1"}) {
		t.Errorf("got %+v", d)
	}
	if found, err := ps.List(t.Context(), "simulator"); err != nil || len(found) != 1 || found[0].ID != "OLD-1" {
		t.Errorf("listed %+v, %v", found, err)
	}
	must(t, ps.Remove(t.Context(), "simulator", name))
	must(t, ps.Remove(t.Context(), "simulator", name))
	calls, _ := os.ReadFile(filepath.Join(state, "calls"))
	want := "simctl create " + name + " com.apple.CoreSimulator.SimDeviceType.iPhone-16 com.apple.CoreSimulator.SimRuntime.iOS-18-10\n" +
		"simctl shutdown NEW-1\nsimctl delete NEW-1\n"
	if got := strings.ReplaceAll(string(calls), "simctl list --json\n", ""); got != want {
		t.Errorf("xcrun was called with:\n%s", got)
	}
}

func TestExistingDestinationsAreNeverRemoved(t *testing.T) {
	ps, state := withStandIn(t, map[string]config.Provider{
		"db": {About: "A database.", List: "echo 'staging PASSWORD=hunter2 shared'", Create: "true", Remove: `echo delete >>"$STATE/calls"`},
	})
	for choice, want := range map[string]string{"Simulator:OLD-1": "id=OLD-1",
		"device:0008-1": "Desk phone", "db:staging": "A database. shared"} {
		d, err := ps.Open(t.Context(), choice, NewName(choice))
		if err != nil || !strings.Contains(d.Prompt(), want) || strings.Contains(d.Prompt(), "hunter2") {
			t.Errorf("%s: got %q, %v", choice, d.Prompt(), err)
		}
		must(t, ps.Remove(t.Context(), choice, d.ID))
	}
	if ps.Remove(t.Context(), "simulator", "iPhone 15") == nil || ps.Remove(t.Context(), "db", "staging") == nil {
		t.Error("a name that Rondo did not make was taken for removal")
	}
	if calls, _ := os.ReadFile(filepath.Join(state, "calls")); strings.Contains(string(calls), "delete") {
		t.Errorf("something was deleted:\n%s", calls)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	ps, _ := withStandIn(t, map[string]config.Provider{
		"broken": {Create: "echo no room >&2; false; echo A=1"},
		"slow":   {Create: "sleep 600", Timeout: spec.Duration(10 * time.Millisecond)},
	})
	for choice, want := range map[string]string{
		"emulator":        "choose from broken, device, simulator, slow",
		"simulator:OLD-2": "choose from simulator:OLD-1",
		"simulator:":      "no ID",
		"device":          "needs an ID; choose from device:0008-1",
		"broken":          "exit status 1: no room",
		"slow":            "took more than 10ms",
	} {
		if _, err := ps.Open(t.Context(), choice, NewName(choice)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want one with %q", choice, err, want)
		}
		if err := ps.Check(t.Context(), choice); (err == nil) != (choice == "broken" || choice == "slow") {
			t.Errorf("%s: Check gave %v", choice, err)
		}
	}
	if _, err := New(nil, []string{"PATH=" + t.TempDir()}, t.TempDir()).List(t.Context(), "device"); err == nil ||
		!strings.Contains(err.Error(), "Xcode") {
		t.Errorf("with no xcrun: %v", err)
	}
}

func TestRemoveEndsACreateThatADeadServerLeftHanging(t *testing.T) {
	box := config.Provider{Create: `: >"$STATE/begun"; sleep 600`, Remove: "true", Timeout: spec.Duration(time.Hour)}
	earlier, state := withStandIn(t, map[string]config.Provider{"box": box})
	name, opened, begun := NewName("box"), make(chan error), filepath.Join(state, "begun")
	must(t, syscall.Mkfifo(begun, 0o600))
	go func() {
		_, err := earlier.Open(t.Context(), "box", name)
		opened <- err
	}()
	// Reading the pipe ends once the command has opened it and closed it again.
	_, err := os.ReadFile(begun)
	must(t, err)
	box.Timeout = spec.Duration(time.Second)
	_ = New(map[string]config.Provider{"box": box}, []string{"PATH=/usr/bin:/bin"}, earlier.lockDir).Remove(t.Context(), "box", name)
	if err := <-opened; err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("the create ended with %v", err)
	}
}
