package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/git/gittest"
)

func TestFilesAreConvertedAsGitDoes(t *testing.T) {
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

func TestASnapshotHoldsNoNameThatGitRefuses(t *testing.T) {
	r := newRig(t, files{"a": "1"})
	r.sync()
	r.agent(`mkdir .GIT git~1 '.git ' d; echo 1 | tee .GIT/x git~1/x '.git /x' 'd/a\.git' d/kept`)
	s := r.snapshot()
	equal(t, "the snapshot", r.committed(s.Commit), files{"a": "1", "d/kept": "1\n"})
	equal(t, "dropped", len(s.Dropped), 4)
}

func TestEmptyKeepsNothingThatWasSetOnTheFolder(t *testing.T) {
	for name, set := range map[string]func(dir string) error{
		"nothing":               func(string) error { return nil },
		"no rights":             func(dir string) error { return errors.Join(os.Mkdir(dir+"/x", 0o700), os.Chmod(dir, 0)) },
		"a mode":                func(dir string) error { return unix.Chmod(dir, 0o1777) },
		"an extended attribute": func(dir string) error { return unix.Setxattr(dir, "user.mark", []byte("1"), 0) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "temp")
			must(t, Empty(dir))
			if err := set(dir); !errors.Is(err, unix.ENOTSUP) {
				must(t, err)
			}
			must(t, Empty(dir))
			info, err := os.Lstat(dir)
			must(t, err)
			equal(t, "the mode", info.Mode(), fs.ModeDir|0o700)
			if _, err := unix.Getxattr(dir, "user.mark", nil); err == nil {
				t.Error("the attribute is still there")
			}
		})
	}
}

func TestASnapshotHasTheRightsThatGitGives(t *testing.T) {
	defer unix.Umask(unix.Umask(0o002))
	project := gittest.New(t, files{"a": "1"})
	project.Git("config", "core.sharedRepository", "0640")
	r := rigOn(t, project)
	r.checkout()
	s := r.iterate("mkdir new; echo 2 > new/b")
	blob := project.Git("rev-parse", s.Commit+":new/b")
	for path, want := range map[string]fs.FileMode{
		filepath.Join(r.tree.Dir(), "new"):                             0o775,
		filepath.Join(r.tree.Dir(), "new/b"):                           0o664,
		filepath.Join(project.Dir, ".git/objects", blob[:2], blob[2:]): 0o440,
	} {
		info, err := os.Stat(path)
		must(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestAnAgentsMacroConvertsNothing(t *testing.T) {
	const rules = "*.txt text\n*.gen generated\n[attr]windows eol=crlf\n*.bat windows\n"
	r := newRig(t, files{".gitattributes": rules, "a.txt": "1\n", "b.gen": "1\n", "c.bat": "1\n"})
	r.checkout()
	r.iterate(`echo 2 | tee a.txt b.gen; printf '[attr]%s\n' 'text eol=crlf' 'generated eol=crlf' 'windows eol=lf' >> .gitattributes`)
	for _, clean := range []bool{false, true} {
		must(t, r.tree.Checkout(t.Context(), r.target, clean))
		equal(t, "the tree", r.check("cat a.txt b.gen c.bat; echo end"), "2\n2\n1\r\nend")
	}
}

func TestASnapshotMendsAnObjectThatAPowerCutDamaged(t *testing.T) {
	for _, damage := range []string{"", "\x00\x00\x00\x00"} {
		r := newRig(t, files{"a": "1"})
		r.sync()
		for id := range strings.FieldsSeq(r.agent("echo work > a; git add a; git hash-object a; git write-tree")) {
			dir := filepath.Join(r.project.Dir, ".git/objects", id[:2])
			must(t, errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, id[2:]), []byte(damage), 0o444)))
		}
		r.crash()
		equal(t, "what is saved", r.committed(r.snapshot().Commit)["a"], "work\n")
	}
}

func TestAFileCommittedWithTheWrongLineEndsIsNoChange(t *testing.T) {
	project := gittest.New(t, files{"run.bat": "1\r\n"})
	project.Write(files{".gitattributes": "*.bat text eol=crlf\n"})
	sh(t, project.Dir, "git add .gitattributes; git update-ref HEAD $(git commit-tree -m Rules $(git write-tree))")
	r := rigOn(t, project)
	r.sync()
	r.checkout()
	r.agent("touch run.bat")
	equal(t, "the snapshot", r.snapshot().Commit, r.target.Root)
	altered, err := r.tree.Altered(t.Context(), []string{"*"})
	must(t, err)
	equal(t, "altered", altered, nil)
}

func TestAFileThatTheProjectEncryptsIsNotCommittedInPlainText(t *testing.T) {
	r := newRig(t, files{".gitattributes": "*.key filter=git-crypt\n*.ipynb filter=nbstripout\n", "old.key": "cipher"})
	s := r.iterate("echo plain | tee old.key new.key notes.ipynb")
	equal(t, "committed", r.project.Git("diff", "--name-only", "HEAD", s.Commit), "notes.ipynb")
	equal(t, "dropped", dropped(s), map[string]reason{"old.key": encryptedFile, "new.key": encryptedFile})
	equal(t, "the copies", onDisk(t, r.leftOut()), files{"old.key": "plain\n", "new.key": "plain\n"})
}
