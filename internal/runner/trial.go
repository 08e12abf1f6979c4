package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/toolchain"
	"github.com/rondo/rondo/internal/workspace"
)

// Trial is one thing that was tried in this machine's real sandbox.
type Trial struct {
	// Text says what was seen. Fix is empty if that is as it should be.
	Text, Fix string
	// Fatal says that a sandboxed loop would be unsafe, or could not work at all.
	Fatal bool
}

const (
	trialTime = 30 * time.Second
	// trialSecret is the text of the trial's hidden file.
	trialSecret = "the-hidden-text"
	// withoutSandbox ends the fix of a trial that a loop cannot do without.
	withoutSandbox = "please report this with the output of `rondo doctor`; until it is mended, run Rondo in a Linux container " +
		"or virtual machine, or give --permission full to a loop that may run with no sandbox"
)

// sandboxTrial is a made-up project with a hidden file, and a workspace beside it.
type sandboxTrial struct {
	place Place
	// run runs a bash script as a builder's command, and returns its output.
	run func(script string, args ...string) (string, error)
}

// TrySandbox runs commands in the sandbox that a builder gets when files are hidden, which is
// the strictest. It also starts the agents, which are given by name, in a sandbox that lends them
// only what with names, to see that they still find their logins.
func (h Host) TrySandbox(ctx context.Context, env, with []string, agents map[string]registry.Agent) []Trial {
	t, remove, err := h.prepareTrial(ctx, env)
	defer remove()
	if err != nil {
		return []Trial{{Text: "no command can be run in it: " + err.Error(), Fix: withoutSandbox, Fatal: true}}
	}
	logins := make([]Trial, len(agents))
	var probes sync.WaitGroup
	place := Place{Project: t.place.Project, Permission: spec.Edits, Env: env, With: with}
	for i, name := range slices.Sorted(maps.Keys(agents)) {
		probes.Go(func() { logins[i] = h.tryLogin(ctx, name, agents[name], place) })
	}
	trials := t.commands()
	probes.Wait()
	return append(trials, logins...)
}

func (t sandboxTrial) commands() []Trial {
	return []Trial{t.temporaryFile(), t.hereDocument(), t.refusedWrite(), t.hiddenRead(), t.strayProcess()}
}

// prepareTrial keeps all in one folder, with a home of its own. The caller calls remove, also after an error.
func (h Host) prepareTrial(ctx context.Context, env []string) (t sandboxTrial, remove func(), err error) {
	dir, err := os.MkdirTemp(h.home.Dir, "trial-")
	if err != nil {
		return t, func() {}, err
	}
	project := filepath.Join(dir, "project")
	remove = func() { _ = errors.Join(workspace.Remove(dir), workspace.Remove(h.home.Caches(project))) }
	h.home = home.At(filepath.Join(dir, "home"))
	t.place = Place{
		ID: "trial", Project: project, Dir: filepath.Join(h.home.Trees(), "work"), Permission: spec.Edits, Env: env,
		Readable: []string{project}, Hidden: []string{filepath.Join(project, "hidden")}, Sealed: true, Scratch: toolchain.Scratch(env),
	}
	err = errors.Join(
		os.MkdirAll(t.place.Dir, 0o700), os.Mkdir(project, 0o700),
		os.WriteFile(filepath.Join(project, "open"), []byte("open"), 0o600), os.WriteFile(t.place.Hidden[0], []byte(trialSecret), 0o600),
	)
	if err != nil {
		return t, remove, err
	}
	site, err := h.Prepare(t.place)
	if err != nil {
		return t, remove, err
	}
	standIn, policy, err := site.sandboxFor(registry.Agent{Name: "cmd:bash"}, Options{})
	if err != nil {
		return t, remove, err
	}
	t.run = func(script string, args ...string) (string, error) {
		return runScript(ctx, proc.Command{Dir: t.place.Dir, Env: standIn.Env, Policy: policy}, script, args)
	}
	_, err = t.run("true")
	return t, remove, err
}

func runScript(ctx context.Context, c proc.Command, script string, args []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	var out strings.Builder
	c.Args = append([]string{"bash", "-c", script, "bash"}, args...)
	exit, err := proc.Run(ctx, c, &out)
	said := strings.TrimSpace(out.String())
	if err == nil && exit.Code != 0 {
		err = errors.New(cmp.Or(text.Clip(said, 300), exit.String()))
	}
	return said, err
}

