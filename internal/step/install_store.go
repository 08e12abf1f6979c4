package step

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/toolchain"
	"github.com/rondo/rondo/internal/workspace"
)

// keptVersions is how many versions of one lockfile stay installed: the base's, and those of two loops that changed it.
const keptVersions = 3

// fingerprintFile is added to a kept install's name for the file that says what it holds. That is
// written last, and its time is that of the install's last use.
const fingerprintFile = ".fingerprint"

// installStore keeps the packages of each lockfile, unpacked. They are made in a folder that holds no sources,
// with caches of their own and no script run, so neither an agent's code nor a hidden file can get into them.
type installStore struct {
	home home.Home
	host runner.Host
}

// keptInstall is the place of one version of a lockfile's packages. It need not exist.
type keptInstall struct {
	toolchain.SplitInstall
	host runner.Host
	dir  string
}

func (store installStore) find(project string, split toolchain.SplitInstall) keptInstall {
	sum := sha256.Sum256([]byte(split.Dir))
	dir := filepath.Join(store.home.KeptInstalls(project), fmt.Sprintf("%x", sum[:6]), split.Key)
	return keptInstall{SplitInstall: split, host: store.host, dir: dir}
}

// ensure installs the packages unless they are there, and returns their fingerprint. Steps that
// want them at the same time wait for the first, also those of another process.
func (k keptInstall) ensure(ctx context.Context, s Step, paths protectedPaths, commands check.Runner) (string, *loop.CheckResult, error) {
	if contents, ok := k.use(); ok {
		return contents, nil, nil
	}
	versions := filepath.Dir(k.dir)
	if err := os.MkdirAll(versions, 0o700); err != nil {
		return "", nil, err
	}
	lock, err := proc.Hold(ctx, filepath.Join(versions, "lock"))
	if err != nil {
		return "", nil, err
	}
	defer lock.Close()
	if contents, ok := k.use(); ok {
		return contents, nil, nil
	}
	k.makeRoom()
	failure, err := k.unpack(ctx, commands, s.SetupTime, runner.Place{
		ID: versions, Project: s.Project, Dir: k.dir, Permission: s.Permission, Env: s.Env, Caches: "installs",
		Writable: s.Writable, With: s.With, Readable: paths.readable, Hidden: paths.hidden, Lock: lock,
	})
	if failure != nil || err != nil {
		_ = workspace.Remove(k.dir)
		return "", failure, err
	}
	contents := fingerprint(k.dir)
	if k.Complete(k.dir) {
		err = home.Save(k.dir+fingerprintFile, []byte(contents))
	}
	return contents, nil, err
}

// use returns the fingerprint if the packages are as they were installed. Pruning, a crash,
// or an agent without a sandbox can have changed them.
func (k keptInstall) use() (string, bool) {
	recorded, err := os.ReadFile(k.dir + fingerprintFile)
	if err != nil || string(recorded) != fingerprint(k.dir) {
		return "", false
	}
	_ = os.Chtimes(k.dir+fingerprintFile, time.Now(), time.Now())
	return string(recorded), true
}

func (k keptInstall) unpack(ctx context.Context, like check.Runner, limit time.Duration, place runner.Place) (*loop.CheckResult, error) {
	for name, content := range k.Inputs {
		file := filepath.Join(k.dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return nil, err
		}
		// An .npmrc can hold a token, which must not outlast the install.
		defer os.Remove(file)
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return nil, err
		}
	}
	site, err := k.host.Prepare(place)
	if err != nil {
		return nil, err
	}
	defer site.Close()
	unpacker, err := (&workdir{dir: k.dir, lock: place.Lock}).checkRunner(site, like.Sink)
	if err != nil {
		return nil, err
	}
	unpacker.Folder, unpacker.Try = k.Dir, like.Try+"-"+k.Key
	return unpacker.Setup(ctx, []string{toolchain.UnpackCommand}, limit)
}

// makeRoom removes what is left of this version, those that were never finished, and those used longest ago.
func (k keptInstall) makeRoom() {
	_ = os.Remove(k.dir + fingerprintFile)
	versions := filepath.Dir(k.dir)
	entries, _ := os.ReadDir(versions)
	var names []string
	used := map[string]time.Time{}
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), fingerprintFile)
		if info, err := entry.Info(); isRecord && err == nil {
			used[name] = info.ModTime()
		}
		if isRecord || entry.IsDir() {
			names = append(names, name)
		}
	}
	names = slices.Compact(names)
	slices.SortFunc(names, func(a, b string) int { return used[b].Compare(used[a]) })
	for i, name := range names {
		if i >= keptVersions-1 || used[name].IsZero() {
			_ = os.Remove(filepath.Join(versions, name+fingerprintFile))
			_ = workspace.Remove(filepath.Join(versions, name))
		}
	}
}

// fingerprint changes with any change in the folders, since no program can set a file's change time back.
func fingerprint(dirs ...string) string {
	hash := sha256.New()
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, unreadable error) error {
			var stat unix.Stat_t
			err := unix.Lstat(path, &stat)
			fmt.Fprintln(hash, path, stat.Size, stat.Ctim.Nano(), unreadable, err)
			return nil
		})
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
