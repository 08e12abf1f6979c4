package workspace

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/machinetest"
)

func TestADiskThatIgnoresCase(t *testing.T) {
	disk := machinetest.DiskThatIgnoresCase(t)
	if disk == "" {
		return
	}
	twins := files{"Docs/a.md": "a", "docs/b.md": "b", "README.md": "upper", "Readme.md": "lower", "BUILD": "rules", "build/x": "x"}
	with := func(changes files, removed ...string) files {
		all := maps.Clone(twins)
		maps.Copy(all, changes)
		for _, name := range removed {
			delete(all, name)
		}
		return all
	}
	for name, c := range map[string]struct {
		start   files
		hidden  []string
		script  string
		want    files
		dropped map[string]reason
	}{
		"twins that nobody touched": {
			start: with(files{"tests/secret": "s"}), hidden: []string{"tests/"}, script: "printf n >new; mkdir Tests; printf mine >Tests/SECRET",
			want: with(files{"tests/secret": "s", "new": "n"}), dropped: map[string]reason{"Tests/SECRET": replacesHiddenFile},
		},
		"twins that were edited": {
			start: twins, script: "printf B >docs/b.md; rm Docs/a.md; printf edit >README.md",
			want: with(files{"docs/b.md": "B"}, "Docs/a.md"), dropped: map[string]reason{"README.md": caseTwin, "Readme.md": caseTwin},
		},
		"an edit in the twin of a file": {start: twins, script: "printf X >build/x", want: with(files{"build/x": "X"})},
		"a twin that a commit removed": {
			start: twins, script: "git rm -qf Readme.md; git commit -qm Remove",
			want: with(nil, "Readme.md"), dropped: map[string]reason{"README.md": caseTwin},
		},
		"names whose case was changed": {
			start: files{".gitignore": "left", "one": "1", "two": "2", "three": "3", "src/a": "a", "src/sub/b": "b"},
			script: `git mv one One; git commit -qm Rename; git mv two Two; mv three x; mv x Three; printf 33 >Three
				mv src x; mv x Src; mv Src/sub x; mv x Src/Sub; printf c >Src/c`,
			want: files{".gitignore": "left", "One": "1", "Two": "2", "Three": "33", "Src/a": "a", "Src/Sub/b": "b", "Src/c": "c"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := rigIn(t, filepath.Join(disk, name), projectOf(t, c.start), c.hidden...)
			r.sync()
			r.checkout()
			r.check("test ! -d src || touch src/left")
			r.agent(c.script)
			saved := r.snapshot()
			equal(t, "the snapshot", r.committed(saved.Commit), c.want)
			equal(t, "what was left out", dropped(saved), c.dropped)
			r.checkout()
			if unsaved := r.sync(); unsaved.Commit != "" {
				t.Fatalf("a second look at the same files saved %v", r.committed(unsaved.Commit))
			}
			altered, err := r.tree.Altered(t.Context(), []string{"*"})
			must(t, err)
			equal(t, "altered in the round's tree", altered, nil)
			for name := range c.want {
				if _, wasThere := c.start[name]; !wasThere {
					equal(t, name+" in the round's tree", onDisk(t, r.tree.Dir())[name], c.want[name])
				}
			}
			equal(t, "a snapshot with no work", r.snapshot().Commit, saved.Commit)
		})
	}
}

// projectOf commits files without writing them, so that the project too may lie on a disk that ignores case.
func projectOf(t *testing.T, content files) *gittest.Repo {
	project := gittest.New(t, files{"first": ""})
	script := "git rm -q first\n"
	for name, text := range content {
		script += "git update-index --add --cacheinfo 100644,$(printf " + text + " | git hash-object -w --stdin)," + name + "\n"
	}
	sh(t, project.Dir, "git config core.ignoreCase false\n"+script+"git commit -qm Files")
	return project
}
