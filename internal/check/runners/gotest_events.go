package runners

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/rondo/rondo/internal/results"
)

// newGoOutputParser reads events that did not come through the wrapper.
func newGoOutputParser(at origin, emit emitFunc) parser {
	p := &goParser{emit: emit, folder: at.folder, modules: map[string]string{}}
	if content, err := readPlain(at.folder, "go.mod"); err == nil {
		p.modules[modfile.ModulePath(content)] = at.folder
	}
	return p
}

func readPlain(folder, name string) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := OpenPlain(root, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

type goEvent struct{ Action, Package, Test, Output string }

func decodeGoEvent(line []byte) (e goEvent, ok bool) {
	ok = bytes.HasPrefix(line, []byte(`{"`)) && json.Unmarshal(line, &e) == nil
	return e, ok && e.Action != "" && (e.Package != "" || strings.HasPrefix(e.Action, "build-"))
}

var goOutcomes = map[string]kind{"pass": passed, "fail": failed, "skip": skipped}

// buildFailure matches how Go before 1.24 reports a package that does not build, even with -json.
var buildFailure = regexp.MustCompile(`^FAIL\t(\S+) \[(?:build|setup) failed\]`)

type goParser struct {
	emit          emitFunc
	folder, files string
	modules       map[string]string
	// open holds the packages that have not ended. It is nil until the run has started.
	open       map[string]*goPackage
	held       budget
	unfinished bool
}

type goPackage struct {
	folder                    string
	running                   map[string]bool
	ran, failed, printedTotal bool
}

func (p *goParser) start() {
	p.open = map[string]*goPackage{}
	p.emit.start(goName)
}

func (p *goParser) line(text string) {
	if e, ok := decodeGoEvent([]byte(text)); ok {
		p.event(e)
	} else if match := buildFailure.FindStringSubmatch(text); match != nil {
		p.event(goEvent{Action: "fail", Package: match[1]})
	}
}

func (p *goParser) event(e goEvent) {
	if p.open == nil {
		p.start()
	}
	pkg := p.open[e.Package]
	if pkg == nil {
		if e.Package == "" || !p.held.take(results.ID{File: e.Package}) {
			return
		}
		pkg = &goPackage{folder: p.folderOf(e.Package), running: map[string]bool{}}
		p.open[e.Package] = pkg
	}
	outcome, ends := goOutcomes[e.Action]
	switch {
	case e.Test == "" && ends:
		p.endPackage(pkg, outcome)
		delete(p.open, e.Package)
	case e.Test == "":
		pkg.printedTotal = pkg.printedTotal || strings.HasSuffix(e.Output, "PASS\n") || strings.HasSuffix(e.Output, "FAIL\n")
	case ends:
		pkg.ran = true
		pkg.failed = pkg.failed || outcome == failed
		delete(pkg.running, e.Test)
		p.emit(event{outcome, results.ID{File: pkg.folder, Name: e.Test}})
	// A benchmark begins like a test, but is never said to pass.
	case e.Action == "run" && !strings.HasPrefix(e.Test, "Benchmark") && p.held.take(results.ID{Name: e.Test}):
		pkg.ran = true
		pkg.running[e.Test] = true
	}
}

func (p *goParser) endPackage(pkg *goPackage, outcome kind) {
	// The program ended in the middle of these.
	for name := range pkg.running {
		p.emit(event{failed, results.ID{File: pkg.folder, Name: name}})
	}
	switch {
	case outcome == failed && !pkg.ran && p.lacksCode(pkg.folder):
		p.emit.mark(foundNone)
	case outcome == failed && !pkg.ran:
		p.emit.file(unloaded, pkg.folder)
	case outcome == failed && (!pkg.failed || !pkg.printedTotal):
		p.emit.mark(errored)
	case outcome == passed && !pkg.printedTotal && (pkg.ran || !mayRunNothing(pkg.folder)):
		p.unfinished = true
	case !pkg.ran:
		p.emit.file(empty, pkg.folder)
	}
}

func (p *goParser) end() {
	if p.open != nil && len(p.open) == 0 && !p.unfinished {
		p.emit.mark(finished)
	}
}

// folderOf returns a package's folder, or its import path if that is unknown.
func (p *goParser) folderOf(path string) string {
	switch {
	case path == "command-line-arguments":
		path = filepath.Dir(p.files)
	case !strings.HasPrefix(path, "."):
		for module := path; module != "." && module != "/"; module = filepath.Dir(module) {
			if dir, ok := p.modules[module]; ok {
				return filepath.Join(dir, strings.TrimPrefix(path, module))
			}
		}
		return path
	}
	if filepath.IsAbs(path) {
		return path
	}
	// Go names a pattern that it could not resolve as it was given.
	return filepath.Join(p.folder, strings.TrimSuffix(path, "/..."))
}

// lacksCode reports whether the command named a package that has not been written yet.
func (p *goParser) lacksCode(folder string) bool {
	return filepath.IsAbs(folder) && len(p.modules) > 0 && len(goFiles(folder, "*.go")) == 0
}

func goFiles(folder, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(folder), pattern)
	return names
}

var (
	testMain  = regexp.MustCompile(`(?ms)^func TestMain\(.*?^}`)
	earlyExit = regexp.MustCompile(`\bos\.Exit\(0\)|\breturn\b`)
)

// mayRunNothing reports whether a package's TestMain can end without running the
// tests, as many do when a database is missing. Go prints the same for that as
// for an exit in the code under test.
func mayRunNothing(folder string) bool {
	return slices.ContainsFunc(goFiles(folder, "*_test.go"), func(name string) bool {
		source, _ := readPlain(folder, name)
		return earlyExit.Match(testMain.Find(source))
	})
}
