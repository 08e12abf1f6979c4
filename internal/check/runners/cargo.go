package runners

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/results"
)

const cargoName = "cargo test"

// cargo reads the output of "cargo test", which has no other stable format.
type cargo struct{}

func (cargo) attach(p *plan) {
	p.wrappers["cargo"] = wrapCargo
	p.parsers[cargoName] = func(at origin, emit emitFunc) parser {
		return &cargoParser{emit: emit, folder: at.folder, ordered: true}
	}
}

func wrapCargo(c *call) int {
	has := func(args ...string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return slices.Contains(args, arg) })
	}
	switch command := cargoCommand(c.args); {
	// These print the lines of "cargo test" too, but not for every test.
	case command == "bench", command == "nextest":
		emit := c.record()
		emit.start(cargoName)
		emit.mark(ignored)
	case (command == "test" || command == "t") && !has("--no-run", "--list", "--help", "-h", "--format", "--format=json"):
		p := &cargoParser{emit: c.record(), folder: c.folder, ordered: outputsJoined()}
		p.start()
		if names := wantedCargoTests(); len(names) > 0 {
			p.emit.mark(partial)
			if !has("--") {
				c.args = append(c.args, "--")
			}
			c.args = append(c.args, names...)
		}
		return c.tee(p)
	}
	return c.passThrough()
}

// wantedCargoTests returns the filters that select the wanted tests, or none if cargo cannot select them all by name.
func wantedCargoTests() (names []string) {
	tests, _ := wantedTests()
	for _, id := range tests {
		if filepath.Ext(id.File) != ".rs" || id.Name == "" || strings.Contains(id.Name, " ") {
			return nil
		}
		names = append(names, id.Name)
	}
	return names
}

func cargoCommand(args []string) string {
	for i, arg := range args {
		isValue := i > 0 && slices.Contains([]string{"--color", "--config", "-C", "-Z"}, args[i-1])
		if !isValue && !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") {
			return arg
		}
	}
	return ""
}

var (
	cargoTarget  = regexp.MustCompile(`^ +(?:Running (?:unittests )?(.+) \(.*/([^/]+)-[0-9a-f]+\)|Doc-tests (\S+))$`)
	cargoRunning = regexp.MustCompile(`^running (\d+) tests?$`)
	// With --nocapture, what tests print can come before and after it.
	cargoTest    = regexp.MustCompile(`test (\S+|\S+ - .*?\(line \d+\))(?: - should panic| - compile fail| - compile)? \.\.\. (ignored)?`)
	cargoSummary = regexp.MustCompile(`^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured`)
	cargoDocTest = regexp.MustCompile(`^(\S+) - (.*?) ?\(line \d+\)$`)
)

type cargoParser struct {
	emit   emitFunc
	folder string
	// ordered is set if cargo's lines and those of the test programs came through
	// one pipe. Only then can a test be matched with its target.
	ordered bool

	started, unfinished, benchmarks bool
	target                          results.ID
	program                         *cargoProgram
	held                            budget
	// failure is set from a failed test until cargo has reported its program as failed.
	failure bool
}

// A cargoProgram is the test program that is running.
type cargoProgram struct {
	announced int
	names     []string
	outcomes  map[string]kind
	// inFailures is set once it has begun to print the output of failed tests.
	inFailures bool
}

func (p *cargoParser) start() {
	if !p.started {
		p.started = true
		p.emit.start(cargoName)
	}
}

func (p *cargoParser) line(text string) {
	// Every line of every check comes here, so most are passed over without a pattern.
	if !p.started && !strings.HasPrefix(text, " ") && !strings.HasPrefix(text, "running ") {
		return
	}
	if match := cargoTarget.FindStringSubmatch(text); match != nil && p.ordered {
		p.unfinished = p.unfinished || p.program != nil
		p.program = nil
		p.failure = false
		p.target = results.ID{File: match[1], Suite: match[2] + match[3]}
		return
	}
	if p.program != nil {
		p.programLine(text)
		return
	}
	switch match := cargoRunning.FindStringSubmatch(text); {
	case match != nil && !p.benchmarks:
		p.start()
		p.program = &cargoProgram{announced: number(match[1]), outcomes: map[string]kind{}}
	case strings.HasPrefix(text, "    Finished "):
		p.benchmarks = strings.Contains(text, "`bench`") && !p.started
	case strings.HasPrefix(text, "error: could not compile "), strings.HasPrefix(text, "error: failed to run custom build command"):
		p.emit.file(unloaded, p.folder)
	case strings.HasPrefix(text, "error: no test target named"):
		p.emit.mark(foundNone)
	// A target with a harness of its own has failed.
	case strings.HasPrefix(text, "error: test failed") && p.ordered && !p.failure:
		p.emit.mark(errored)
	}
}

func (p *cargoParser) programLine(text string) {
	program := p.program
	if match := cargoSummary.FindStringSubmatch(text); match != nil {
		totals := map[kind]int{passed: number(match[1]) + number(match[4]), failed: number(match[2]), skipped: number(match[3])}
		// Another summary is part of a test's output.
		if totals[passed]+totals[failed]+totals[skipped] == program.announced {
			p.endProgram(totals)
		}
		return
	}
	if text == "failures:" || text == "successes:" {
		program.inFailures = text == "failures:"
		return
	}
	// The list of failures is more reliable than the word after a name.
	if name, indented := strings.CutPrefix(text, "    "); indented && program.inFailures && program.outcomes[name] != "" {
		program.outcomes[name] = failed
	}
	if program.inFailures || len(program.names) == program.announced {
		return
	}
	for _, match := range cargoTest.FindAllStringSubmatch(text, -1) {
		if p.held.take(results.ID{Name: match[1]}) {
			program.names = append(program.names, match[1])
			program.outcomes[match[1]] = passed
			if match[2] != "" {
				program.outcomes[match[1]] = skipped
			}
		}
	}
}

func (p *cargoParser) endProgram(totals map[kind]int) {
	program := p.program
	p.program = nil
	p.failure = p.failure || totals[failed] > 0
	target := results.ID{File: filepath.Join(p.folder, p.target.File), Suite: p.target.Suite}
	counted := map[kind]int{}
	for _, name := range program.names {
		counted[program.outcomes[name]]++
	}
	// With --quiet, it prints a dot for each test.
	if len(program.names) != program.announced || counted[failed] != totals[failed] {
		emitTotals(p.emit, target, totals)
		return
	}
	if program.announced == 0 && p.target.File != "" {
		p.emit.file(empty, target.File)
	}
	for _, name := range program.names {
		id := target
		id.Name = name
		if match := cargoDocTest.FindStringSubmatch(name); match != nil {
			id.File = filepath.Join(p.folder, match[1])
			id.Name = strings.TrimSpace(match[2] + " (doc test)")
		}
		p.emit(event{program.outcomes[name], id})
	}
}

func (p *cargoParser) end() {
	if !p.unfinished && p.program == nil {
		p.emit.mark(finished)
	}
}

// number reads digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
