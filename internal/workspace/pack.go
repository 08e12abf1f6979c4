package workspace

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/git"
)

// packFile is a pack or its index, as it was given to the agent.
type packFile struct {
	stat git.Stat
	sum  uint32
}

// packHistory gives the agent's repository the filtered history and no other
// object, and returns its last commit.
func (f *folder) packHistory(ctx context.Context, dotGit *os.Root) (head string, err error) {
	if head, err = f.view.Filter(ctx, f.record.Held); err == nil && f.packsIntact(dotGit) {
		if head == f.inner.head || f.packMore(ctx, dotGit, head) == nil {
			return head, nil
		}
	}
	// No ref keeps filtered commits, so the project may have pruned them.
	if len(f.inner.packs) > 0 || err != nil {
		clear(f.view.filtered)
		if head, err = f.view.Filter(ctx, f.record.Held); err != nil {
			return "", err
		}
	}
	f.inner.packs = map[string]packFile{}
	return head, f.pack(ctx, dotGit, head+"\n")
}

func (f *folder) packsIntact(dotGit *os.Root) bool {
	for name, was := range f.inner.packs {
		stat, err := f.statInner(name)
		if err != nil {
			return false
		}
		// Git touches a pack when it is asked to write an object that the pack has.
		if stat != was.stat {
			if sum, err := copyFrom(dotGit, name, io.Discard); err != nil || sum != was.sum {
				return false
			}
			f.inner.packs[name] = packFile{stat, was.sum}
		}
	}
	// Each iteration adds a small pack. They are merged when checking them all
	// would soon cost more than packing the project afresh.
	return len(f.inner.packs) > 0 && len(f.inner.packs) < 24+len(f.files)/200
}

func (f *folder) statInner(name string) (git.Stat, error) {
	var st unix.Stat_t
	err := unix.Lstat(filepath.Join(f.dir, ".git", name), &st)
	return statOf(&st), err
}

// pack has git write a pack in the private directory, and copies it over.
func (f *folder) pack(ctx context.Context, dotGit *os.Root, revisions string) error {
	scratch, repo, err := f.scratchStore()
	if err != nil {
		return err
	}
	defer scratch.Close()
	id, err := repo.Feed(ctx, strings.NewReader(revisions),
		"pack-objects", "--quiet", "--revs", "--window=0", "--compression=1", "--no-use-bitmap-index", f.private.path("objects/pack/pack"))
	if err != nil {
		return err
	}
	for _, ext := range []string{".pack", ".idx"} {
		name := packName(strings.TrimSpace(string(id))) + ext
		if err := f.give(dotGit, name, func(w io.Writer) (uint32, error) { return copyFrom(scratch, name, w) }); err != nil {
			return err
		}
		_ = scratch.Remove(name)
	}
	return nil
}

// packMore adds the history from the agent's last commit up to head.
func (f *folder) packMore(ctx context.Context, dotGit *os.Root, head string) error {
	pack, ok := f.src.objects.PackRecent(ctx, head, f.inner.head)
	if !ok {
		return f.pack(ctx, dotGit, head+"\n^"+f.inner.head+"\n")
	}
	give := func(ext string, content []byte) error {
		return f.give(dotGit, packName(pack.ID)+ext, func(w io.Writer) (uint32, error) {
			_, err := w.Write(content)
			return crc32.ChecksumIEEE(content), err
		})
	}
	return errors.Join(give(".pack", pack.Data), give(".idx", pack.Index))
}

func packName(id string) string { return "objects/pack/pack-" + id }

// give writes a pack or its index, and notes how it looks.
func (f *folder) give(dotGit *os.Root, name string, fill func(io.Writer) (sum uint32, err error)) error {
	var file packFile
	err := create(dotGit, name, 0o444, func(w io.Writer) (err error) {
		file.sum, err = fill(w)
		return err
	})
	if err == nil {
		file.stat, err = f.statInner(name)
	}
	if err == nil {
		f.inner.packs[name] = file
	}
	return err
}

// scratchStore returns the private directory with an empty object store of its
// own, as a repository that also reads the project's.
func (f *folder) scratchStore() (*os.Root, git.Repo, error) {
	repo := f.private.repo
	repo.Vars = nil
	scratch, err := os.OpenRoot(f.private.dir)
	if err != nil {
		return nil, repo, err
	}
	if err := (&inner{}).sweep(scratch, "objects", nil); err != nil {
		scratch.Close()
		return nil, repo, err
	}
	return scratch, reading(repo, f.src.objectDir), nil
}

// copyFrom writes out a regular file and returns its checksum.
func copyFrom(root *os.Root, name string, w io.Writer) (uint32, error) {
	in, err := openRegular(root, name)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(io.MultiWriter(w, sum), in)
	return sum.Sum32(), err
}
