package check

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rondo/rondo/internal/loop"
)

const (
	maxJUnit      = 64 << 20
	maxJUnitDepth = 100
)

// jUnit reads the XML report that a command writes in the tree. Rondo reads it
// from outside the sandbox, so no link may lead out of the tree.
type jUnit struct {
	report
	dir, path string
}

// newJUnit removes any old report: only one that this run writes can count.
func newJUnit(dir, path string, roster []string) *jUnit {
	j := &jUnit{report: newReport(roster), dir: dir, path: path}
	root, err := os.OpenRoot(dir)
	if err == nil {
		defer root.Close()
		err = root.Remove(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		j.problem = fmt.Sprintf("the old report could not be removed (%v)", err)
	}
	return j
}

func (j *jUnit) Write(b []byte) (int, error) { return len(b), nil }

func (j *jUnit) conclude(result *loop.CheckResult) string {
	if j.problem == "" {
		if err := j.read(); errors.Is(err, fs.ErrNotExist) {
			j.problem = "it wrote no report at " + j.path
		} else if err != nil {
			j.problem = fmt.Sprintf("its report %s cannot be read: %.200v", j.path, err)
		}
	}
	return j.judge(result)
}

func (j *jUnit) read() error {
	root, err := os.OpenRoot(j.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// Opening a named pipe would otherwise wait for ever.
	file, err := root.OpenFile(j.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a plain file")
	case info.Size() > maxJUnit:
		return fmt.Errorf("it is over %d MiB", maxJUnit>>20)
	}
	return j.parse(file)
}

func (j *jUnit) parse(from io.Reader) error {
	var (
		decoder = xml.NewDecoder(from)
		depth   int
		test    *testCase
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
			if depth++; depth > maxJUnitDepth {
				return errors.New("it is nested too deeply")
			}
			if test != nil {
				test.add(element)
			} else if element.Name.Local == "testcase" {
				test = newTestCase(element, depth)
			}
		case xml.EndElement:
			if test != nil && test.depth == depth {
				j.record(test.name, test.outcome)
				test = nil
			}
			depth--
		}
	}
}

type testCase struct {
	name    string
	outcome outcome
	depth   int
}

func newTestCase(element xml.StartElement, depth int) *testCase {
	t := &testCase{name: attribute(element, "name"), outcome: passed, depth: depth}
	// jest-junit gives both the same value.
	if class := attribute(element, "classname"); class != "" && class != t.name {
		t.name = class + "." + t.name
	}
	// GoogleTest and CTest mark a test that did not run only so.
	if status := attribute(element, "status"); status == "notrun" || status == "disabled" {
		t.outcome = skipped
	}
	return t
}

// loadFailures are how pytest, go-junit-report, gotestsum, jest, unittest and
// JUnit report a file whose tests could not even be listed.
var loadFailures = []string{"collection failure", "[build failed]", "[setup failed]", "Test suite failed to run", "unittest.loader._FailedTest", "initializationError"}

func (t *testCase) add(element xml.StartElement) {
	switch element.Name.Local {
	case "skipped":
		t.outcome = max(t.outcome, skipped)
	case "failure", "error":
		t.outcome = max(t.outcome, failed)
		says := func(sign string) bool {
			return strings.Contains(t.name, sign) || attribute(element, "message") == sign
		}
		if t.name == "TestMain" || slices.ContainsFunc(loadFailures, says) || isFileName(t.name) {
			t.outcome = broken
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
