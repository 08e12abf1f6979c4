package registry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
)

func TestAnAgentThatIsTooOldIsNeverStarted(t *testing.T) {
	claude, err := Find("claude")
	if err != nil {
		t.Fatal(err)
	}
	for version, refused := range map[string]bool{
		"2.1.241 (Claude Code)": true, "2.1.99": true, "1.9.300": true,
		"2.1.265 (Claude Code)": false, "2.1.1000": false, "2.10.0-beta.1": false, "0.0.0": false, "unknown": false,
	} {
		dir := t.TempDir()
		started := filepath.Join(dir, "started")
		script := "#!/bin/sh\nif [ $1 = --version ]; then echo 'node 1.0.0 is old' >&2; echo '" + version + "'; else : > started; fi\n"
		if err := os.WriteFile(filepath.Join(dir, "claude"), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
		env := []string{"PATH=" + dir, "HOME=" + dir}

		_, err := claude.Open(t.Context(), agent.Options{Dir: dir, Env: env, Launch: agent.Unconfined})
		opened := agent.ResultOf(err)
		probed := claude.Probe(t.Context(), proc.Command{Dir: dir, Env: env}, spec.Profile{}).Problem
		for _, said := range []string{opened.Error, probed.Cause} {
			if strings.Contains(said, "needs 2.1.265 or later") != refused {
				t.Errorf("%s: %s", version, said)
			}
		}
		if _, err := os.Stat(started); (err != nil) != refused || (opened.End == loop.EndUnavailable) != refused {
			t.Errorf("%s: it ended as %s, and looking for its start gave %v", version, opened.End, err)
		}
	}
}
