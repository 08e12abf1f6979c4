package workspace

import (
	"context"
	"hash/crc32"
	"io"
	"os"
	"strings"
)

// packFile is a pack or its index, as it was given to the agent.
type packFile struct {
	stamp stamp
	sum   uint32
}

// maxPackFiles is where the small packs that each iteration adds are merged into one.
const maxPackFiles = 100

// packHistory gives the agent's repository the filtered history up to head, and no other object.
func (f *folder) packHistory(ctx context.Context, dotGit *os.Root, head string) error {
	revisions := head + "\n^" + f.inner.head + "\n"
	if !f.packsIntact(dotGit) || len(f.inner.packs) >= maxPackFiles {
		revisions = strings.Join(append([]string{head}, f.inner.tags...), "\n") + "\n"
		f.inner.packs = map[string]packFile{}
	} else if head == f.inner.head {
		return nil
	}
	private, err := os.OpenRoot(f.private.dir)
	if err != nil {
		return err
	}
	defer private.Close()
	id, err := f.private.repo.Feed(ctx, strings.NewReader(revisions),
		"pack-objects", "--quiet", "--revs", "--window=0", "--compression=1", "--no-use-bitmap-index", f.private.path("pack"))
	if err != nil {
		return err
	}
	for _, ext := range []string{".pack", ".idx"} {
		file := "pack-" + strings.TrimSpace(string(id)) + ext
		name := "objects/pack/" + file
		sum := crc32.NewIEEE()
		err := create(dotGit, name, 0o444, func(w io.Writer) error { return copyOut(private, file, io.MultiWriter(w, sum)) })
		_ = private.Remove(file)
		if err != nil {
			return err
		}
		f.inner.packs[name] = packFile{stamp: stampOf(f.dir + "/.git/" + name), sum: sum.Sum32()}
	}
	return nil
}

func (f *folder) packsIntact(dotGit *os.Root) bool {
	for name, was := range f.inner.packs {
		now := stampOf(f.dir + "/.git/" + name)
		if now == was.stamp {
			continue
		}
		// Git touches a pack when it is asked to write an object that the pack has.
		sum := crc32.NewIEEE()
		if err := copyOut(dotGit, name, sum); err != nil || sum.Sum32() != was.sum {
			return false
		}
		f.inner.packs[name] = packFile{stamp: now, sum: was.sum}
	}
	return len(f.inner.packs) > 0
}
