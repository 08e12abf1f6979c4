package runners

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A buildTool leaves JUnit reports in each module. They are read only if the
// tool is seen to run, since another check may be writing them.
type buildTool struct {
	name, program string
	// reports matches the report files, which lie below the folder outputs of their module.
	reports, outputs string
	// skipsTests is set if the tool does not run tests again while their reports are up to date.
	skipsTests bool
	// These match its output.
	runs, notCompiled, noneMatched, noSources, crashed *regexp.Regexp
}

var maven = buildTool{
	name: "maven", program: "mvn", reports: "**/target/*-reports/TEST-*.xml", outputs: "target",
	runs:        regexp.MustCompile(`^\[INFO\] Scanning for projects`),
	notCompiled: regexp.MustCompile(`^\[ERROR\] COMPILATION ERROR`),
	noneMatched: regexp.MustCompile(`^\[ERROR\] .*No tests (were executed|matching pattern)`),
	noSources:   regexp.MustCompile(`^\[INFO\] No tests to run`),
	crashed:     regexp.MustCompile(`^\[ERROR\] .*The forked VM terminated`),
}

var gradle = buildTool{
	name: "gradle", program: "gradle", reports: "**/build/test-results/*/TEST-*.xml", outputs: "build", skipsTests: true,
	runs:        regexp.MustCompile(`^\d+ actionable tasks?: `),
	notCompiled: regexp.MustCompile(`^> Compilation (failed|error)`),
	noneMatched: regexp.MustCompile(`^> No tests found for given includes`),
	noSources:   regexp.MustCompile(`^(> Task )?\S*:test NO-SOURCE`),
	crashed:     regexp.MustCompile(`^> Process 'Gradle Test Executor \d+' finished with`),
}

var (
	gradleUpToDate = regexp.MustCompile(`^(?:> Task )?(\S*):(\w*[tT]est) UP-TO-DATE`)
	asksForTests   = regexp.MustCompile(`[ :](test|verify)( |$)`)
)

func (b buildTool) attach(p *plan) {
	p.wrappers[b.program] = func(c *call) int { return c.tee(b.newParser(c.origin, c.record())) }
	p.parsers[b.name] = b.newParser
}

type buildParser struct {
	buildTool
	origin
	emit  emitFunc
	began time.Time

	seen, unfinished bool
	// marks holds what the output showed, by kind.
	marks map[kind]bool
	// upToDate holds the report folders of the tasks that Gradle did not need to run.
	upToDate map[string]bool
}

func (b buildTool) newParser(at origin, emit emitFunc) parser {
	p := &buildParser{buildTool: b, origin: at, emit: emit, began: time.Now(), marks: map[kind]bool{}, upToDate: map[string]bool{}}
	// This also finds ./mvnw and ./gradlew, which print nothing with -q.
	p.seen = regexp.MustCompile(`(^|[\s/])` + b.program + `w?(\s|$)`).MatchString(at.command)
	if p.seen && b.skipsTests {
		// If this fails, the old reports are still told apart by their age.
		_ = removeReports(at.tree, b.reports)
	}
	return p
}

func (p *buildParser) line(text string) {
	// Every line of every check comes here, and the patterns are slow on long ones.
	if text == "" || !strings.ContainsAny(text[:1], "[>:") && !strings.Contains(text, " actionable task") {
		return
	}
	switch match := gradleUpToDate.FindStringSubmatch(text); {
	case match != nil && p.skipsTests && len(p.upToDate) < maxTasks:
		module := strings.ReplaceAll(match[1], ":", "/")
		p.upToDate[filepath.Join(p.folder, module, "build/test-results", match[2])] = true
	case p.runs.MatchString(text):
		p.seen = true
	case p.notCompiled.MatchString(text):
		p.marks[unloaded] = true
	case p.noneMatched.MatchString(text):
		p.marks[foundNone] = true
	case p.noSources.MatchString(text) && asksForTests.MatchString(p.command):
		p.marks[finished] = true
	case p.crashed.MatchString(text):
		p.unfinished = true
	}
}

// maxTasks bounds the memory that a flood of output can take.
const maxTasks = 10_000

func (p *buildParser) end() {
	if !p.seen {
		return
	}
	started := false
	start := func() {
		if !started {
			started = true
			p.emit.start(p.name)
		}
	}
	err := eachReport(p.tree, p.reports, func(root *os.Root, path string) error {
		info, err := root.Lstat(path)
		if err != nil || info.ModTime().Before(p.began) && !p.upToDate[filepath.Join(p.tree, filepath.Dir(path))] {
			return err
		}
		start()
		module := ("/" + path)[:strings.LastIndex("/"+path, "/"+p.outputs+"/")]
		return readReport(root, path, filepath.Join(p.tree, module), p.emit)
	})
	if !started && err == nil && !p.unfinished && len(p.marks) == 0 {
		// It only built.
		return
	}
	start()
	if p.marks[unloaded] {
		p.emit.file(unloaded, p.folder)
	}
	if p.marks[foundNone] {
		p.emit.mark(foundNone)
	}
	// A report that cannot be read has broken off.
	if err == nil && !p.unfinished {
		p.emit.mark(finished)
	}
}
