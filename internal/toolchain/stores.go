package toolchain

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/proc"
)

var pnpmStoreSetting = regexp.MustCompile(`(?im)^\s*(p?npm_config_)?store[-_]?dir\s*[=:]`)

// pnpmVariables override a store that the person has moved. They are not set for everyone, since npm warns of them.
func pnpmVariables(user userEnv, s Site) []string {
	settings := slices.Clone(user)
	for _, file := range []string{user.inHome(".npmrc"), user.configDir() + "/pnpm/rc", user.configDir() + "/pnpm/config.yaml"} {
		content, _ := os.ReadFile(file)
		settings = append(settings, string(content))
	}
	if !slices.ContainsFunc(settings, pnpmStoreSetting.MatchString) {
		return nil
	}
	store := filepath.Join(s.Caches, "pnpm", "store")
	return []string{"npm_config_store_dir=" + store, "pnpm_config_store_dir=" + store}
}

var bundlePathSetting = regexp.MustCompile(`(?m)^BUNDLE_PATH: *["']?([~/][^"'\r\n]*)`)

// bundlePath returns the folder outside any project in which the person has Bundler install gems, if they have one.
func (p userEnv) bundlePath() string {
	path := p.get("BUNDLE_PATH")
	config, _ := os.ReadFile(cmp.Or(p.get("BUNDLE_USER_CONFIG"), p.inHome(".bundle/config")))
	if setting := bundlePathSetting.FindSubmatch(config); path == "" && setting != nil {
		path = string(setting[1])
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return p.inHome(rest)
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return path
}

// withGems has new gems installed in the caches, while the person's stay usable.
func withGems(env []string, user userEnv, s Site) []string {
	folders := []string{user.get("GEM_HOME"), user.get("GEM_PATH"), filepath.Join(s.Caches, "gems")}
	if path := user.bundlePath(); path != "" {
		versions, _ := fs.Glob(os.DirFS(path), "ruby/*")
		for _, version := range slices.Backward(versions) {
			folders = append(folders, filepath.Join(path, version))
		}
		env = proc.Setenv(proc.Unsetenv(env, "BUNDLE_PATH"), "BUNDLE_PATH__SYSTEM=true")
	}
	// The colon at the end stands for Ruby's own folders.
	return proc.Setenv(env, "GEM_PATH="+joinPaths(folders...)+":")
}
