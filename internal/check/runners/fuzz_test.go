package runners

import (
	"strings"
	"testing"
)

// Code under test writes what these parsers read, so it can be anything.

func FuzzJUnit(f *testing.F) {
	f.Add(`<testsuite name="s"><testcase classname="c" name="a"><failure/></testcase><testcase name="b"><skipped/></testcase></testsuite>`)
	f.Add("<?xml version='1.0' encoding='ISO-8859-1'?><testsuites><testcase name='\x1b\xe9'/>")
	f.Fuzz(func(t *testing.T, report string) {
		tests := 0
		_ = parseJUnit(strings.NewReader(report), "", func(event) { tests++ })
		if elements := strings.Count(report, "<"); tests > elements {
			t.Errorf("%d tests were read from %d elements", tests, elements)
		}
	})
}

func FuzzGoTest(f *testing.F) {
	f.Add(`{"Action":"run","Package":"p","Test":"TestA"}` + "\n" + `{"Action":"pass","Package":"p","Test":"TestA"}` +
		"\nFAIL\tq [build failed]")
	f.Fuzz(func(t *testing.T, output string) {
		passes := 0
		p := &goParser{emit: func(e event) {
			if e.Kind == passed {
				passes++
			}
		}}
		for line := range strings.Lines(output) {
			p.line(line)
		}
		if events := strings.Count(output, "{"); passes > events {
			t.Errorf("%d tests passed in %d events", passes, events)
		}
	})
}
