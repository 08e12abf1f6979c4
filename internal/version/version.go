// Package version says which Rondo this is.
package version

import (
	"cmp"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/mod/semver"
)

// release is set by the linker in release builds.
var release string

// Build identifies a binary.
type Build struct {
	// Version is a release, a pseudo-version that names a commit, or "devel".
	Version string `json:"version"`
	// Built tells apart two builds of one version, such as those of a changed checkout.
	Built time.Time `json:"built,omitzero"`
}

// Current describes the running binary.
var Current = sync.OnceValue(func() Build {
	b := Build{Version: release}
	if info, ok := debug.ReadBuildInfo(); ok && semver.IsValid(info.Main.Version) {
		b.Version = cmp.Or(release, info.Main.Version)
	}
	b.Version = cmp.Or(b.Version, "devel")
	if path, err := os.Executable(); err == nil {
		if file, err := os.Stat(path); err == nil {
			b.Built = file.ModTime()
		}
	}
	return b
})

// Before reports whether b is older than another build.
func (b Build) Before(other Build) bool {
	if semver.IsValid(b.Version) && semver.IsValid(other.Version) && b.Version != other.Version {
		return semver.Compare(b.Version, other.Version) < 0
	}
	return b.Built.Before(other.Built)
}
