package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAKeptRulesetFollowsTheFiles(t *testing.T) {
	abi := needABI(t)
	for name, tc := range map[string]struct {
		change     func(root string) error
		path, want string
	}{
		"a new sibling": {func(root string) error { return os.WriteFile(root+"/tests/new", nil, 0o644) }, "tests/new", "r"},
		"moved to a hidden path": {func(root string) error {
			return os.Rename(root+"/tests/open", root+"/tests/hidden")
		}, "tests/hidden", ""},
		"a link that leads elsewhere": {func(root string) error {
			_ = os.Remove(root + "/links/secret")
			return os.Symlink("../other", root+"/links/secret")
		}, "other/x", ""},
		"a writable folder made anew": {func(root string) error {
			_ = os.RemoveAll(root + "/deep/temp")
			_ = os.Mkdir(root+"/deep/temp", 0o755)
			return os.WriteFile(root+"/deep/temp/x", nil, 0o644)
		}, "deep/temp/x", "rw"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			touch(t, root, "tests/open", "tests/hidden", "links/x", "first/x", "other/x", "deep/temp/x")
			must(t, os.Symlink("../first", root+"/links/secret"))
			p := Policy{Unreadable: []string{root + "/tests/hidden", root + "/links/secret"}, Writable: []string{root + "/deep/temp"}}

			// It is kept as if the folders had long been still. Those above the
			// test's own are shared, and would outdate it by themselves.
			links := resolver{}
			file, err := p.ruleset(abi, links)
			must(t, err)
			folders, _ := consulted(links, time.Now().Add(time.Hour))
			for dir := root; dir != "/"; {
				dir = filepath.Dir(dir)
				delete(folders, dir)
			}
			var cache rulesets
			kept := &keptRuleset{p, file, folders}
			cache.keep(kept)
			again, err := cache.ruleset(p, abi)
			must(t, err)
			if again.Close(); cache.find(p) != kept {
				t.Fatal("it was made again, though nothing had changed")
			}

			for settled := false; !settled; {
				_, settled = consulted(resolver{root + "/links/secret": ""}, time.Now())
			}
			must(t, tc.change(root))
			rules, err := cache.ruleset(p, abi)
			must(t, err)
			defer rules.Close()
			must(t, Enter(rules, func() error {
				if got := rights(filepath.Join(root, tc.path)); got != tc.want {
					t.Errorf("%s: got %q, want %q", tc.path, got, tc.want)
				}
				return nil
			}))
		})
	}
}

func TestARulesetIsNotKeptJustAfterAChange(t *testing.T) {
	began, root := time.Now(), t.TempDir()
	if _, settled := consulted(resolver{root + "/x": ""}, began); settled {
		t.Fatal("a folder made after the look began counts as settled")
	}
}
