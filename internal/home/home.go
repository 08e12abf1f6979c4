// Package home names the places where Rondo keeps its state. It knows paths, and
// how to look for, measure and replace a file, but nothing of what the files hold.
package home

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// Home is one user's state.
type Home struct {
	// Dir holds all state, and is private to the user.
	Dir string
	// Config is the path of config.yaml.
	Config string
}

// At returns the home that keeps everything in one folder.
func At(dir string) Home { return Home{Dir: dir, Config: filepath.Join(dir, "config.yaml")} }

// Find returns RONDO_HOME, or else the XDG folders.
func Find() (Home, error) {
	dir := os.Getenv("RONDO_HOME")
	if dir == "" {
		return usual(xdg.Home, xdg.DataHome, xdg.ConfigHome), nil
	}
	dir, err := filepath.Abs(dir)
	return At(dir), err
}

// usual returns the home in a user's folders for data and settings. On macOS the default for both
// is "Application Support", whose space breaks makefiles and node-gyp in every workspace. So Rondo
// uses the same folders as on Linux, except for what an earlier version has already put there.
func usual(user, data, config string) Home {
	in := func(data, config string) Home {
		return Home{Dir: filepath.Join(data, "rondo"), Config: filepath.Join(config, "rondo", "config.yaml")}
	}
	h := in(data, config)
	support := filepath.Join(user, "Library", "Application Support")
	plain := in(filepath.Join(user, ".local", "share"), filepath.Join(user, ".config"))
	if data == support && (plain.inUse() || !h.inUse()) {
		h.Dir = plain.Dir
	}
	if config == support && !Exists(h.Config) {
		h.Config = plain.Config
	}
	return h
}

// inUse reports whether a server or a worker has kept anything here.
func (h Home) inUse() bool { return Exists(h.Database()) || Exists(h.Mirrors()) }

// Database is the SQLite store.
func (h Home) Database() string { return filepath.Join(h.Dir, "rondo.db") }

// Token is the file that holds the owner's token.
func (h Home) Token() string { return filepath.Join(h.Dir, "token") }

// Web holds the web app's port, and the secret that signs its sessions.
func (h Home) Web() string { return filepath.Join(h.Dir, "web.json") }

// SignInPage leads a browser to the latest sign-in link.
func (h Home) SignInPage() string { return filepath.Join(h.Dir, "sign-in.html") }

// Lock is the file whose lock the running server holds.
func (h Home) Lock() string { return filepath.Join(h.Dir, "server.lock") }

// SandboxTried is made once a trial has shown that the sandbox works on this machine.
func (h Home) SandboxTried() string { return filepath.Join(h.Dir, "sandbox-tried") }

// Log is where an auto-started server writes.
func (h Home) Log() string { return filepath.Join(h.Dir, "server.log") }

// Telegram is what the bot remembers: each user's chat, and the notices it sent.
func (h Home) Telegram() string { return filepath.Join(h.Dir, "telegram.json") }

// Bin is the folder that puts rondo on every agent's PATH.
func (h Home) Bin() string { return filepath.Join(h.Dir, "bin") }

// Mounts holds the empty folders at which a sandbox shows some of the person's caches.
func (h Home) Mounts() string { return filepath.Join(h.Dir, "mounts") }

// Trees holds a folder of workspaces for each loop.
func (h Home) Trees() string { return filepath.Join(h.Dir, "trees") }

// Trash holds the workspaces of finished loops, installed packages and caches while they are being deleted.
func (h Home) Trash() string { return filepath.Join(h.Dir, "trash") }

// MoveToTrash takes a folder out of use at once, so that a deletion which is cut short leaves no half of it
// there. It returns where the folder lies now, for the caller to delete. That is its old place if it cannot be moved.
func (h Home) MoveToTrash(dir string) string {
	trash := filepath.Join(h.Trash(), rand.Text())
	if os.MkdirAll(h.Trash(), 0o700) != nil || os.Rename(dir, trash) != nil {
		return dir
	}
	return trash
}

// Checkout is the person's own checkout of a loop's branch.
func (h Home) Checkout(loopID string) string { return filepath.Join(h.Dir, "open", loopID) }

// Projects holds the clones of the projects that were added by URL.
func (h Home) Projects() string { return filepath.Join(h.Dir, "projects") }

// Worktrees holds the person's worktrees that continue a loop's runs.
func (h Home) Worktrees(loopID string) string { return filepath.Join(h.Dir, "continued", loopID) }

// Pool holds the server's records of the steps that are out on workers.
func (h Home) Pool() string { return filepath.Join(h.Dir, "pool") }

// Mirrors holds each worker's copies of projects.
func (h Home) Mirrors() string { return filepath.Join(h.Dir, "mirrors") }

// Logs is the folder of a loop's or a chat's transcripts.
func (h Home) Logs(id string) string { return filepath.Join(h.Dir, "logs", id) }

// LeftOut holds copies and patches of what a loop's snapshots could not. It lasts as long as its logs.
func (h Home) LeftOut(loopID string) string { return filepath.Join(h.Logs(loopID), "left-out") }

// Fences holds a lock for each destination that is being made.
func (h Home) Fences() string { return filepath.Join(h.Dir, "fences") }

// AllCaches holds the Caches of every project.
func (h Home) AllCaches() string { return filepath.Join(h.Dir, "caches") }

// Caches holds a project's package and compile caches.
func (h Home) Caches(project string) string { return filepath.Join(h.AllCaches(), digest(project)) }

// GreenRounds holds the results that can stand in for a project's baselines. It is beside the folders that sandboxes may write.
func (h Home) GreenRounds(project string) string {
	return filepath.Join(h.Caches(project), "green-rounds")
}

// KeptInstalls holds the packages that each of a project's trees gets a copy of. No tree's sandbox can reach it.
func (h Home) KeptInstalls(project string) string {
	return filepath.Join(h.Caches(project), "kept-installs")
}

// A socket's path must fit in sockaddr_un: 104 bytes on macOS.
const maxSocketPath = 100

// Socket is where the server listens. Under a long home it moves to a short
// folder, which the server checks is private.
func (h Home) Socket() string {
	if path := filepath.Join(h.Dir, "run", "server.sock"); len(path) <= maxSocketPath {
		return path
	}
	return fmt.Sprintf("/tmp/rondo-%d-%s/server.sock", os.Getuid(), digest(h.Dir))
}

func digest(path string) string {
	sum := sha256.Sum256([]byte(path))
	return hex.EncodeToString(sum[:8])
}
