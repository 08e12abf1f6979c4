package git_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func TestMatch(t *testing.T) {
	paths := strings.Fields("a_test.go src/tests/b.go tests tests/deep/c.go tests/keep.go :colon !bang")
	for _, tc := range []struct{ patterns, want string }{
		{"tests/", "src/tests/b.go tests/deep/c.go tests/keep.go"},
		{"/tests", "tests tests/deep/c.go tests/keep.go"},
		{"tests/ !tests/keep.go", "src/tests/b.go tests/deep/c.go"},
		{"*.go !tests/ c.go", "a_test.go tests/deep/c.go"},
		{"!tests/keep.go /tests/", "tests/deep/c.go tests/keep.go"},
		{"* !*.go !!bang", "tests :colon"},
		{"nothing", ""},
	} {
		got, err := git.Match(t.Context(), strings.Fields(tc.patterns), paths)
		if err != nil || strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %q, %v; want %s", tc.patterns, got, err, tc.want)
		}
	}
}

func TestAPathsPatternMatchesNoOther(t *testing.T) {
	paths := []string{"a*", "ab", "sub/ab", "[a]b", `a\b`, "#a", "!a", "a ", "a", "é\n"}
	for _, path := range paths {
		got, err := git.Match(t.Context(), []string{loop.PatternFor(path)}, paths)
		if err != nil || !slices.Equal(got, []string{path}) {
			t.Errorf("%q: got %q, %v", path, got, err)
		}
	}
}

func TestMatchCommit(t *testing.T) {
	r := gittest.New(t, gittest.Files{"a.go": "", "tests/b.go": "", "tests/keep.go": ""})
	r.Write(gittest.Files{".gitignore": "a.go", ".git/info/exclude": "a.go"})
	r.Git("update-index", "--add", "--cacheinfo", git.ModeSubmodule+","+r.Head()+",sub/tests")
	got, err := r.Repo().MatchCommit(t.Context(), r.Git("write-tree"), []string{"tests/", "!tests/keep.go"})
	if want := []string{"sub/tests", "tests/b.go"}; err != nil || !slices.Equal(git.Paths(got), want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
