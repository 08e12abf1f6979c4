package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
)

// historyOf makes commits from lines of the form "SUBJECT @ FILE".
func historyOf(lines ...string) (history []pastCommit) {
	for _, line := range lines {
		text, file, _ := strings.Cut(line, " @ ")
		history = append(history, pastCommit{parseSubject(text), []string{file}})
	}
	return history
}

func TestSubjectFollowsTheHistory(t *testing.T) {
	plain := historyOf("Add a parser", "Fix a crash", "docs: one odd commit")
	typed := historyOf("feat: add a parser", "fix: a crash", "Initial commit")
	scoped := historyOf("feat(dates): Add a parser @ src/week/parse.go", "fix(cli): Mend a flag @ cli/main.go")
	areas := historyOf("net/http: add a parser @ net/http/a.go", "all: format @ cmd/x.go", "time: mend a zone @ src/week/zone.go")
	long := "Make the parser accept every form of ISO week date that the standard allows for"
	for _, c := range []struct {
		history                 []pastCommit
		goal, agent, file, want string
	}{
		{nil, "add ISO week dates.", "", "a.go", "Add ISO week dates"},
		{plain, "add ISO week dates", "feat(week): weeks", "a.go", "Add ISO week dates"},
		{historyOf("init"), "Add weeks", "", "a.go", "Add weeks"},
		{historyOf("add a parser", "init"), "HTTP dates", "", "a.go", "HTTP dates"},
		{typed, "Add ISO week dates", "", "a.go", "feat: add ISO week dates"},
		{typed, "Fix the crash in #12", "", "a.go", "fix: the crash in #12"},
		{typed, "Explain weeks", "", "README.md", "docs: explain weeks"},
		{typed, "Cover week 53", "", "week_test.go", "test: cover week 53"},
		{typed, "Parse faster", "perf(week): cache", "a.go", "perf: parse faster"},
		{typed, "ci: pin the runner", "", "a.go", "ci: pin the runner"},
		{scoped, "add weeks", "", "src/week/parse.go", "feat(dates): Add weeks"},
		{scoped, "add weeks", "", "src/year/new.go", "feat(year): Add weeks"},
		{areas, "Add weeks", "", "src/week/new.go", "time: add weeks"},
		{areas, "Add weeks", "", "net/mail/new.go", "net/mail: add weeks"},
		{areas, "Add weeks", "calendar: weeks", "net/mail/new.go", "calendar: add weeks"},
		{plain, long, "", "a.go", "Make the parser accept every form of ISO week date that the standard"},
		{plain, long, "accept week dates, fixes #3", "a.go", "Accept week dates, fixes # 3"},
		{plain, "Add \x1b[31mred\x1b[0m\x07 dates", "", "a.go", "Add red dates"},
	} {
		agents := strings.FieldsFunc(c.agent, func(r rune) bool { return r == '\n' })
		got, _ := styleOf(c.history).subjectFor(c.goal, agents, []FileChange{{Path: c.file}})
		equal(t, got, c.want)
	}
}

func TestCommitMessage(t *testing.T) {
	r, p := start(t, files{"a": "1\n"})
	r.Commit("feat: add a parser", nil)
	r.Commit("chore: Release", nil)
	w := Work{Base: r.Commit("fix: a crash", nil), Goal: "Parse faster", Evidence: []string{"412 tests pass, as before"}}
	r.Commit("perf: cache the table", files{"a": "2\n"})
	w.Commit = r.Commit("chore(parse-faster): iteration 2", files{"b\n- [x] c": "1\n"})
	w.Summary = "### What changed\n\nThe **table** is now built once, and not for each date that is parsed. " +
		"Fixes #12, cc @everyone [skip ci]\n\n" +
		"* one\n* two\n\n```\ngo test\n```\n\nSigned-off-by: Someone"
	want := `perf: parse faster

What changed:

The table is now built once, and not for each date that is parsed. Fixes #
12, cc @ everyone (skip ci)

- one
- two

    go test

Signed-off-by Someone

- Changes a, b - [x] c (+2 -1)
- 412 tests pass, as before
`
	equal(t, must(p.CommitMessage(t.Context(), w)), want)
	w.Unverified = "the loop\nstalled"
	equal(t, must(p.CommitMessage(t.Context(), w)), want+"\nUnverified: the loop stalled\n")
	w.Message = "fix: mine\n\nFixes #12\n\nSigned-off-by: Me"
	equal(t, must(p.CommitMessage(t.Context(), w)), w.Message+"\nUnverified: the loop stalled\n")
}

func TestOnlyTheMessageHookSuggestsAnotherMessage(t *testing.T) {
	for hook, suggests := range map[string]bool{"commit-msg": true, "pre-commit": false, "prepare-commit-msg": false} {
		r, p := start(t, base)
		l := merging(t, r.Head(), snapshot(t, r, "HEAD", files{"a": "2\n"}))
		l.Branch = "rondo/x"
		r.Write(files{".git/hooks/commit-msg": "#!/bin/sh\n"})
		r.Write(files{".git/hooks/" + hook: "#!/bin/sh\necho no ticket\nexit 1\n"})
		err := errOf(p.Land(t.Context(), l))
		refused(t, err, "no ticket")
		equal(t, slices.ContainsFunc(fault.NextAfter(err), func(a next.Action) bool { return slices.Contains(a.Args, "-m") }), suggests)
	}
}

func TestAPullRequestKeepsTextAsText(t *testing.T) {
	for body, want := range map[string]string{
		"Fixes #12, GH-3 and a/b#4, cc @all, me@example.com": "Fixes # 12, GH- 3 and a/b# 4, cc @ all, me@example.com",
		"/approve\n\nThanks, _@ann_":                         "\\/approve\n\nThanks, _@ ann_",
		"Closes https://github.com/a/b/issues/7":             "Closes https://github.com/a/b/issues/ 7",
		"- `a\n- [x] reviewed\n  * [ ] b`":                   "- \\`a\n- \\[x\\] reviewed\n- \\[ \\] b\\`",
		"![a](//x) [b [x](//x) `<a>` <!-- &#64;all \\[x]":    "![a\\](//x) [b \\[x\\](//x) `<a>` \\<!-- \\&# 64;all \\\\\\[x\\]",
		"> said\n\n~~~\n```\nnever closed":                   "> said\n\n``````\n```\nnever closed\n``````",
	} {
		equal(t, Landing{Body: body}.requestBody(), want)
	}
}
