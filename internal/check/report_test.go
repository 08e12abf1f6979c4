package check

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/loop"
)

const mixedXML = "\ufeff" + `<?xml version="1.0" encoding="utf-8"?>
<testsuites><testsuite name="s">
<testcase classname="t" name="a"><system-out>fine</system-out></testcase>
<testcase classname="t" name="b"><failure message="no">trace</failure></testcase>
<testcase classname="t" name="b"/>
<testcase classname="t" name="c"><skipped/></testcase>
<testcase classname="" name="tests.test_x"><error message="collection failure"/></testcase>
</testsuite></testsuites>`

const greenXML = `<testsuite><testcase classname="t" name="a"/><testcase classname="t" name="c"><skipped/></testcase></testsuite>`

func TestJUnit(t *testing.T) {
	outside := t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "r.xml"), []byte(greenXML), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ run, roster, cause, extract, tests string }{
		{run: `cp green out/r.xml`, tests: "t.a"},
		{run: `cp green out/r.xml`, roster: "t.a"},
		{run: `cp mixed out/r.xml`, cause: "2 tests failed", extract: "Failed:\n  t.b\n  tests.test_x", tests: "t.a t.b"},
		{run: `cp green out/r.xml`, roster: "t.a t.b t.c", cause: "2 tests did not run", extract: "not run:\n  t.b\n  t.c"},
		{run: `cp green out/r.xml; false`, roster: "t.a", cause: "exit 1"},
		{run: `true`, cause: "wrote no report"},
		{run: `echo '<testsuite/>' >out/r.xml`, cause: "no test that ran"},
		{run: `head -c 60 green >out/r.xml`, cause: "cannot be read"},
		{run: `mkfifo out/r.xml`, cause: "not a plain file"},
		{run: `dd of=out/r.xml bs=1 seek=70000000 count=0`, cause: "over 64 MiB"},
		{run: `ln -s ` + outside + `/r.xml out/r.xml`, cause: "escapes"},
		{run: `rmdir out; ln -s ` + outside + ` out`, cause: "escapes"},
	} {
		r := newRunner(t)
		r.write(t, "green", greenXML)
		r.write(t, "mixed", mixedXML)
		r.must(t, command(`mkdir out; cp green out/r.xml`)) // a stale report
		c := command(tc.run)
		c.Report, c.Roster = "out/r.xml", strings.Fields(tc.roster)
		got, err := r.check(t.Context(), c)
		if err != nil || got.Passed != (tc.cause == "") || got.Flaky || !strings.Contains(got.Cause, tc.cause) ||
			!strings.Contains(got.Extract, tc.extract) || strings.Join(got.Tests, " ") != tc.tests {
			t.Errorf("%s: got %+v, %v", tc.run, got, err)
		}
	}
	if _, err := os.Stat(filepath.Join(outside, "r.xml")); err != nil {
		t.Errorf("a rerun removed a file outside the tree: %v", err)
	}
}

func TestARealGoSuiteThatExitsEarlyFails(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	r := newRunner(t)
	r.Env = append(r.Env, "HOME="+r.Dir, "GOCACHE="+strings.TrimSpace(string(cache)), "TEST_TELEMETRY_DIR="+os.DevNull)
	r.write(t, "go.mod", "module m\n")
	r.write(t, "m_test.go", `package m
import ("os"; "testing")
func TestMain(m *testing.M) { if os.Getenv("EARLY") == "" { m.Run() } }
func TestA(t *testing.T) { t.Run("sub", func(*testing.T) {}) }
func TestB(t *testing.T) { if os.Getenv("FIXED") == "" { t.Error("got", 50+2) } }
func TestC(t *testing.T) { t.Skip() }
`)
	goTest := func(vars string, roster []string) loop.CheckResult {
		c := command(vars + " go test -json -vet=off -count=1 .")
		c.Report, c.Roster = loop.ReportGoTest, roster
		return r.must(t, c)
	}
	baseline := goTest("", nil)
	if !slices.Equal(baseline.Tests, []string{"m.TestA", "m.TestA/sub", "m.TestB"}) ||
		!strings.Contains(baseline.Extract, "  m.TestB\n") || !strings.Contains(baseline.Extract, "m_test.go:5: got 52\n") {
		t.Errorf("baseline: %+v", baseline)
	}
	if got := goTest("EARLY=1", baseline.Tests); got.Exit != 0 || got.Cause != "3 tests did not run" {
		t.Errorf("early exit: %+v", got)
	}
	if got := goTest("FIXED=1", baseline.Tests); !got.Passed {
		t.Errorf("fixed: %+v", got)
	}
}

func TestAGoTestThatNeverEndsHasFailed(t *testing.T) {
	g := newGoTest(nil, io.Discard)
	_, _ = io.WriteString(g, `{"Action":"pass","Package":"m","Test":"TestA"}
{"Action":"run","Package":"m","Test":"BenchmarkA"}
{"Action":"run","Package":"m","Test":"TestB"}`)
	if cause := g.conclude(&loop.CheckResult{}); cause != "1 test failed" {
		t.Errorf("got %q", cause)
	}
}

func FuzzJUnit(f *testing.F) {
	f.Add(mixedXML)
	f.Add(greenXML)
	f.Fuzz(func(t *testing.T, text string) {
		// What passes with no roster must pass with its own, and fail with more.
		judge := func(roster []string) (result loop.CheckResult, ok bool) {
			j := &jUnit{report: newReport(roster)}
			ok = j.parse(strings.NewReader(text)) == nil && j.judge(&result) == ""
			return result, ok
		}
		if result, ok := judge(nil); ok {
			_, same := judge(result.Tests)
			_, more := judge(append(result.Tests, "\x00"))
			if !same || more || !strings.Contains(text, "testcase") {
				t.Errorf("tests %q: own roster %v, longer one %v", result.Tests, same, more)
			}
		}
	})
}

func FuzzGoTest(f *testing.F) {
	f.Add(`{"Action":"run","Package":"m","Test":"T"}`+"\nnoise\n"+`{"Action":"output","Output":"FAIL\n"}`+"\n"+`{"Action":"pass","Package":"m","Test":"T"}`, uint(20))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		// Where the pipe happens to cut the output must not matter.
		read := func(chunks ...string) string {
			var result loop.CheckResult
			output := &extract{}
			g := newGoTest(nil, output)
			for _, chunk := range chunks {
				_, _ = io.WriteString(g, chunk)
			}
			return g.conclude(&result) + strings.Join(result.Tests, " ") + Runner{}.feedback([]reader{g}, output)
		}
		cut %= uint(len(text) + 1)
		if whole, split := read(text), read(text[:cut], text[cut:]); whole != split {
			t.Errorf("whole: %q\nsplit: %q", whole, split)
		}
	})
}
