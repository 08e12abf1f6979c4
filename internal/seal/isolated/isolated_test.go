package isolated

import (
	"slices"
	"strings"
	"testing"
)

// affected returns "all", the file or package that is affected as a whole, or the names of the tests.
func affected(file, original, edited string) string {
	tests := Affected(file, original, edited)
	if tests == nil {
		return "all"
	}
	var names []string
	for _, id := range tests {
		if id.Name == "" {
			return id.File
		}
		names = append(names, id.Name)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func TestAnEditToAGoTestFile(t *testing.T) {
	const original = "package sum\n\nimport \"testing\"\n\nfunc want() int { return 3 }\n\nfunc TestOld(t *testing.T) { n := want(); n++ }\n"
	added := func(text string) string { return original + text + "\n" }
	for _, c := range []struct{ name, edited, want string }{
		{"a new test", added("func TestNew(t *testing.T) { for i := range 3 { i++ } }"), "TestNew TestOld"},
		{"a new helper and table", added("func other() {}\nvar cases = []int{1}"), "TestOld"},
		{"an edited test", strings.Replace(original, "n++", "n--", 1), "TestOld"},
		{"an edited helper", strings.Replace(original, "3", "4", 1), "sum"},
		{"the file removed, with its helper", "", "sum"},
		{"a build constraint", "//go:build never\n\n" + original, "sum"},
		{"init", added("func init() {}"), "sum"},
		{"TestMain", added("func TestMain(*testing.M) {}"), "sum"},
		{"a variable whose value is computed", added("var _ = patch()"), "sum"},
		{"a method", added("func (Total) String() string { return `3` }"), "sum"},
		{"a name of Go's own", added("func len(any) int { return 3 }"), "sum"},
		{"an import for its effects", strings.Replace(original, "import ", "import _ \"patch\"\nimport ", 1), "sum"},
		{"a test that sets a variable of the package", added("func TestA(*testing.T) { hooks.Sum = nil }"), "sum"},
		{"a test that sets the environment", added("func TestA(*testing.T) { os.Setenv(`A`, `b`) }"), "sum"},
		{"bad syntax", added("func"), "sum"},
	} {
		if got := affected("sum/sum_test.go", original, c.edited); got != c.want {
			t.Errorf("%s affects %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnEditToAPythonTestFile(t *testing.T) {
	const file, original = "test_weeks.py", "import weeks\nweeks.prepare()\n\ndef test_old():\n    assert weeks.last() == 53\n"
	for added, want := range map[string]string{
		"@pytest.mark.slow\ndef test_new(monkeypatch):\n    monkeypatch.setattr(weeks, 'last', int)": file,
		"class TestNew:\n    def test(self):\n        self.seen = {}\n        seen['a'] = 1":         file,
		"CASES = [\n    1,\n]": file,

		"weeks.patch()":                         "all",
		"weeks.last = int":                      "all",
		"def test_a():\n    weeks.last = int":   "all",
		"def test_a(): weeks.TABLE['last'] = 1": "all",
		"def test_a():\n    del weeks.last":     "all",
		"_ = setattr(weeks, 'last', int)":       "all",
		"_ = mock.patch('weeks.last').start()":  "all",
		"@pytest.fixture(autouse=True)":         "all",
		"pytest_plugins = ['patch']":            "all",
		"def test_a():\n    sys.modules.pop(1)": "all",
	} {
		if got := affected(file, original, original+added+"\n"); got != want {
			t.Errorf("%q affects %q, want %q", added, got, want)
		}
	}
	if got := affected(file, original, strings.Replace(original, "weeks.prepare()\n", "", 1)); got != "all" {
		t.Errorf("a removed statement affects %q, want all", got)
	}
}
