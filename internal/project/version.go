package project

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
)

// GitVersion returns the version of git, or says why it will not do.
func GitVersion(ctx context.Context) (string, error) {
	out, err := git.Repo{}.Run(ctx, "version")
	if errors.Is(err, exec.ErrNotFound) {
		return "", fault.Refused("git is not on the PATH; install git 2.39 or later")
	}
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(out, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < 39 {
		return "", fault.Refused("git %s is too old; install git 2.39 or later", version)
	}
	return version, nil
}

// fitGit is the path of the git that was last found new enough.
var fitGit atomic.Pointer[string]

// needGit is GitVersion, less a process each time.
func needGit(ctx context.Context) error {
	path, _ := exec.LookPath("git")
	if fit := fitGit.Load(); fit != nil && *fit == path {
		return nil
	}
	_, err := GitVersion(ctx)
	if err == nil {
		fitGit.Store(&path)
	}
	return err
}
