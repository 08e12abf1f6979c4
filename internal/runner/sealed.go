package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/toolchain"
	"github.com/rondo/rondo/internal/workspace"
)

// sealedSandbox returns the environment and the sandbox of an agent at a sealed place.
func (s *Site) sealedSandbox(a registry.Agent) ([]string, *sandbox.Policy, error) {
	standIn, err := s.makeStandIn(a)
	if err != nil {
		return nil, nil, fmt.Errorf("stand in for the agent's state folder: %w", err)
	}
	program, _ := proc.LookPath(a.Name, s.Env)
	layout := s.agentLayout(standIn.Writable)
	layout.Scratch, layout.Mentions = s.place.Scratch, append(slices.Clip(layout.Mentions), a.Name, program)
	layout.Words = s.place.Words
	policy, err := s.confine(layout)
	return toolchain.WithoutScratch(standIn.Env, s.layout.Temp), policy, err
}

func (s *Site) makeStandIn(a registry.Agent) (state.StandIn, error) {
	folders, caches := a.StateFolders(s.Env), s.layout.Caches[0]
	if len(folders) == 0 {
		return state.StandIn{Env: s.Env}, nil
	}
	// Not in TMPDIR, where Codex refuses to put its helper programs.
	s.standIn = filepath.Join(caches, "state-"+filepath.Base(s.layout.Temp))
	if err := cmp.Or(workspace.Remove(s.standIn), makeFolders(append(folders, s.standIn))); err != nil {
		return state.StandIn{}, err
	}
	return a.StandIn(s.Env, s.standIn, filepath.Join(caches, "state"))
}

func makeFolders(dirs []string) error {
	for _, dir := range dirs {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("make the agent's state folder: %w", err)
		}
	}
	return nil
}
