package runner

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
)

// Probe tries an agent as it would start at a place, but in an empty folder. The
// place's sandbox holds, since another agent may have chosen or written the program.
func (h Host) Probe(ctx context.Context, a registry.Agent, p Place, profile spec.Profile) registry.Report {
	failed := func(err error, fix string) registry.Report {
		return registry.Report{Name: a.Name, Installed: true, Problem: &registry.Problem{End: loop.EndSetup, Cause: err.Error(), Fix: fix}}
	}
	dir, err := os.MkdirTemp("", "rondo-probe-")
	if err != nil {
		return failed(err, "set TMPDIR to a folder that can be written")
	}
	defer os.RemoveAll(dir)
	as := proc.Command{Dir: dir, Env: p.Env}
	if !p.Permission.Sandboxed() {
		return a.Probe(ctx, as, profile)
	}

	const fix = "`rondo doctor` examines the sandbox"
	// No loop owns a probe, so nothing would remove what a crash left of it in Rondo's home.
	p.Dir = dir
	p.temp = filepath.Join(dir, ".tmp")
	p.Readable = []string{p.Project}
	site, err := h.Prepare(p)
	if err != nil {
		return failed(err, fix)
	}
	defer site.Close()
	standIn, policy, err := site.withOwnLogin(a, profile.Model).sandboxFor(a, Options{Ephemeral: true, Unattended: true})
	if err != nil {
		return failed(err, fix)
	}
	as.Env, as.Policy = standIn.Env, policy
	return a.Probe(ctx, as, profile)
}
