package main

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"text/template"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed templates
var templates embed.FS

// project is a generated project with a real suite. Each part is a source file and a file of tests.
type project struct {
	template string
	parts    int
}

func goProject(parts int) project   { return project{"templates/go.txtar", parts} }
func nodeProject(parts int) project { return project{"templates/node.txtar", parts} }

// part is what a template is filled with.
type part struct {
	Name, Package string
	// Changed gives the part one more function, and a test of it.
	Changed bool
}

func (p project) write(dir string, n int, changed bool) {
	var archive bytes.Buffer
	values := part{Name: fmt.Sprint("part", n), Package: fmt.Sprint("group", n/6), Changed: changed}
	check(must(template.ParseFS(templates, p.template)).Execute(&archive, values))
	for _, file := range txtar.Parse(archive.Bytes()).Files {
		path := filepath.Join(dir, file.Name)
		check(os.MkdirAll(filepath.Dir(path), 0o755))
		check(os.WriteFile(path, file.Data, 0o644))
	}
}

// generate commits the project, and then a change to each of its first few parts. It returns the commits of the changes.
func (w *world) generate(p project, changes int) (commits []string) {
	for n := range p.parts {
		p.write(w.Project, n, false)
	}
	w.sh("git init -q; git add -A; git commit -qm Start")
	for n := range changes {
		p.write(w.Project, n, true)
		w.git("commit", "-qam", fmt.Sprint("Extend part", n))
		commits = append(commits, w.git("rev-parse", "--short", "HEAD"))
	}
	return commits
}

// rewindTo puts the branch back on a commit and runs the tests, which warms the person's caches. It returns their command.
func (w *world) rewindTo(commit string) (tests string) {
	w.git("reset", "-q", "--hard", commit)
	tests = w.testCommand()
	w.sh(tests)
	return tests
}
