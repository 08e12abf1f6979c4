package toolchain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/proc"
)

// TestCommand returns the project's usual test command, to be run in a folder ("" is
// the top), or "". Files lists what the project tracks, read returns one of those, and
// env is the person's environment.
func TestCommand(files []string, read func(path string) []byte, folder string, env []string) string {
	p := layout{files: slices.Sorted(slices.Values(files)), readFile: read, folder: path.Clean(folder), env: env}
	var withoutTests string
	for _, dir := range selfAndParents(p.folder) {
		var best candidate
		for _, find := range []func(layout, string) candidate{goTests, rustTests, nodeTests, pythonTests, rubyTests, jvmTests, cmakeTests} {
			found := find(p, dir)
			switch {
			case found.run == "":
			case found.noTests:
				withoutTests = cmp.Or(withoutTests, found.run)
			case best.run == "" || found.sources > best.sources:
				best = found
			}
		}
		// A makefile often does more than test, so the language's own command comes first.
		if run := cmp.Or(best.run, makeTests(p, dir)); run != "" {
			return run
		}
	}
	return withoutTests
}

// candidate is one language's test command for the manifest in one folder.
type candidate struct {
	run string
	// sources counts the language's files in the loop's folder. Of several languages, the largest wins.
	sources int
	// noTests is set if there are no tests yet, so that any other command is better.
	noTests bool
}

// layout is a project's files, seen from the folder in which the command will start. The top is ".".
type layout struct {
	files    []string
	readFile func(path string) []byte
	folder   string
	env      userEnv
}

// selfAndParents lists a folder and those above it, nearest first.
func selfAndParents(dir string) []string {
	dirs := []string{dir}
	for dir != "." && dir != "/" {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// has reports whether a folder holds one of the files.
func (p layout) has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(p.files, path.Join(dir, name))
		return found
	})
}

// read returns "" for a file that is not tracked.
func (p layout) read(dir, name string) string {
	if !p.has(dir, name) {
		return ""
	}
	return strings.TrimPrefix(string(p.readFile(path.Join(dir, name))), "\ufeff")
}

// under lists the files at any depth in a folder whose names match one of the globs.
func (p layout) under(dir string, globs ...string) (files []string) {
	for _, file := range p.files {
		if (dir == "." || inside(file, dir)) && matchesAny(path.Base(file), globs) {
			files = append(files, file)
		}
	}
	return files
}

func matchesAny(name string, globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := path.Match(glob, name)
		return matches
	})
}

// nearest returns dir or the first folder above it that holds one of the files, or "".
func (p layout) nearest(dir string, names ...string) string {
	for _, dir := range selfAndParents(dir) {
		if p.has(dir, names...) {
			return dir
		}
	}
	return ""
}

// wayTo returns the relative path from the loop's folder to itself or a folder above it.
func (p layout) wayTo(dir string) string {
	return path.Clean(strings.Repeat("../", slices.Index(selfAndParents(p.folder), dir)))
}

// from returns a line that runs a command in the loop's folder or one above it.
func (p layout) from(dir, command string) string {
	if dir == p.folder {
		return command
	}
	return "cd " + p.wayTo(dir) + " && " + command
}

// program returns where a program is on the person's PATH, or "".
func (p layout) program(name string) string {
	found, _ := proc.LookPath(name, p.env)
	return found
}
