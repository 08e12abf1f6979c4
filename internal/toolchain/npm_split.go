package toolchain

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/text"
)

// SplitInstall is an "npm ci" in two parts. The first only unpacks the packages that the lockfile pins, so it
// needs no sources, and all trees can share its result. The second runs the install scripts in each tree,
// since any of them, also a dependency's, may build from the project's files.
type SplitInstall struct {
	// Key is a digest of all that the first part depends on.
	Key string
	// Dir is the lockfile's folder. Like the other paths, it is relative to the top of the tree.
	Dir string
	// Inputs holds the only files that the first part needs, by path.
	Inputs map[string][]byte
	// Outputs lists the folders that it may make. The first is the one beside the lockfile.
	Outputs []string

	packages map[string]lockedPackage
	// ownScripts says that the project, or a package inside it, may have something to run.
	ownScripts bool
}

// UnpackCommand is the first part of a SplitInstall. It starts in Dir.
const UnpackCommand = npmCI + " --ignore-scripts --no-audit --no-fund"

// lockedPackage is an entry of a package-lock.json of version 2 or 3.
type lockedPackage struct {
	Resolved, Integrity                        string
	Link, InBundle, Optional, HasInstallScript bool
	OS, CPU, Libc                              names
}

// names is a list that may also be written as one string, or as an object with the key "packages".
type names []string

func (n *names) UnmarshalJSON(data []byte) error {
	var one string
	var object struct{ Packages []string }
	switch {
	case json.Unmarshal(data, &one) == nil:
		*n = names{one}
	case json.Unmarshal(data, &object) == nil:
		*n = object.Packages
	default:
		return json.Unmarshal(data, (*[]string)(n))
	}
	return nil
}

type nodeManifest struct {
	Scripts    map[string]json.RawMessage
	Workspaces names
}

var installScripts = []string{"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"}

// nodeVersionFiles choose the Node that a version manager starts, in their folder and below.
var nodeVersionFiles = []string{".nvmrc", ".node-version", ".tool-versions", "mise.toml", ".mise.toml"}

// maxInput is the size of the largest lockfile that is read.
const maxInput = 64 << 20

// Split divides an inferred install for the files that a tree has now, and the person's environment.
// It reports false for one that has to run whole in each tree.
func Split(install loop.Install, tree string, env []string) (SplitInstall, bool) {
	dir := path.Dir(install.Lockfile)
	if install.Run != (installer{run: npmCI}).line(dir) {
		return SplitInstall{}, false
	}
	root, err := os.OpenRoot(tree)
	if err != nil {
		return SplitInstall{}, false
	}
	defer root.Close()
	s := SplitInstall{Dir: dir, Inputs: map[string][]byte{}}
	if !s.readInputs(root.FS(), install.Lockfile) {
		return SplitInstall{}, false
	}
	setup, ok := userEnv(env).npmSetup()
	if !ok {
		return SplitInstall{}, false
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q", UnpackCommand, setup, userEnv(env).expand(s.Inputs[path.Join(dir, ".npmrc")]))
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		fmt.Fprintf(hash, "%q %x", name, sha256.Sum256(s.Inputs[name]))
	}
	s.Key = fmt.Sprintf("%x", hash.Sum(nil)[:16])
	return s, true
}

// readInputs reports whether the files that it reads settle what is unpacked.
func (s *SplitInstall) readInputs(tree fs.FS, lockfile string) bool {
	var lock struct{ Packages map[string]lockedPackage }
	if !s.readJSON(tree, lockfile, &lock) || len(lock.Packages) == 0 || !s.readSettings(tree) {
		return false
	}
	s.packages = lock.Packages
	var manifest nodeManifest
	if !s.readJSON(tree, path.Join(s.Dir, "package.json"), &manifest) {
		return false
	}
	local, ok := s.localPackages(tree, manifest.Workspaces)
	if !ok {
		return false
	}
	s.Outputs = []string{path.Join(s.Dir, "node_modules")}
	for _, dir := range local {
		if !s.read(tree, path.Join(dir, "package.json")) {
			return false
		}
		s.Outputs = append(s.Outputs, path.Join(dir, "node_modules"))
	}
	_, noAddon := fs.Stat(tree, path.Join(s.Dir, "binding.gyp"))
	hasScript := func(name string) bool { return manifest.Scripts[name] != nil }
	s.ownScripts = len(local) > 0 || noAddon == nil || slices.ContainsFunc(installScripts, hasScript)
	return true
}

func (s *SplitInstall) readSettings(tree fs.FS) bool {
	settings := []string{path.Join(s.Dir, ".npmrc"), path.Join(s.Dir, "npm-shrinkwrap.json")}
	for _, dir := range selfAndParents(s.Dir) {
		for _, name := range nodeVersionFiles {
			settings = append(settings, path.Join(dir, name))
		}
		if dir == s.Dir {
			continue
		}
		// npm may take the folder for a workspace of one above, and install that.
		above := path.Join(dir, "package.json")
		if !s.read(tree, above) || bytes.Contains(s.Inputs[above], []byte(`"workspaces"`)) {
			return false
		}
	}
	return !slices.ContainsFunc(settings, func(name string) bool { return !s.read(tree, name) })
}

