package journeys

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/syntax"
)

// notRun lists the commands that no test can run, each with the reason.
var notRun = map[string]string{
	`^(\w+=\S+ |\.ci/offline )*go test `: "these are the tests, which the stage tests of .ci/run runs, with smaller counts",
	`^go run \./bench\b`:                 "the benchmark takes minutes, and needs a quiet machine",
	`^go install \.$`:                    "it writes outside the test; the stage release of .ci/run installs with go install",
	`^\.ci/install-agents `:              "it needs npm's registry; the stage install of .ci/run runs it",
	`^npm install .* axe-core@`:          "it needs npm's registry; the stage install of .ci/run installs the same",
}

func excuseFor(command string) string {
	for pattern := range notRun {
		if regexp.MustCompile(pattern).MatchString(command) {
			return pattern
		}
	}
	return ""
}

type block struct{ language, text string }

// blocksOf returns a page's code blocks, however they are fenced, indented or nested.
func blocksOf(page string) (blocks []block) {
	source := []byte(page)
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if fenced, ok := n.(*ast.FencedCodeBlock); ok && entering {
			blocks = append(blocks, block{string(fenced.Language(source)), string(n.Lines().Value(source))})
		} else if n.Kind() == ast.KindCodeBlock && entering {
			blocks = append(blocks, block{"", string(n.Lines().Value(source))})
		}
		return ast.WalkContinue, nil
	})
	return blocks
}

var (
	dataLanguages = []string{"go", "json", "markdown", "mermaid", "yaml"}
	listsFlags    = regexp.MustCompile(`^(.*:\n)?\s*-`)
	callsRondo    = regexp.MustCompile(`(?m)^[ $-]*(run: )?rondo `)
)

// commandsOf takes every block for commands, unless it is plainly data or a list of flags.
func commandsOf(t *testing.T, page string) (commands []string) {
	for _, b := range blocksOf(page) {
		data := slices.Contains(dataLanguages, b.language) || listsFlags.MatchString(b.text)
		if data && !callsRondo.MatchString(b.text) {
			continue
		}
		if b.language == "console" {
			b.text = typedIn(b.text)
		}
		script, err := syntax.NewParser().Parse(strings.NewReader(b.text), "")
		if err != nil {
			t.Fatalf("%v in the block\n%s", err, b.text)
		}
		for _, s := range script.Stmts {
			commands = append(commands, b.text[s.Pos().Offset():s.End().Offset()])
		}
	}
	return commands
}

// typedIn returns the lines of a transcript that follow a prompt. The others are output.
func typedIn(transcript string) (typed string) {
	for line := range strings.Lines(transcript) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			typed += command
		}
	}
	return typed
}

func TestEveryCommandShownIsRun(t *testing.T) {
	help, used := helpExamples(), map[string]bool{}
	eachPage(t, func(t *testing.T, path, text string) {
		_, played := scenes[pageName(path)]
		for _, command := range commandsOf(t, text) {
			excuse := excuseFor(command)
			inHelp := pageName(path) == "cli.md" && slices.Contains(help, command)
			used[excuse] = true
			if excuse == "" && !played && !inHelp {
				t.Errorf("nothing runs %s\nGive the page a scene, or the command a reason in notRun", command)
			}
		}
	})
	for pattern, reason := range notRun {
		if !used[pattern] {
			t.Errorf("no page shows %s any more, which is excused since %s", pattern, reason)
		}
	}
}

func TestCommandsAreFoundInAnyBlock(t *testing.T) {
	page := "    one # indented\n\n~~~sh\ntwo \\\n  lines\n~~~\n\n1. Item\n\n   ```text\n   three\n   ```\n\n" +
		"```yaml\nnot: one\n```\n\n```yaml\nrun: rondo four\n```\n\n```console\n$ five\nits (output\n```\n"
	want := []string{"one", "two \\\n  lines", "three", "run: rondo four", "five"}
	if got := commandsOf(t, page); !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}
