package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/git/gittest"
)

// described returns all that a program could tell of a folder's files, apart from their times.
func described(t *testing.T, dir string) files {
	got := onDisk(t, dir)
	must(t, filepath.WalkDir(dir, func(p string, _ fs.DirEntry, err error) error {
		if p == dir+"/.git" {
			return fs.SkipDir
		}
		got[strings.TrimPrefix(p, dir+"/")] += fmt.Sprintf("%+v", propertiesOf(p))
		return err
	}))
	got["root"] = got[dir]
	delete(got, dir)
	return got
}

// requireLikeNew makes a clean checkout, and compares it with the first checkout of another tree.
func (r *rig) requireLikeNew(t *testing.T) {
	t.Helper()
	must(t, r.tree.Checkout(t.Context(), r.target, true))
	fresh, err := OpenTree(t.Context(), r.project.Dir, filepath.Join(t.TempDir(), "fresh"))
	must(t, err)
	must(t, fresh.Checkout(t.Context(), r.target, true))
	equal(t, "the clean tree", described(t, r.tree.Dir()), described(t, fresh.Dir()))
	const repository = "find .git | sort; cat .git/packed-refs; git diff-files --name-only"
	equal(t, "its repository", r.check(repository), sh(t, fresh.Dir(), repository))
}

// hold keeps a file open, so that no new one can get its inode, and returns a test of whether it is still in its place.
func hold(t *testing.T, path string) (stayed func() bool) {
	file, err := os.Open(path)
	must(t, err)
	t.Cleanup(func() { file.Close() })
	return func() bool {
		before, _ := file.Stat()
		now, _ := os.Lstat(path)
		return os.SameFile(before, now)
	}
}

func TestACleanCheckoutEqualsANewOne(t *testing.T) {
	r := newRig(t, files{
		".gitattributes": "* text=auto\n*.bat eol=crlf\nid ident\n", ".gitignore": "deps/\n*.o\n", "still/here": "1\n",
		"a": "1\n", "d/e/b": "2\n", "run": "#!/bin/sh\n", "w/x.bat": "1\n", "id": "$Id$\n",
	})
	r.checkout()
	stayed := hold(t, r.tree.Dir()+"/still/here")
	for _, round := range []string{
		"touch -r a ../time; echo 9 >a; touch -r ../time a",
		`printf '1\r\n' >a; printf '1\n' >w/x.bat; printf '$Id$\n' >id; printf '1\n' >run`,
		"chmod 600 a; chmod -x run; chmod 700 d/e; touch a run",
		"ln a ../link; touch a; touch -t 203001010000 run",
		"mkdir -p deps/x d/empty d/.git; touch deps/x/y d/e/b.o still/more; mkfifo pipe d/.gitattributes; chmod 0 deps",
		"mv d ../moved; ln -s ../moved d; rm a; mkdir a",
		"git tag mine; git config alias.x y; mkdir .git/hooks; git rm -q a",
	} {
		t.Log(round)
		r.check(round)
		r.requireLikeNew(t)
	}
	equal(t, "the untouched file was kept", stayed(), true)

	_ = unix.Setxattr(r.tree.Dir()+"/a", "user.note", []byte("1"), 0)
	r.check("touch a; rm d/e/b")
	r.sync()
	r.agent("rm -r d; echo 3 >run")
	r.snapshot()
	r.project.Git("tag", "later")
	r.crash()
	r.requireLikeNew(t)
	equal(t, "and after a crash", stayed(), true)

	r.check("chmod 711 .")
	r.requireLikeNew(t)
}

// On some file systems, such as tmpfs, this changes none of the file's times.
func TestACleanCheckoutUndoesAWriteThroughMemory(t *testing.T) {
	home, err := os.MkdirTemp("/dev/shm", "rondo-") //nolint:usetesting // It must lie on that file system.
	if err != nil {
		home = t.TempDir()
	}
	r := rigIn(t, home, gittest.New(t, files{"a": "1\n"}))
	r.checkout()
	file, err := os.OpenFile(r.tree.Dir()+"/a", os.O_RDWR, 0)
	must(t, err)
	mapped, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	must(t, err)
	if mapped[0] == '1' {
		mapped[0] = '9'
	}
	must(t, errors.Join(unix.Munmap(mapped), file.Close()))
	equal(t, "after the round", r.check("cat a"), "9")
	r.requireLikeNew(t)
}

func TestCleanCheckoutsAgreeWithNewOnes(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			r := newRig(t, many(5))
			r.checkout()
			for range 6 {
				r.sync()
				t.Log("build:", scramble(random, r.ws.Dir()), "round:", scramble(random, r.tree.Dir()))
				r.snapshot()
				r.requireLikeNew(t)
			}
		})
	}
}
