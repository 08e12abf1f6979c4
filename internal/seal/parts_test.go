package seal

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
)

// A page that is put back has its text twice, which a check of its style refuses.
func TestOnlyTheExamplesThatRunAreLockedInAPage(t *testing.T) {
	pages := files{
		"lib.rs":    `#![doc = include_str!("README.md")]`,
		"README.md": "# Sums\n\n```\nsum();\n```\n",
		"guide.rst": "Sums\n\n>>> 1 + 1\n2\n\n.. note::\n\n    Indented prose.\n",
		"guide.md":  "# Sums\n\n    >>> 1 + 1\n    2\n\nThen:\n\n```\npip install sums\n```\n",
	}
	for _, tc := range []struct {
		page, old, new string
		touched        bool
	}{
		{"README.md", "# Sums\n", "# Sums\n\n```\nadded();\n```\n", false},
		{"README.md", "# Sums\n", "# Sums\n\n>>> quoted\n", false},
		{"README.md", "sum();", "", true},
		{"guide.rst", "Indented", "Other", false},
		{"guide.rst", "2\n", "2\n>>> 2 + 2\n4\n", false},
		{"guide.rst", "Sums\n", ">>> stub()\n", true},
		{"guide.md", "pip install", "uv add", false},
		{"guide.md", "    2", "    3", true},
	} {
		r := gittest.New(t, pages)
		seal := loop.Seal{Originals: r.Commit("More", files{"code": "x"}), Locked: []string{"tests/"}}
		edited := r.Commit("Edit", files{tc.page: strings.Replace(pages[tc.page], tc.old, tc.new, 1)})
		doctest := Checks{List: []Check{{Run: "python -m doctest guide.*"}}}
		if got := must(Restore(t.Context(), r.Repo(), edited, seal, doctest)); (len(got.Touched) > 0) != tc.touched {
			t.Errorf("with %q for %q in %s, touched are %q", tc.new, tc.old, tc.page, got.Touched)
		}
	}
}
