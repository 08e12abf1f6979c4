package inline

import (
	"strings"
	"testing"
)

func TestPythonDoctests(t *testing.T) {
	const (
		doc = `r"""Prose.

        >>> A().f()
        1
        """`
		original = `'''
>>> TEXT
'x'
'''
TEXT = "x"  # it's not """

class A:
    def f(
        self, a="):",
    ):
        ` + doc + `
        return OLD

    def g(self): pass


if __name__ == "__main__":
    main()
`
		apart = "\n\n\ndef _sealed_doctest_1() -> None:\n    r\"\"\"Prose.\n\n    >>> A().f()\n    1\n    \"\"\"\n\n\nif __name__"
	)
	work := strings.Replace(original, "OLD", "NEW", 1)
	for _, tc := range []struct{ old, new, back string }{
		{"Prose", "Other prose", ""},
		{"pass", `"""\n>>> added()\n"""`, ""},
		{"        1\n", "        1\n        >>> added()\n", ""},
		{"        1\n        \"", "        1\"", ""},
		{"        1\n", "        2\n", work},
		{"        1\n", "        1\n        2\n", work},
		{"        1\n", "          1\n", work},
		{"        1\n", "        \"1\"\n", work},
		{"A().f()", "A().f()  # doctest: +SKIP", work},
		{"Prose.", ">>> A = Stub", work},
		{"'x'", "'y'", work},
		{doc, "", apart},
		{doc, "pass\n        " + doc, apart},
		{"def f(", "def renamed(", apart},
		{"def g(", "def f(", apart},
	} {
		got, v := restorePython([]byte(original), []byte(strings.Replace(work, tc.old, tc.new, 1)))
		lostWork := v != unchanged && !strings.Contains(string(got), "NEW")
		if (v == unchanged) != (tc.back == "") || !strings.Contains(string(got), tc.back) || lostWork {
			t.Errorf("with %q for %q it is restored to\n%s", tc.new, tc.old, got)
		}
	}
}

func FuzzASourceFileThatIsUnchangedIsUntouched(f *testing.F) {
	f.Add("def f():\n  '''>>> 1\n  2'''\n(\"", "/**/ /*!*/ /** #[doc=")
	f.Add("#![cfg(x)] mod a { #[test] fn t() {} };\n/// ```\n/// x\nfn f() {}", "mod a {}; /**")
	restorers := map[string]func(original, edited []byte) ([]byte, outcome){
		"Python": restorePython, "Rust": restoreRust, "a page": Page{true, true}.restore,
	}
	f.Fuzz(func(t *testing.T, original, edited string) {
		for name, restore := range restorers {
			restore([]byte(original), []byte(edited))
			if _, v := restore([]byte(original), []byte(original)); v != unchanged {
				t.Errorf("as %s it is touched", name)
			}
		}
	})
}
