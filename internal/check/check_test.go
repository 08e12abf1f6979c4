package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

func newRunner(t *testing.T) Runner {
	return Runner{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir()}}
}

const testTimeout = 5 * time.Minute

func command(run string) Check {
	return Check{ID: 1, Command: spec.Command{Run: run, Timeout: spec.Duration(testTimeout)}}
}

func (r Runner) must(t *testing.T, c Check) loop.CheckResult {
	t.Helper()
	result, err := r.once(t.Context(), c, 1)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (r Runner) write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(r.Dir, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestVerdicts(t *testing.T) {
	for _, tc := range []struct {
		run, expect, cause, extract string
		feedback                    spec.Feedback
	}{
		{run: `echo fine; cat`},
		{run: `echo a; echo b >&2; printf c; exit 3`, cause: "exit 3", extract: "a\nb\nc"},
		{run: `false | tail`, cause: "exit 1"},
		{run: `no-such-program 2>/dev/null`, cause: "exit 127"},
		{run: `kill -9 $$`, cause: "signal 9 (killed)"},
		{run: `printf '\033[31mred\033[0m\r\n'; false`, cause: "exit 1", extract: "red"},
		{run: `echo detail; false`, feedback: spec.FeedbackSentence, cause: "exit 1"},
		{run: `echo start; echo 12 passed; seq 100000`, expect: `^\d+ passed$`},
		{run: `echo no tests`, expect: `passed`, cause: "the output was not as expected", extract: "The output must match: passed\n\nno tests"},
		{run: `echo passed; false`, expect: `passed`, cause: "exit 1", extract: "passed"},
	} {
		c := command(tc.run)
		c.Expect, c.Feedback = tc.expect, tc.feedback
		got := newRunner(t).must(t, c)
		if got.Passed != (tc.cause == "") || got.Cause != tc.cause || got.Extract != tc.extract {
			t.Errorf("%s: got %+v", tc.run, got)
		}
	}
}

func TestEachTopLevelStatementMustSucceed(t *testing.T) {
	for _, tc := range []struct{ run, cause, extract string }{
		{run: "false; true"},
		{run: "# one line of code\nfalse; true\n"},
		{run: "false\necho later", cause: "exit 1 on line 1 (false)", extract: "later"},
		{run: "true\nfalse && true\ntrue", cause: "exit 1 on line 2 (false && true)"},
		{run: "true\n! true; true", cause: "exit 1 on line 2 (! true;)"},
		{run: "false\nexit 0", cause: "exit 1 on line 1 (false)"},
		{run: "true\nexit 3\necho never", cause: "exit 3 on line 2 (exit 3)"},
		{run: "true\nexit 0\nfalse"},
		{run: "false\necho $? $LINENO", cause: "exit 1 on line 1 (false)", extract: "1 2"},
		{run: "set -e\nfalse\necho never", cause: "exit 1 on line 2 (false)"},
		{run: "set +e\nfalse\ntest $? = 1"},
		{run: "set +e\nfalse\nset -e\nfalse && true\ntrue", cause: "exit 1 on line 4 (false && true)"},
		{run: "set -x\nfalse", cause: "exit 1 on line 2 (false)", extract: "+ false"},
		{run: "false | true\ntest ${PIPESTATUS[1]} = 0"},
		{run: "mkdir a # why\ncd a\nf() {\n false\n cat\n}\nf <<EOF >b; true\nfalse\nEOF\n>c grep false ../a/b\nfalse ||\n true"},
	} {
		r := newRunner(t)
		if got := r.must(t, command(tc.run)); got.Cause != tc.cause || got.Extract != tc.extract {
			t.Errorf("%q: got %+v", tc.run, got)
		}
		failed, err := newRunner(t).Setup(t.Context(), []string{tc.run}, testTimeout)
		if err != nil || (failed == nil) != (tc.cause == "") {
			t.Errorf("%q as a setup step: got %+v, %v", tc.run, failed, err)
		}
		if left, _ := os.ReadDir(proc.Getenv(r.Env, "TMPDIR")); len(left) > 0 {
			t.Errorf("%q left %v", tc.run, left)
		}
	}
}

func TestATimeLimitFailsEvenAnExitOfZero(t *testing.T) {
	c := command(`trap 'exit 0' TERM; sleep 600 & wait`)
	c.Timeout = spec.Duration(100 * time.Millisecond)
	if got := newRunner(t).must(t, c); got.Passed || got.Cause != "stopped after 100ms" {
		t.Errorf("got %+v", got)
	}
}

func TestACancelledRoundHasNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := newRunner(t)
	r.Sink = func(e transcript.Entry) {
		if e.Kind == transcript.Output {
			cancel()
		}
	}
	got, err := r.Checks(ctx, []Check{command(`echo ready; sleep 600`)})
	if !errors.Is(err, context.Canceled) || got != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestChecksAreSandboxed(t *testing.T) {
	machinetest.Sandbox(t)
	r := newRunner(t)
	r.Policy = &sandbox.Policy{}
	if got := r.must(t, command(`touch file`)); got.Passed {
		t.Error("a check wrote outside its policy")
	}
	if got := r.must(t, command("false\ntrue")); got.Passed {
		t.Error("a failed line was lost, because its status could not be written")
	}
}

func TestAPanicInACheckIsTheRoundsError(t *testing.T) {
	r := newRunner(t)
	r.Sink = func(e transcript.Entry) {
		if e.Kind == transcript.Output {
			panic("a bug")
		}
	}
	if _, err := r.Checks(t.Context(), []Check{command("echo hello")}); !errors.Is(err, panics.ErrBug) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedSetupStepIsTheLast(t *testing.T) {
	r := newRunner(t)
	got, err := r.Setup(t.Context(), []string{`echo 1 >log`, `echo 2 >>log; echo broke; exit 4`, `echo 3 >>log`}, time.Minute)
	log, _ := os.ReadFile(filepath.Join(r.Dir, "log"))
	if err != nil || got.Exit != 4 || got.Extract != "broke" || string(log) != "1\n2\n" {
		t.Errorf("got %+v, %v, log %q", got, err, log)
	}
}

func TestRound(t *testing.T) {
	// Each of the parallel pair blocks until the other has opened the pipe.
	checks := []Check{
		command(`echo hi >pipe`), command(`false`), command(`cat pipe`),
		command(`test -e seen || { touch seen; false; }`), command(`sleep 1; false`),
	}
	checks[0].Parallel, checks[2].Parallel = true, true
	checks[1].PassedBefore, checks[3].PassedBefore = true, true
	r := newRunner(t)
	r.must(t, command(`mkfifo pipe`))
	got, err := r.Checks(t.Context(), checks)
	if err != nil {
		t.Fatal(err)
	}
	var summary []string
	for _, c := range got {
		summary = append(summary, fmt.Sprint(c.Passed, c.Reran, c.Flaky))
	}
	want := []string{"true false false", "false true false", "true false false", "false true true", "false false false"}
	if !slices.Equal(summary, want) {
		t.Errorf("passed, reran, flaky: got %q", summary)
	}
}

func TestMeasurementsAndSharedReportsRunAlone(t *testing.T) {
	parallel := func(report string, samples int) Check {
		return Check{Command: spec.Command{Parallel: true, Report: report}, Samples: samples}
	}
	got := batches([]Check{
		{}, parallel("r.xml", 0), parallel("", 3), parallel("./r.xml", 0), parallel("", 0), parallel("*.xml", 0),
	})
	if fmt.Sprint(got) != "[[0] [1 4] [2] [3] [5]]" {
		t.Errorf("got %v", got)
	}
}

func TestMeasuring(t *testing.T) {
	for _, tc := range []struct{ run, pick, want string }{
		{`echo x >>n; echo 99; wc -l <n`, "", "[1 2]"},
		{`printf '3 runs: \033[1m12.5\033[0m ms\r\n\n'`, "", "[12.5 12.5]"},
		{`echo delta -1.5e3`, "", "[-1500 -1500]"},
		{`echo run-5`, "", "[5 5]"},
		{`echo .25`, "", "[0.25 0.25]"},
		{`echo done...25`, "", "[25 25]"},
		{`echo 1,234,567 bytes.`, "", "[1.234567e+06 1.234567e+06]"},
		{`echo 1,5`, "", "[]"},
		{`echo 7; echo done`, "", "[]"},
		{`echo 7; false`, "", "[]"},
		{`test -e ran || { touch ran; echo 7; }`, "", "[]"},
		{`echo 8 ns/op; echo 9 ns/op; echo ok 1.2s`, `(\S+) ns/op`, "[9 9]"},
		{`echo NaN ns/op`, `(\S+) ns/op`, "[]"},
		{`echo 7`, `(\S+) ns/op`, "[]"},
	} {
		c := command(tc.run)
		c.Samples, c.Pick = 2, tc.pick
		got, err := newRunner(t).check(t.Context(), c)
		if err != nil || fmt.Sprint(got.Values) != tc.want || got.Passed != (tc.want != "[]") {
			t.Errorf("%s: got %+v, %v", tc.run, got, err)
		}
	}
}

func TestAGateGivesItsOutput(t *testing.T) {
	gate := func(run string) loop.CheckResult {
		result, err := newRunner(t).Gate(t.Context(), command(run))
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	if got := gate(`echo 3 new`); !got.Passed || got.Extract != "3 new" {
		t.Errorf("got %+v", got)
	}
	if got := gate(`echo none; false`); got.Passed || got.Reran || got.Extract != "none" {
		t.Errorf("got %+v", got)
	}
	a, again, b := gate(`seq 99999; echo a`).Extract, gate(`seq 99999; echo a`).Extract, gate(`seq 99999; echo b`).Extract
	if a != again || a == b || len(a) > maxGateOutput+100 {
		t.Errorf("long outputs end in %q, %q and %q", a[len(a)-50:], again[len(again)-50:], b[len(b)-50:])
	}
}

func TestTheSinkGetsWholeCharacters(t *testing.T) {
	var got strings.Builder
	s := &stream{sink: func(e transcript.Entry) {
		if !utf8.ValidString(e.Text) {
			t.Errorf("chunk %q", e.Text)
		}
		got.WriteString(e.Text)
	}}
	for _, b := range []byte("é✓😀!") {
		_, _ = s.Write([]byte{b})
	}
	if got.String() != "é✓😀!" {
		t.Errorf("got %q", got.String())
	}
}

func TestHugeOutputIsNeverHeld(t *testing.T) {
	const size = 200 << 20
	for name, source := range map[string]string{"one line": `cat /dev/zero`, "many lines": `yes ` + strings.Repeat("x", 500)} {
		t.Run(name, func(t *testing.T) {
			var before, now runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			r, seen := newRunner(t), 0
			r.Sink = func(e transcript.Entry) {
				seen += len(e.Text)
				if seen > size && now.HeapAlloc == 0 {
					runtime.GC()
					runtime.ReadMemStats(&now)
				}
			}
			got := r.must(t, command(fmt.Sprintf(`%s | head -c %d; echo; echo the end; exit 1`, source, size)))
			if seen < size || now.HeapAlloc > before.HeapAlloc+4<<20 {
				t.Errorf("streamed %d bytes; the heap went from %d to %d", seen, before.HeapAlloc, now.HeapAlloc)
			}
			if len(got.Extract) > maxExtract+200 || !strings.HasSuffix(got.Extract, "the end") {
				t.Errorf("extract: %q", got.Extract)
			}
		})
	}
}
