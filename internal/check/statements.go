package check

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rondo/rondo/internal/check/runners"
	"github.com/rondo/rondo/internal/transcript"
)

const (
	statusFile = "statuses"
	// noteFunction writes down the status that a statement starts with, which is
	// that of the one before, and leaves $? as it was. If it cannot, it ends the shell.
	noteFunction = `__rondo_note() { local status=$?; builtin echo "$1 $status" >>%s || exit 125; export %s=$1; return $status; }; `
	// The && keeps "set -e" from acting on the call, and the redirection hides it from "set -x".
	noteCall = `{ __rondo_note %d && :; } 2>/dev/null; `
)

// A script is shell text, prepared so that no top-level statement can fail
// unnoticed. "bash -e" would not do: it passes "false && true", and stops early.
type script struct {
	args []string
	// statements is empty for text of one line, which keeps its meaning.
	statements []statement
}

type statement struct {
	line int
	// text is its first line.
	text string
	// mayFail is set after "set +e", by which the author takes charge of failures.
	mayFail bool
}

// A failure is a statement that did not succeed.
type failure struct{ statement, status int }

var errexit = regexp.MustCompile(`^set\s(?:.*\s)?([-+])(?:[a-zA-Z]*e[a-zA-Z]*|o\s+errexit)\b`)

func plainScript(text string) script {
	return script{args: []string{"bash", "-o", "pipefail", "-c", "--", text}}
}

// newScript adds no line to the text, so the shell's messages keep their line numbers.
func newScript(text, scratch string) script {
	if !strings.Contains(strings.TrimSpace(text), "\n") {
		return plainScript(text)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		// Bash will explain the error. Should it accept the text, -e is the next best thing.
		return plainScript("set -e; " + text)
	}
	if len(file.Stmts) == 0 || file.Stmts[0].Pos().Line() == file.Stmts[len(file.Stmts)-1].Pos().Line() {
		return plainScript(text)
	}
	var (
		rewritten  strings.Builder
		statements []statement
		copied     uint
		mayFail    bool
	)
	fmt.Fprintf(&rewritten, noteFunction, runners.Quote(filepath.Join(scratch, statusFile)), runners.StatementVariable)
	for i, stmt := range file.Stmts {
		start := stmt.Pos().Offset()
		source := text[start:min(stmt.End().Offset(), uint(len(text)))]
		// A call would overwrite PIPESTATUS, so its reader counts as part of the statement before.
		if i > 0 && strings.Contains(source, "PIPESTATUS") {
			continue
		}
		rewritten.WriteString(text[copied:start])
		fmt.Fprintf(&rewritten, noteCall, len(statements))
		copied = start
		if match := errexit.FindStringSubmatch(source); match != nil {
			mayFail = match[1] == "+"
		}
		firstLine, _, _ := strings.Cut(source, "\n")
		statements = append(statements, statement{line: int(stmt.Pos().Line()), text: firstLine, mayFail: mayFail})
	}
	s := plainScript(rewritten.String() + text[copied:])
	s.statements = statements
	return s
}

// failures lists the statements that failed, given the shell's exit code.
func (s script) failures(scratch *os.Root, exit int) (failures []failure, err error) {
	last := 0
	if len(s.statements) > 0 {
		file, err := runners.OpenPlain(scratch, statusFile)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		for lines := bufio.NewScanner(file); lines.Scan(); {
			var next, status int
			if _, err := fmt.Sscan(lines.Text(), &next, &status); err != nil || next <= last || next >= len(s.statements) {
				continue
			}
			if status != 0 && !s.statements[last].mayFail {
				failures = append(failures, failure{last, status})
			}
			last = next
		}
	}
	if exit != 0 {
		failures = append(failures, failure{last, exit})
	}
	return failures, nil
}

// describe names a failed statement of a script that has several.
func (s script) describe(f failure) string {
	stmt := s.statements[f.statement]
	return fmt.Sprintf("exit %d on line %d (%s)", f.status, stmt.line, transcript.Head(stmt.text, 60))
}
