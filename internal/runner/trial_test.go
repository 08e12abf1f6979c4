package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/proc"
)

func trialHost(t *testing.T) (Host, []string) {
	machinetest.Sandbox(t)
	return NewHost(home.At(t.TempDir()), ""), []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
}

func TestEveryTrialCanFail(t *testing.T) {
	h, env := trialHost(t)
	trial, remove, err := h.prepareTrial(t.Context(), env)
	defer remove()
	if err != nil {
		t.Fatal(err)
	}
	trial.run = func(script string, args ...string) (string, error) {
		// With no sandbox and no supervisor, and with a grep that finds nothing.
		cmd := exec.Command("bash", append([]string{"-c", "grep() { false; }; bash() { false; }; " + script, "bash"}, args...)...)
		cmd.Dir = trial.place.Dir
		cmd.Env = proc.Setenv(env, "TMPDIR="+cmd.Dir)
		out, err := cmd.Output()
		return strings.TrimSpace(string(out)), err
	}
	want := []Trial{
		{Text: "a temporary file cannot be made"}, {Text: "a here-document fails"}, {Text: "a command could write", Fatal: true},
		{Text: "a command could read a hidden file", Fatal: true}, {Text: "a stray process outlived"},
	}
	for i, got := range trial.commands() {
		if !strings.HasPrefix(got.Text, want[i].Text) || got.Fatal != want[i].Fatal || got.Fix == "" {
			t.Errorf("got %+v, want %+v with a fix", got, want[i])
		}
	}
}

func TestTheFirstLoopsTrialIsRepeatedUntilItFindsNothingFatal(t *testing.T) {
	h, env := trialHost(t)
	noBash := proc.Setenv(env, "PATH=/nowhere")
	for range 2 {
		if _, err := h.TrySandboxOnce(t.Context(), noBash, nil, nil); err == nil || !strings.Contains(err.Error(), "--permission full") {
			t.Fatalf("got %v", err)
		}
	}
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "mktemp"), []byte("#!/bin/sh\necho no room; exit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	warnings, err := h.TrySandboxOnce(t.Context(), proc.Setenv(env, "PATH="+bin+":/usr/bin:/bin"), nil, nil)
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "temporary file") {
		t.Fatalf("got %q, %v", warnings, err)
	}
	if warnings, err := h.TrySandboxOnce(t.Context(), noBash, nil, nil); err != nil || warnings != nil {
		t.Errorf("it was tried again: %q, %v", warnings, err)
	}
	if left, _ := os.ReadDir(h.home.Dir); len(left) != 1 {
		t.Errorf("the home holds %v", left)
	}
}
