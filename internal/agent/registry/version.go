package registry

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+\S*`)

// programFile tells a program from the one that an upgrade puts in its place.
type programFile struct {
	path     string
	size     int64
	modified time.Time
}

// accepted holds the programFiles that are new enough, since Gemini CLI takes a second to
// name its version. A refusal is not kept: an upgrade behind a wrapper script changes no file here.
var accepted sync.Map

// checkVersion refuses a built-in agent that is older than its Oldest version.
func (a Agent) checkVersion(ctx context.Context, o agent.Options) error {
	if a.Oldest == "" {
		return nil
	}
	path, err := proc.LookPath(a.Name, o.Env)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file := programFile{path, info.Size(), info.ModTime()}
	if _, ok := accepted.Load(file); ok {
		return nil
	}
	version := readVersion(ctx, path, o)
	if err := a.refuseIfOld(version); err != nil {
		return agent.Fail(loop.EndUnavailable, "%v; update it with: %s", err, a.Install)
	}
	if version != "" {
		accepted.Store(file, true)
	}
	return ctx.Err()
}

// refuseIfOld accepts a program that names no version, and 0.0.0, which a build from source has.
func (a Agent) refuseIfOld(version string) error {
	numbers := versionNumbers(version)
	if slices.Max(numbers) == 0 || slices.Compare(numbers, versionNumbers(a.Oldest)) >= 0 {
		return nil
	}
	return fmt.Errorf("%s %s is too old: %s; Rondo needs %s or later", a.Name, version, a.olderFault, a.Oldest)
}

// versionNumbers leaves out a suffix such as "-alpha.1".
func versionNumbers(version string) []int {
	version, _, _ = strings.Cut(version, "-")
	var numbers []int
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		numbers = append(numbers, n)
	}
	return numbers
}

// readVersion returns "" if the program does not say.
func readVersion(ctx context.Context, path string, o agent.Options) string {
	process, err := o.Launch(proc.Command{Args: []string{path, "--version"}, Dir: o.Dir, Env: o.Env})
	if err != nil {
		return ""
	}
	defer context.AfterFunc(ctx, process.Stop)()
	process.Stdin.Close()
	// Warnings name the versions of other things.
	go func() { _, _ = io.Copy(io.Discard, process.Stderr) }()
	out, _ := io.ReadAll(io.LimitReader(process.Stdout, 64<<10))
	process.Stdout.Close()
	<-process.Done()
	return versionPattern.FindString(string(out))
}