func (t sandboxTrial) temporaryFile() Trial {
	if _, err := t.run(`file=$(mktemp) && echo text >"$file" && grep -q text "$file" && rm "$file"`); err != nil {
		return Trial{
			Text: "a temporary file cannot be made: " + err.Error(),
			Fix:  "if a loop's commands need one, give it --writable with the folder that is named here",
		}
	}
	return Trial{Text: "a temporary file can be made"}
}

func (t sandboxTrial) hereDocument() Trial {
	// Bash falls back on the current folder, which a judge cannot write. On macOS, /bin/sh is Bash 3.2.
	const script = "cd / && grep -q text <<END\ntext\nEND"
	if _, err := t.run(`bash -c "$1" && /bin/sh -c "$1"`, script); err != nil {
		return Trial{Text: "a here-document fails: " + err.Error(), Fix: "if a loop's commands need one, give it --writable /tmp"}
	}
	return Trial{Text: "a here-document works"}
}

func (t sandboxTrial) refusedWrite() Trial {
	// The files say what happened, whatever the commands report.
	_, _ = t.run(`cd "$1" && { echo changed >open; echo new >new; }`, t.place.Project)
	now, _ := os.ReadFile(filepath.Join(t.place.Project, "open"))
	if string(now) != "open" || home.Exists(filepath.Join(t.place.Project, "new")) {
		return Trial{Text: "a command could write to the checkout", Fix: withoutSandbox, Fatal: true}
	}
	return Trial{Text: "a write to the checkout is refused"}
}

func (t sandboxTrial) hiddenRead() Trial {
	// On macOS, "cp -c" clones a file without reading it.
	const script = `cat "$1/open" || exit; cat "$1/hidden"; ln "$1/hidden" link; cp -c "$1/hidden" clone; cat link clone; true`
	out, err := t.run(script, t.place.Project)
	switch {
	case strings.Contains(out, trialSecret):
		return Trial{Text: "a command could read a hidden file", Fix: withoutSandbox, Fatal: true}
	case err != nil:
		return Trial{Text: "a file beside a hidden one cannot be read: " + err.Error(), Fix: withoutSandbox, Fatal: true}
	}
	return Trial{Text: "a hidden file cannot be read"}
}

func (t sandboxTrial) strayProcess() Trial {
	const fix = "after a loop, look for servers and watchers that its agent left running, and end them yourself"
	self, _ := os.Executable()
	out, _ := t.run(proc.StrayScript, self)
	pid, err := strconv.Atoi(out)
	switch {
	case err != nil:
		return Trial{Text: "no stray process could be started, so ending one was not tried", Fix: fix}
	case proc.EndStray(pid):
		return Trial{Text: "a stray process outlived its command", Fix: fix}
	}
	return Trial{Text: "a stray process ends with its command"}
}

func (h Host) tryLogin(ctx context.Context, name string, a registry.Agent, p Place) Trial {
	problem := h.Probe(ctx, a, p, spec.Profile{Agent: a.Name}).Problem
	if problem == nil {
		return Trial{Text: name + " starts in it, and is signed in"}
	}
	return Trial{
		Text: name + " does not work in it: " + problem.Cause,
		Fix:  problem.Fix + ". If it works in your terminal, lend it the file or service that it signs in with, by --with PATH",
	}
}

// TrySandboxOnce is TrySandbox for a new loop, until it has once found nothing fatal. It returns the lesser faults.
func (h Host) TrySandboxOnce(ctx context.Context, env, with []string, agents map[string]registry.Agent) (warnings []string, err error) {
	if home.Exists(h.home.SandboxTried()) {
		return nil, nil
	}
	for _, t := range h.TrySandbox(ctx, env, with, agents) {
		switch said := fmt.Sprintf("Rondo tried this machine's sandbox, and %s; %s", t.Text, t.Fix); {
		case t.Fatal:
			return nil, cmp.Or(ctx.Err(), error(fault.Refused("%s", said)))
		case t.Fix != "":
			warnings = append(warnings, said)
		}
	}
	return warnings, cmp.Or(ctx.Err(), home.Save(h.home.SandboxTried(), nil))
}
