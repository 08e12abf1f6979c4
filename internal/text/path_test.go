package text

import "testing"

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		name, folder string
		want         bool
	}{
		{"a", "a", true}, {"a/b", "a", true}, {"/a/b", "/a/", true}, {"/a", "/", true},
		{"ab", "a", false}, {"a", "a/b", false}, {"a", "", false}, {"b/a", "a", false},
	} {
		if got := Within(c.name, "other", c.folder); got != c.want {
			t.Errorf("Within(%q, %q) = %v", c.name, c.folder, got)
		}
	}
}
