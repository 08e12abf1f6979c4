package step

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/toolchain"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/workspace"
)

// copiesFolder is added to a workdir's name for the copies of kept installs that are yet to be moved into it.
const copiesFolder = ".copies"

// copyInstall gives the workdir its own copy of a kept install, and sets what is left of the job. Whatever goes
// wrong, the job stays whole, and then reports its own failure. Only an install that ran out of time is not tried again.
func (w *workdir) copyInstall(ctx context.Context, commands check.Runner, s Step, j *job) *loop.CheckResult {
	split, ok := toolchain.Split(j.Install, w.dir, s.Env)
	if !ok {
		return nil
	}
	kept := w.installs.find(s.Project, split)
	report := func(kind transcript.Kind, text string, failed bool) {
		commands.Sink(transcript.Entry{At: time.Now(), Kind: kind, ID: "copy-" + kept.Key + commands.Try, Text: text, Failed: failed})
	}
	contents, failure, err := kept.ensure(ctx, s, w.protected, commands)
	if failure != nil && failure.Took >= s.SetupTime {
		return failure
	}
	if failure != nil {
		return nil
	}
	report(transcript.Tool, "copy the packages of "+j.Lockfile, false)
	if err == nil && !w.copies[kept.Key] {
		err = w.makeCopy(ctx, kept, contents)
	}
	if err == nil {
		err = w.moveCopyIn(kept)
	}
	if err != nil {
		report(transcript.ToolEnd, fmt.Sprintf("%v; they are installed in this checkout instead", err), true)
		return nil
	}
	report(transcript.ToolEnd, "copied", false)
	j.copied, j.scripts = split.Outputs[0], split.Scripts(w.dir)
	return nil
}

// copyAhead makes the copies that the step's setup will want. It installs nothing, but
// waits for the round that does, so that the output is in the round's transcript.
func (w *workdir) copyAhead(ctx context.Context, s Step, roundEnded <-chan struct{}) {
	for _, install := range s.Installs {
		split, ok := toolchain.Split(install, w.dir, s.Env)
		if !ok {
			continue
		}
		kept := w.installs.find(s.Project, split)
		for missing(kept.dir + fingerprintFile) {
			select {
			case <-time.After(100 * time.Millisecond):
			case <-roundEnded:
				return
			case <-ctx.Done():
				return
			}
		}
		if contents, ok := kept.use(); ok {
			_ = w.makeCopy(ctx, kept, contents)
		}
	}
}

// makeCopy copies a kept install to where no sandbox reaches. Hard links would be cheaper, but commands could write through them.
func (w *workdir) makeCopy(ctx context.Context, kept keptInstall, contents string) error {
	if len(w.copies) == 0 {
		if err := workspace.Empty(w.dir + copiesFolder); err != nil {
			return err
		}
		w.copies = map[string]bool{}
	}
	to := filepath.Join(w.dir+copiesFolder, kept.Key)
	err := copyTree(ctx, kept.dir, to, w.lock)
	if err == nil && fingerprint(kept.dir) != contents {
		err = errors.New("they changed while they were copied")
	}
	if err != nil {
		_ = workspace.Remove(to)
		return err
	}
	w.copies[kept.Key] = true
	return nil
}

// moveCopyIn replaces the install's outputs in the workdir.
func (w *workdir) moveCopyIn(kept keptInstall) error {
	copied := filepath.Join(w.dir+copiesFolder, kept.Key)
	delete(w.copies, kept.Key)
	defer func() { _ = workspace.Remove(copied) }()
	for _, name := range kept.Outputs {
		if err := w.discardInside(name); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(copied, name), filepath.Join(w.dir, name)); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return nil
}

// copyTree copies a folder with its links, modes and times. The copies share their blocks where the disk can do that.
func copyTree(ctx context.Context, from, to string, lock *os.File) error {
	sharing := "--reflink=auto"
	if runtime.GOOS == "darwin" {
		sharing = "-c"
	}
	// The system's own cp comes first, since another may not know that option.
	env := []string{"PATH=/bin:/usr/bin:" + os.Getenv("PATH")}
	var output strings.Builder
	for _, args := range [][]string{{"cp", "-a", sharing, from, to}, {"cp", "-a", from, to}} {
		if err := workspace.Remove(to); err != nil {
			return err
		}
		output.Reset()
		exit, err := proc.Run(ctx, proc.Command{Args: args, Dir: from, Env: env, Lock: lock}, &output)
		if err != nil || exit.Code == 0 && !exit.Stopped {
			return err
		}
	}
	return errors.New(text.TellingLine(output.String()))
}
