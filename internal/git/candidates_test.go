package git

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCandidatesHoldAllThatGitMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, pieces ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	var paths []string
	for range 300 {
		name := func() string { return join(3, "a", "b", "ab", "A", "é", "[", "]", "!", "*", " ", `\`, "#") }
		paths = append(paths, name(), name()+"/"+name(), name()+"/"+name()+"/")
	}
	matching := 0
	for range 200 {
		pattern := join(4, "a", "b", "ab", "é", "*", "**", "/", "?", "[ab]", "[!a]", "[]a]", "[[:upper:]]", "[", "]", `\`, `\[`, " ", "\r", "#")
		want, err := match(t.Context(), []string{pattern}, paths)
		if err != nil {
			t.Fatal(err)
		}
		some := candidates([]string{pattern}, paths)
		if i := slices.IndexFunc(want, func(p string) bool { return !slices.Contains(some, p) }); i >= 0 {
			t.Errorf("%q matches %q, which is no candidate", pattern, want[i])
		}
		matching += min(len(want), 1)
	}
	if matching < 50 {
		t.Errorf("only %d patterns matched anything", matching)
	}
}
