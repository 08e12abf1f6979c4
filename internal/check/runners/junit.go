package runners

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/rondo/rondo/internal/results"
)

const (
	junitName     = "JUnit XML"
	maxJUnitDepth = 100
)

// findReports returns the files that a path or glob names. A folder stands for the XML files below it.
func findReports(root *os.Root, pattern string) (paths []string, err error) {
	matches := []string{filepath.Clean(pattern)}
	if _, err := root.Lstat(pattern); err != nil && strings.ContainsAny(pattern, "*?[") {
		matches, err = glob(root, ".", strings.Split(matches[0], "/"))
		if err != nil {
			return nil, err
		}
	}
	for _, match := range matches {
		info, err := root.Lstat(match)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case info.IsDir():
			below, _ := glob(root, match, []string{"**", "*.xml"})
			paths = append(paths, below...)
		default:
			paths = append(paths, match)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// glob matches the parts of a pattern below a folder. The part "**" stands for any number of folders.
func glob(root *os.Root, folder string, parts []string) (matches []string, err error) {
	if len(parts) == 0 {
		return []string{folder}, nil
	}
	entries, _ := readDir(root, folder)
	if parts[0] == "**" {
		matches, err = glob(root, folder, parts[1:])
	}
	for _, entry := range entries {
		rest := parts[1:]
		matched, badPattern := filepath.Match(parts[0], entry.Name())
		if parts[0] == "**" {
			rest = parts
			matched = entry.IsDir() && entry.Name() != ".git" && entry.Name() != "node_modules"
		}
		if matched {
			var below []string
			below, badPattern = glob(root, filepath.Join(folder, entry.Name()), rest)
			matches = append(matches, below...)
		}
		err = cmp.Or(err, badPattern)
	}
	return matches, err
}

// removeReports makes sure that only a report which this run writes can count.
// A folder or a glob may take in other files, so only JUnit reports are removed.
func removeReports(tree, pattern string) error {
	err := eachReport(tree, pattern, func(root *os.Root, path string) error {
		if name, _ := rootElement(root, path); path != filepath.Clean(pattern) && !isReport(name) {
			return nil
		}
		return root.Remove(path)
	})
	if err != nil {
		return fmt.Errorf("the old report could not be removed (%w)", err)
	}
	return nil
}

func eachReport(tree, pattern string, do func(root *os.Root, path string) error) error {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return err
	}
	defer root.Close()
	paths, err := findReports(root, pattern)
	if err != nil {
		return fmt.Errorf("%s: %w", pattern, err)
	}
	for _, path := range paths {
		if err := do(root, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func isReport(rootElement string) bool { return strings.HasPrefix(rootElement, "testsuite") }

// rootElement returns the name of a file's first element.
func rootElement(root *os.Root, path string) (string, error) {
	file, err := OpenPlain(root, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	for decoder := newXMLDecoder(file); ; {
		token, err := decoder.Token()
		if element, ok := token.(xml.StartElement); ok || err != nil {
			return element.Name.Local, err
		}
	}
}

func readReports(tree, pattern string, emit emitFunc) error {
	count := 0
	emit.start(junitName)
	defer emit.mark(finished)
	err := eachReport(tree, pattern, func(root *os.Root, path string) error {
		named := path == filepath.Clean(pattern)
		switch name, err := rootElement(root, path); {
		// It may be a report that broke off, so it is not passed over.
		case err != nil && (named || filepath.Ext(path) == ".xml"):
			return err
		case !named && !isReport(name):
			return nil
		}
		count++
		return readReport(root, path, "", emit)
	})
	switch {
	case err != nil:
		return fmt.Errorf("its report cannot be read: %.300s", err.Error())
	case count == 0:
		return fmt.Errorf("%w at %s", errNoReport, pattern)
	}
	return nil
}

// readReport gives folder as the File of each test for which the report names none.
func readReport(root *os.Root, path, folder string, emit emitFunc) error {
	file, err := OpenPlain(root, path)
	if err != nil {
		return err
	}
	defer file.Close()
	return parseJUnit(file, folder, emit)
}

func newXMLDecoder(from io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(withoutControls{from})
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder
}

// withoutControls turns control characters into spaces. XML forbids them, but
// runners copy them from what tests print.
type withoutControls struct{ io.Reader }

func (r withoutControls) Read(b []byte) (int, error) {
	n, err := r.Reader.Read(b)
	for i, c := range b[:n] {
		if c < ' ' && !bytes.ContainsRune([]byte("\t\n\r"), rune(c)) {
			b[i] = ' '
		}
	}
	return n, err
}

func parseJUnit(from io.Reader, folder string, emit emitFunc) error {
	var (
		decoder = newXMLDecoder(from)
		// open holds the elements that have begun and not ended.
		open []xml.StartElement
		test *testCase
	)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch element := token.(type) {
		case xml.StartElement:
			open = append(open, element)
			switch {
			case len(open) > maxJUnitDepth:
				return errors.New("it is nested too deeply")
			case test != nil:
				test.add(element)
			case element.Name.Local == "testcase":
				test = newTestCase(open, folder)
			}
		case xml.EndElement:
			if test != nil && test.depth == len(open) {
				emit(test.event)
				test = nil
			}
			open = open[:len(open)-1]
		}
	}
}

type testCase struct {
	event
	depth int
	// todo is set for a Node test that may fail.
	todo bool
}

// newTestCase takes a testcase element, after the elements that enclose it.
func newTestCase(open []xml.StartElement, folder string) *testCase {
	element := open[len(open)-1]
	t := &testCase{event: event{passed, results.ID{File: folder, Name: attribute(element, "name")}}, depth: len(open)}
	var suites []string
	for _, e := range open {
		t.File = cmp.Or(attribute(e, "file"), t.File)
		if e.Name.Local == "testsuite" {
			suites = append(suites, attribute(e, "name"))
		}
	}
	// Node gives every test the class "test", and jest-junit repeats the name there.
	t.Suite = attribute(element, "classname")
	if t.Suite == "" || t.Suite == "test" || t.Suite == t.Name {
		t.Suite = strings.Join(suites, " > ")
	}
	// GoogleTest and CTest mark a test that did not run only so.
	if status := attribute(element, "status"); status == "notrun" || status == "disabled" {
		t.Kind = skipped
	}
	return t
}

// loadFailures are how pytest, go-junit-report, gotestsum, jest, unittest and
// JUnit report a file whose tests could not even be listed.
var loadFailures = []string{
	"collection failure", "[build failed]", "[setup failed]", "Test suite failed to run", "unittest.loader._FailedTest", "initializationError",
}

func (t *testCase) add(element xml.StartElement) {
	switch element.Name.Local {
	case "skipped":
		t.todo = attribute(element, "type") == "todo"
		if t.Kind == passed || t.todo {
			t.Kind = skipped
		}
	case "failure", "error":
		says := func(sign string) bool {
			return strings.Contains(t.Name, sign) || strings.Contains(t.Suite, sign) || attribute(element, "message") == sign
		}
		switch {
		case t.todo, t.Kind == unloaded:
		case isFileName(t.Name):
			t.event = event{unloaded, results.ID{File: t.Name}}
		case t.Name == "TestMain" || slices.ContainsFunc(loadFailures, says):
			t.event = event{unloaded, results.ID{File: cmp.Or(t.File, ".")}}
		default:
			t.Kind = failed
		}
	}
}

// isFileName knows the name under which Vitest and Node's own runner report a
// file that failed to load.
func isFileName(name string) bool {
	return !strings.Contains(name, " ") &&
		slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}, filepath.Ext(name))
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// withoutKnown takes out of the runs from report files the tests that their
// runner has also told of. Reports often put the suite in front of a name.
func withoutKnown(runs []*Run, known *results.Report) []*Run {
	type key struct {
		name    string
		outcome results.Outcome
	}
	left := map[key]int{}
	for _, test := range known.Tests {
		left[key{strings.TrimSpace(test.Name), test.Outcome}]++
	}
	for _, run := range runs {
		run.Tests = slices.DeleteFunc(run.Tests, func(test results.Test) bool {
			for name, more := strings.TrimSpace(test.Name), true; more; _, name, more = strings.Cut(name, " ") {
				if k := (key{name, test.Outcome}); left[k] > 0 {
					left[k]--
					return true
				}
			}
			return false
		})
		if len(known.Unloaded) > 0 {
			run.Unloaded = nil
		}
	}
	return runs
}

// errNoReport is for a runner that ended before it wrote its report, as one does when the code does not build.
var errNoReport = errors.New("it wrote no report")
