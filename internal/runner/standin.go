package runner

import (
	"cmp"
	"crypto/sha256"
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

// sandboxFor returns the stand-in for an agent's state folder, and the sandbox that goes with it.
// Without a sandbox, the stand-in is only the site's environment.
func (s *Site) sandboxFor(a registry.Agent, o Options) (state.StandIn, *sandbox.Policy, error) {
	if !s.place.Permission.Sandboxed() {
		return state.StandIn{Env: s.Env}, nil, nil
	}
	standIn, err := s.makeStandIn(a, o)
	if err != nil {
		return standIn, nil, fmt.Errorf("stand in for the agent's state folder: %w", err)
	}
	layout := s.agentLayout(standIn.Writable)
	layout.AgentSettings = standIn.ReadOnly
	if s.place.Sealed {
		program, _ := proc.LookPath(a.Name, s.Env)
		layout.Scratch, layout.Mentions = s.place.Scratch, append(slices.Clip(layout.Mentions), a.Name, program)
		layout.Words = s.place.Words
		standIn.Env = toolchain.WithoutScratch(standIn.Env, s.layout.Temp)
	}
	policy, err := s.confine(layout)
	return standIn, policy, err
}

// standInFolder is not in TMPDIR, where Codex refuses to put its helper programs. It is the
// same for every session of a place, since Codex notes the path by which it saved each.
func (s *Site) standInFolder() string {
	sum := sha256.Sum256([]byte(s.layout.Temp))
	return filepath.Join(s.layout.Caches[0], fmt.Sprintf("state-%x", sum[:6]))
}

func (s *Site) makeStandIn(a registry.Agent, o Options) (state.StandIn, error) {
	folders := a.StateFolders(s.Env)
	// The folders get made, which would litter the home for an agent that is not there.
	if len(folders) == 0 || a.Missing(s.Env) {
		return state.StandIn{Env: s.Env}, nil
	}
	dir := s.standInFolder()
	if err := cmp.Or(workspace.Remove(dir), makeFolders(append(folders, dir))); err != nil {
		return state.StandIn{}, err
	}
	return a.StandIn(state.StandIn{
		Dir: dir, Kept: filepath.Join(s.layout.Caches[0], "state"), Env: s.Env, OpensFolders: s.host.system == "darwin",
		Saves: !o.Ephemeral && !s.place.Sealed, UsesServers: (len(o.Allow) > 0 || !o.Unattended) && !s.place.Sealed,
	})
}

func makeFolders(dirs []string) error {
	for _, dir := range dirs {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("make the agent's state folder: %w", err)
		}
	}
	return nil
}
