package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const greenXML = `<testsuite><testcase classname="t" name="a"/><testcase classname="t" name="c"><skipped/></testcase></testsuite>`

func TestWhatAReportSays(t *testing.T) {
	for xml, want := range map[string]string{
		"\ufeff" + `<?xml version="1.0" encoding="utf-8"?>` + greenXML: "ok; passed |t|a; skipped |t|c",
		`<testsuite><testcase name="b"><failure/></testcase><testcase name="b"/></testsuite>`: "1 test failed, only tests failed; " +
			"failed ||b; passed ||b",
		`<testsuites><testsuite name="x"><testcase classname="test" name="a"/></testsuite>
		<testsuite name="y" file="y.js"><testcase classname="test" name="a"/></testsuite></testsuites>`: "ok; passed |x|a; passed y.js|y|a",
		"<testsuite><testcase name='a'><system-out>\x1b[31m\x00</system-out></testcase></testsuite>":   "ok; passed ||a",
		"<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase name='caf\xe9'/></testsuite>": "ok; passed ||café",
		"<?xml version='1.0' encoding='us-ascii'?><testsuite><testcase name='a'/></testsuite>":         "ok; passed ||a",
		`<testsuite><testcase name="user 0b1d6a5e-7c1f-4e0a-9a57-3f2c8d41e6b9 at 0xc000012345"/></testsuite>`: "ok; " +
			"passed ||user <id> at <id>",
		`<testsuite><testcase name="a"><skipped type="todo"/><failure/></testcase></testsuite>`: "no test ran, no tests; " +
			"skipped ||a",
		`<testsuite><testcase name="a.test.js"><failure/></testcase></testsuite>`: "the tests in a.test.js did not load, only tests failed; " +
			"unloaded a.test.js",
	} {
		r := newRunner(t)
		r.write(t, "source", xml)
		c := command(`cp source r.xml`)
		c.Report = "r.xml"
		if got := strings.Join(summarize(r.must(t, c)), "; "); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", xml, got, want)
		}
	}
}

func TestWhereReportsAreFound(t *testing.T) {
	outside := t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "r.xml"), []byte(greenXML), 0o644); err != nil {
		t.Fatal(err)
	}
	const two = `cp green out/a.xml; cp green out/deep/b.xml`
	for _, tc := range []struct {
		report, run, unreadable string
		tests                   int
	}{
		{report: "out/r.xml", run: `cp green out/r.xml`, tests: 2},
		{report: "out", run: two, tests: 4},
		{report: "out/*.xml", run: two, tests: 2},
		{report: "**/?.xml", run: two, tests: 4},
		{report: "new/", run: `mkdir new; cp green new/a.xml`, tests: 2},
		{report: "out", run: `true`, unreadable: "wrote no report"},
		{report: "out/r.xml", run: `true`, unreadable: "wrote no report"},
		{report: "out/[", run: `true`, unreadable: "syntax error"},
		{report: "go-test-json", run: `true`, unreadable: "no events"},
		{report: "out", run: `head -c 30 green >out/r.xml`, unreadable: "cannot be read"},
		{report: "out", run: `cp green out/a.xml; : >out/b.xml`, unreadable: "cannot be read", tests: 2},
		{report: "out/r.xml", run: `mkfifo out/r.xml`, unreadable: "not a plain file"},
		{report: "out/r.xml", run: `dd of=out/r.xml bs=1 seek=70000000 count=0`, unreadable: "over 64 MiB"},
		{report: "out/r.xml", run: `ln -s ` + outside + `/r.xml out/r.xml`, unreadable: "escapes"},
		{report: "out/r.xml", run: `mv out old; ln -s ` + outside + ` out`, unreadable: "escapes"},
	} {
		r := newRunner(t)
		r.write(t, "green", greenXML)
		r.must(t, command(`mkdir -p out/deep; cp green out/r.xml; echo '<project/>' >out/deep/pom.xml`))
		c := command(tc.run)
		c.Report = tc.report
		got, err := r.check(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		if got.Passed != (tc.unreadable == "") || got.Flaky || got.NoTests ||
			!strings.Contains(got.Report.Unreadable, tc.unreadable) || len(got.Report.Tests) != tc.tests {
			t.Errorf("%s after %s: got %+v, %+v", tc.report, tc.run, got, got.Report)
		}
		if !r.must(t, command(`find . -name pom.xml | grep .`)).Passed {
			t.Errorf("%s: a file that is no report was removed", tc.report)
		}
	}
	if _, err := os.Stat(filepath.Join(outside, "r.xml")); err != nil {
		t.Errorf("a rerun removed a file outside the tree: %v", err)
	}
}

func TestTooManyTestsFailTheCheck(t *testing.T) {
	const count = "9000000000"
	c := command(`echo running ` + count + ` tests; echo "test result: ok. ` + count + ` passed; 0 failed; 0 ignored; 0 measured"`)
	got := newRunner(t).must(t, c)
	if got.Passed || !strings.Contains(got.Report.Unreadable, "16 MiB") {
		t.Errorf("got %q", got.Cause)
	}
}

func TestACheckMayBeAllowedToRunNoTests(t *testing.T) {
	c := command(`echo '<testsuite/>' >r.xml`)
	c.Report = "r.xml"
	if got := newRunner(t).must(t, c); got.Passed || !got.NoTests {
		t.Errorf("got %+v", got)
	}
	c.MayRunNoTests = true
	if got := newRunner(t).must(t, c); !got.Passed {
		t.Errorf("got %+v", got)
	}
}
