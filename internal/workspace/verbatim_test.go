package workspace

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
)

// A change of a few files is the one that may go without git.
func TestASmallChangeIsConvertedAsGitDoes(t *testing.T) {
	const rules = "auto* text=auto\ncrlf* eol=crlf\nlf* eol=lf\nraw* -text\nid* ident\nutf* working-tree-encoding=ISO-8859-1\n"
	for _, setting := range []string{"core.autocrlf false", "core.autocrlf input", "core.autocrlf true", "core.eol crlf"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			project := gittest.New(t, files{".gitattributes": rules})
			project.Git(append([]string{"config"}, strings.Fields(setting)...)...)
			r := rigOn(t, project)
			r.checkout()
			for i, text := range []string{`$Id: x $ \351\n`, `$Id$ \351\r\n`} {
				r.sync()
				r.agent(fmt.Sprintf(`for name in plain auto crlf lf raw id utf; do printf '%s' >${name}%d; done; chmod +x plain*`, text, i))
				want := addAll(t, project, r.target.Commit, r.ws.Dir())
				s := r.snapshot()
				equal(t, "the snapshot", s.Tree, want)

				r.checkout()
				plain := filepath.Join(t.TempDir(), "plain")
				project.Git("worktree", "add", "-q", "--detach", plain, s.Commit)
				sh(t, plain, "rm .git")
				equal(t, "the tree", onDisk(t, r.tree.Dir()), onDisk(t, plain))
				equal(t, "the tree's status", r.check("test -x plain0 && git status --porcelain"), "")
			}
		})
	}
}

func TestASmallChangeHoldsNoNameThatGitRefuses(t *testing.T) {
	r := newRig(t, files{"a": "1"})
	r.sync()
	r.agent(`mkdir .GIT git~1 '.git ' d; echo 1 | tee .GIT/x git~1/x '.git /x' 'd/a\.git' d/kept`)
	s := r.snapshot()
	equal(t, "the snapshot", r.committed(s.Commit), files{"a": "1", "d/kept": "1\n"})
	equal(t, "dropped", len(s.Dropped), 4)
}

func TestEmpty(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir -p kept/sub other; touch kept/sub/x other/x; chmod 0 kept/sub kept; ln -s other link")
	before := sh(t, dir, "ls -di kept")
	for _, name := range []string{"kept", "link", "new/deep"} {
		must(t, Empty(filepath.Join(dir, name)))
	}
	equal(t, "what is left", sh(t, dir, "find . -mindepth 1 | sort | xargs"), "./kept ./link ./new ./new/deep ./other ./other/x")
	equal(t, "the folder", sh(t, dir, "test ! -L link; ls -di kept"), before)
}
