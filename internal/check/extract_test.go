package check

import (
	"fmt"
	"strings"
	"testing"
)

func extractOf(output string, hidden ...string) string {
	r, e := Runner{Hidden: &Quotes{}, Env: []string{"API_TOKEN=0123456789abcdefghij"}}, &extract{}
	for _, content := range hidden {
		r.Hidden.Add([]byte(content))
	}
	_, _ = e.Write([]byte(output))
	return r.feedback(nil, e)
}

func TestAFailureInTheMiddleOfPassesIsKept(t *testing.T) {
	var out strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&out, "=== RUN   TestError%d\n--- PASS: TestError%d (0.00s)\n", i, i)
		if i == 2500 {
			out.WriteString("    week_test.go:9: got 52, want 53\n--- FAIL: TestWeek (0.00s)\n")
		}
	}
	got := extractOf(out.String() + "FAIL\n")
	for _, want := range []string{
		"=== RUN   TestError0\n", "got 52, want 53\n--- FAIL: TestWeek", "lines left out]", "TestError4999 (0.00s)\nFAIL",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
	if len(got) > maxExtract+200 {
		t.Errorf("%d bytes", len(got))
	}
}

func TestClippingALineLeavesNoHalfOfASecret(t *testing.T) {
	if got := extractOf(strings.Repeat("x", maxShownLine-15) + "0123456789abcdefghij"); strings.Contains(got, "01234") {
		t.Errorf("got %q", got)
	}
}

func TestQuotesOfHiddenFilesAreLeftOut(t *testing.T) {
	long := `CASES = {"2020-W53-7": "2021-01-03", "2009-W01-1": "2008-12-29", "2004-W53-6": "2005-01-01", "1981-W53-7": "1982-01-03"}`
	hidden := "\ufeffimport weeks\r\n" + long + "\r\ndef test_week():\r\n\tn = 53\r\n" +
		"\tassert parse(\"2020-W53\") > n\r\n\texpect(parse('x')).toBe(53);\n}\n"
	for _, quote := range []string{
		`    def test_week():`,
		`        n = 53`,
		`>       assert parse("2020-W53") > n`,
		`E       n = 53`,
		`    > 12 |     expect(parse('x')).toBe(53);`,
		`      11 |   n = 53`,
		"\x1b[90m 12 |\x1b[39m \x1b[36mexpect\x1b[39m(parse(\x1b[32m'x'\x1b[39m)).toBe(53);",
		`week_test.py:1:import weeks`,
		`FAILED t.py - assert parse("2020-W53") > n (1 of 2)`,
		`{"Output":"\tassert parse(\"2020-W53\") \u003e n\n"}`,
		long[:50] + "...",
		"..." + long[30:],
		strings.Repeat("x", maxShownLine-10) + `assert parse("2020-W53") > n`,
	} {
		if got := extractOf("before\n"+quote+"\nafter", hidden); got != "before\n[1 line left out]\nafter" {
			t.Errorf("%q gave %q", quote, got)
		}
	}
	for _, line := range []string{
		`E       assert 52 > 53`, `FAILED t.py::test_week`, `week_test.go:9: got {52}, want {53}`, `when n = 53 it broke`,
	} {
		if got := extractOf(line, hidden); got != line {
			t.Errorf("%q gave %q", line, got)
		}
	}
}