// localPackages returns the folders of the workspaces and other linked packages. It reports
// false if a package comes from anywhere but one of those, or an archive with a known digest.
func (s *SplitInstall) localPackages(tree fs.FS, workspaces []string) (dirs []string, ok bool) {
	for place, p := range s.packages {
		switch {
		case place == "":
		case !filepath.IsLocal(place):
			return nil, false
		case packageName(place) == "":
			dirs = append(dirs, path.Join(s.Dir, place))
		case p.Link || p.InBundle:
		case p.Integrity == "" || p.Resolved != "" && !strings.HasPrefix(p.Resolved, "http"):
			return nil, false
		}
	}
	// A workspace that the lockfile lacks has to fail the install, as it does in a tree.
	for _, pattern := range workspaces {
		manifests, err := fs.Glob(tree, path.Join(s.Dir, pattern, "package.json"))
		if err != nil || strings.Contains(pattern, "**") || strings.ContainsAny(pattern, `{(\`) {
			return nil, false
		}
		for _, manifest := range manifests {
			dirs = append(dirs, path.Dir(manifest))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), true
}

// read adds a file to the inputs, if it exists. It reports false for a link, a pipe or the like.
func (s *SplitInstall) read(tree fs.FS, name string) bool {
	info, err := fs.Lstat(tree, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxInput {
		return os.IsNotExist(err)
	}
	s.Inputs[name], err = fs.ReadFile(tree, name)
	return err == nil
}

func (s *SplitInstall) readJSON(tree fs.FS, name string, value any) bool {
	return s.read(tree, name) && json.Unmarshal(bytes.TrimPrefix(s.Inputs[name], []byte("\ufeff")), value) == nil
}

// packageName is empty for a place in a lockfile that is one of the project's own folders.
func packageName(place string) string {
	parts := strings.Split("/"+place, "/node_modules/")
	if len(parts) == 1 {
		return ""
	}
	return parts[len(parts)-1]
}

// npmSetup describes the person's Node, npm and settings. It reports false if either program is missing.
func (p userEnv) npmSetup() (facts []string, ok bool) {
	settings := []string{cmp.Or(p.get("npm_config_userconfig"), p.get("NPM_CONFIG_USERCONFIG"), p.inHome(".npmrc")), "/etc/npmrc"}
	for _, name := range []string{"node", "npm"} {
		program, err := proc.LookPath(name, p)
		if err != nil {
			return nil, false
		}
		program, _ = filepath.EvalSymlinks(program)
		info, err := os.Stat(program)
		if err != nil {
			return nil, false
		}
		// All files in npm's own archive have the same time, so its version is read too.
		prefix := filepath.Dir(filepath.Dir(program))
		settings = append(settings, prefix+"/package.json", prefix+"/npmrc", prefix+"/etc/npmrc")
		facts = append(facts, fmt.Sprint(program, info.Size(), info.ModTime().UnixNano()))
	}
	for _, file := range append(settings, p.get("npm_config_globalconfig"), p.get("NPM_CONFIG_GLOBALCONFIG")) {
		content, _ := os.ReadFile(file)
		facts = append(facts, p.expand(content))
	}
	for _, pair := range slices.Sorted(slices.Values(p)) {
		if strings.HasPrefix(strings.ToLower(pair), "npm_config_") || strings.HasPrefix(pair, "NODE_") {
			facts = append(facts, pair)
		}
	}
	return facts, true
}

// expand returns a file of npm's settings together with the values of the variables that it names.
func (p userEnv) expand(settings []byte) string {
	return string(settings) + os.Expand(string(settings), func(name string) string { return p.get(strings.TrimSuffix(name, "?")) })
}

// Complete reports whether what was unpacked under top has every optional package that is made for this
// machine. npm succeeds without one that it failed to download, and such a result must not be kept.
func (s SplitInstall) Complete(top string) bool {
	cpu := strings.NewReplacer("amd64", "x64", "386", "ia32").Replace(runtime.GOARCH)
	libc := "glibc"
	if home.Exists("/etc/alpine-release") {
		libc = "musl"
	}
	for place, p := range s.packages {
		fits := slices.Contains(p.OS, runtime.GOOS) && (p.CPU == nil || slices.Contains(p.CPU, cpu)) &&
			(p.Libc == nil || slices.Contains(p.Libc, libc))
		if p.Optional && fits && !home.Exists(filepath.Join(top, s.Dir, place)) {
			return false
		}
	}
	return true
}

// Scripts returns the second part as a line that starts at the top of a tree, once the
// outputs are in it. It is empty if there is nothing to run.
func (s SplitInstall) Scripts(tree string) string {
	var builds []string
	for place, p := range s.packages {
		dir := filepath.Join(tree, s.Dir, place)
		if name := packageName(place); name != "" && !p.Link && (p.HasInstallScript && home.Exists(dir) || home.Exists(dir+"/binding.gyp")) {
			builds = append(builds, text.ShellQuote(name))
		}
	}
	slices.Sort(builds)
	// With every package in place, this only runs the project's own scripts, in npm's order.
	const ownScripts = "npm install --no-save --no-audit --no-fund"
	rebuild := "npm rebuild -- " + strings.Join(slices.Compact(builds), " ")
	// An optional package whose script fails is left out by a whole install, but fails a rebuild.
	switch {
	case len(builds) > 0 && s.ownScripts:
		return inFolder(s.Dir, "if "+rebuild+"; then "+ownScripts+"; else "+npmCI+"; fi")
	case len(builds) > 0:
		return inFolder(s.Dir, "{ "+rebuild+" || "+npmCI+"; }")
	case s.ownScripts:
		return inFolder(s.Dir, ownScripts)
	}
	return ""
}
