package runners

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/results"
)

//go:embed hooks
var hooks embed.FS

const (
	// recordsVariable names the folder for record files. A runner removes it
	// from its environment, so that runners which its tests start are not counted.
	recordsVariable = "RONDO_RECORDS"
	// StatementVariable holds the index of the check's running statement, if it has several.
	StatementVariable = "RONDO_STATEMENT"

	// hooksParent has this name so that Node leaves the hooks out of a project's coverage.
	hooksParent    = "node_modules"
	recordsFolder  = "records"
	wrappersFolder = "bin"
	maxFile        = 64 << 20
)

// Command describes the command that a session observes.
type Command struct {
	// Line is its shell text. Tree is the top of the tree, and Folder the part of it where it starts.
	Line, Tree, Folder string
	Env                []string
	// Scratch is an empty folder that it may write to. The caller removes it.
	Scratch *os.Root
	// GoEvents says that it prints the events of "go test -json".
	GoEvents bool
	// JUnit names the XML reports that it writes: a file, a folder or a glob, from the top of the tree.
	JUnit string
	// Only, if set, lets its runners leave out the other tests.
	Only *results.Part
	// Text gets its output, with the events of "go test -json" turned into their text.
	Text io.Writer
}

// Session observes one run of a command. The command must be given Env, and its
// output must be written to the session.
type Session struct {
	Env []string

	command    Command
	output     lineWriter
	parsers    []parser
	found      collector
	unreadable error
}

// Start installs the hooks and wrappers, and removes old reports.
func Start(c Command) (*Session, error) {
	dir := c.Scratch.Name()
	p := newPlan(dir)
	err := errors.Join(
		os.CopyFS(filepath.Join(dir, hooksParent), hooks), c.Scratch.Mkdir(recordsFolder, 0o700), p.installWrappers(c), writePart(c))
	if err != nil {
		return nil, fmt.Errorf("prepare to read the test results: %w", err)
	}
	s := &Session{command: c, found: collector{names: newNamer(c.Tree, filepath.Dir(dir))}}
	s.output.each = s.line
	s.Env = proc.Setenv(p.withVariables(c.Env),
		"PATH="+filepath.Join(dir, wrappersFolder)+":"+proc.Getenv(c.Env, "PATH"),
		recordsVariable+"="+filepath.Join(dir, recordsFolder),
		StatementVariable+"=0")
	if c.GoEvents {
		p.parsers[goName] = newGoOutputParser
	}
	at := origin{command: c.Line, tree: c.Tree, folder: filepath.Join(c.Tree, c.Folder)}
	for _, name := range slices.Sorted(maps.Keys(p.parsers)) {
		s.parsers = append(s.parsers, p.parsers[name](at, s.found.stream(UnknownStatement)))
	}
	if c.JUnit != "" {
		s.unreadable = removeReports(c.Tree, c.JUnit)
	}
	return s, nil
}

// withVariables returns env with the plan's entries at the start of their lists.
func (p *plan) withVariables(env []string) []string {
	for _, v := range p.variables {
		switch old := proc.Getenv(env, v.name); {
		case old == "":
			env = proc.Setenv(env, v.name+"="+v.entry)
		case !strings.Contains(old, v.entry):
			env = proc.Setenv(env, v.name+"="+v.entry+v.separator+old)
		}
	}
	return env
}

func (s *Session) Write(b []byte) (int, error) { return s.output.Write(b) }

func (s *Session) line(line []byte) {
	if e, ok := decodeGoEvent(line); ok {
		_, _ = io.WriteString(s.command.Text, e.Output)
	} else {
		_, _ = s.command.Text.Write(append(line, '\n'))
	}
	text := plain(line)
	for _, p := range s.parsers {
		p.line(text)
	}
}

// Finish returns each run that was seen, and all of them as one report, which
// is nil if there were none. It is called once the command has ended.
func (s *Session) Finish() ([]*Run, *results.Report) {
	s.output.flush()
	for _, p := range s.parsers {
		p.end()
	}
	fromOutput := s.found.take()
	err := cmp.Or(s.unreadable, s.readRecords())
	runs := s.found.take()
	// A runner that went through its wrapper is in the output as well.
	recorded := merge(runs).Runners
	runs = append(runs, slices.DeleteFunc(fromOutput, func(r *Run) bool { return slices.Contains(recorded, r.Runners[0]) })...)
	runs = slices.DeleteFunc(runs, func(r *Run) bool { return r.ignored })

	if s.command.JUnit != "" && err == nil {
		err = readReports(s.command.Tree, s.command.JUnit, s.found.stream(UnknownStatement))
		runs = append(runs, withoutKnown(s.found.take(), merge(runs))...)
	}
	report := merge(runs)
	if slices.ContainsFunc(runs, func(r *Run) bool { return r.partial }) {
		report.Only = s.command.Only
	}
	switch {
	case err != nil:
		report.Unreadable = err.Error()
		report.Unfinished = report.Unfinished || errors.Is(err, errNoReport)
	case s.found.budget.spent():
		report.Unreadable = tooManyTests
	case s.command.GoEvents && !slices.Contains(report.Runners, goName):
		report.Unreadable = "it printed no events of go test -json"
	case len(runs) == 0:
		return nil, nil
	}
	return runs, report
}

// take returns the runs so far, and forgets them.
func (c *collector) take() []*Run {
	runs := c.runs
	c.runs = nil
	return runs
}

// readRecords reads the files that hooks and wrappers wrote. The name of each
// starts with the index of its statement and a hyphen.
func (s *Session) readRecords() error {
	entries, err := readDir(s.command.Scratch, recordsFolder)
	if err != nil {
		return fmt.Errorf("its test results cannot be read: %w", err)
	}
	for _, entry := range entries {
		file, err := OpenPlain(s.command.Scratch, filepath.Join(recordsFolder, entry.Name()))
		if err != nil {
			return fmt.Errorf("its test results cannot be read: %w", err)
		}
		index, _, _ := strings.Cut(entry.Name(), "-")
		statement, _ := strconv.Atoi(index)
		emit := s.found.stream(statement)
		// A record that breaks off has no last event, so its run stays unfinished.
		for decoder := json.NewDecoder(io.LimitReader(file, maxFile)); ; {
			var e event
			if decoder.Decode(&e) != nil {
				break
			}
			emit(e)
		}
		file.Close()
	}
	return nil
}

// OpenPlain opens a file that a command wrote. Rondo is outside the sandbox, so
// it follows no link out of root, and refuses all but a plain file of bounded size.
func OpenPlain(root *os.Root, path string) (*os.File, error) {
	// Opening a named pipe would otherwise wait for ever.
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a plain file")
	case info.Size() > maxFile:
		err = fmt.Errorf("it is over %d MiB", maxFile>>20)
	default:
		return file, nil
	}
	file.Close()
	return nil, err
}

func readDir(root *os.Root, path string) ([]fs.DirEntry, error) {
	dir, err := root.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

// merge joins runs into one report, in an order that does not depend on timing.
func merge(runs []*Run) *results.Report {
	report := &results.Report{}
	for _, run := range runs {
		report.Runners = append(report.Runners, run.Runners...)
		report.Tests = append(report.Tests, run.Tests...)
		report.Unloaded = append(report.Unloaded, run.Unloaded...)
		report.Empty = append(report.Empty, run.Empty...)
		report.Unfinished = report.Unfinished || run.Unfinished
	}
	for _, list := range []*[]string{&report.Runners, &report.Unloaded, &report.Empty} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	slices.SortFunc(report.Tests, func(a, b results.Test) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Outcome, b.Outcome))
	})
	return report
}
