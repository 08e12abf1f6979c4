package seal

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/seal/command"
	"github.com/rondo/rondo/internal/seal/manifest"
)

// discover returns patterns for the settings and helpers that their names alone do not give away.
func (s *survey) discover(ctx context.Context) ([]string, error) {
	var patterns, configs []string
	for _, e := range s.tree.Entries {
		dir, name := path.Split(e.Path)
		switch {
		case command.IsInstalled(e.Path) || !e.Regular():
		case name == "package.json":
			// Further down, a name such as app.config.ts is usually code.
			patterns = append(patterns, loop.PatternFor(dir)+"*.config.*", loop.PatternFor(dir)+"*.conf.js")
		case isJavaScriptConfig(name) && s.tree.HasFile(dir+"package.json"):
			configs = append(configs, e.Path)
		case s.isNamedAfterProgram(e.Path):
			patterns = append(patterns, loop.PatternFor(e.Path))
		}
	}
	loaded, err := s.loadedBy(ctx, configs)
	if err != nil {
		return nil, err
	}
	helpers, err := s.goHelpers(ctx)
	for _, file := range slices.Concat(loaded, helpers) {
		patterns = append(patterns, loop.PatternFor(file))
	}
	return patterns, err
}

func isJavaScriptConfig(name string) bool {
	isRC := strings.HasPrefix(name, ".") && strings.Contains(name, "rc")
	return isRC || strings.Contains(name, ".config.") || strings.HasSuffix(name, ".conf.js")
}

// isNamedAfterProgram reports whether a file is the settings of a program that a
// check runs, as revive.toml and phpunit.xml.dist are.
func (s *survey) isNamedAfterProgram(file string) bool {
	program, extension, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".dist"), ".")
	listsDependencies := oneOf(program, "composer deno")
	return s.usage.Programs[program] && oneOf(extension, "toml ini cfg conf neon json jsonc yaml yml xml") && !listsDependencies
}

// relativePath matches a quoted path in a JavaScript tool's settings. The first
// group is set if the file is loaded as more settings.
var relativePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\b(?:require|import|from|extends|preset)\b["']?[\s(:\[]*)?["'](?:<rootDir>/|(\.\.?/))([^"'\n]+)["']`)
})

// maxConfigs bounds how many files of settings are read.
const maxConfigs = 500

// loadedBy returns the files that these settings load, at any depth, and the
// setup files that they name. It leaves out the project's own code.
func (s *survey) loadedBy(ctx context.Context, configs []string) (loaded []string, err error) {
	seen := set(configs)
	for i := 0; i < min(len(configs), maxConfigs); i++ {
		text, err := s.tree.Read(ctx, configs[i])
		if err != nil {
			return nil, err
		}
		for _, match := range relativePath().FindAllStringSubmatch(text, -1) {
			imported, relative := match[1] != "", path.Clean(match[2]+match[3])
			file := s.resolveModule(path.Join(path.Dir(configs[i]), relative))
			if file == "" || seen[file] || manifest.For(file) != nil {
				continue
			}
			isEntryPoint := strings.HasPrefix(path.Base(file), "index.") && s.tree.HasFile(path.Join(path.Dir(file), "package.json"))
			if command.InSources(relative) || isEntryPoint || !imported && !strings.Contains(strings.ToLower(relative), "setup") {
				continue
			}
			seen[file] = true
			loaded = append(loaded, file)
			if imported {
				configs = append(configs, file)
			}
		}
	}
	return loaded, nil
}

// resolveModule returns the file that Node would load for a path, or "".
func (s *survey) resolveModule(name string) string {
	for _, suffix := range []string{"", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js", "/index.ts"} {
		if s.tree.HasFile(name + suffix) {
			return name + suffix
		}
	}
	return ""
}

// goHelpers returns the Go files that can fail or skip a test from outside it. A
// library's public packages may be made for that, and are then the code to work on.
func (s *survey) goHelpers(ctx context.Context) ([]string, error) {
	out, err := grep(ctx, s.repo, "-l", "-z", "-E", `testing\.(TB|T|B)[,) ]`, s.commit, "--",
		"*internal/*.go", "*test*.go", ":!*_test.go", ":!vendor")
	files := git.Split([]byte(out))
	for i, file := range files {
		files[i] = strings.TrimPrefix(file, s.commit+":")
	}
	return files, err
}

// grep searches the text files of a commit. Finding nothing is no error.
func grep(ctx context.Context, repo git.Repo, args ...string) (string, error) {
	out, err := repo.Run(ctx, append([]string{"grep", "-I", "--no-color"}, args...)...)
	if git.ExitCode(err) == 1 {
		return "", nil
	}
	return out, err
}
