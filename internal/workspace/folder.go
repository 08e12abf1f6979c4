package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/git"
)

// folder is what a Workspace and a Tree have in common.
type folder struct {
	dir     string
	src     *source
	private *private
	record  record
	// holdsWork is set for a workspace, whose record must survive a power cut.
	holdsWork bool
	state
}

// state is what a folder keeps in memory. It is dropped after any failure.
type state struct {
	// view is nil until the folder is loaded. From then on the private index can be trusted.
	view  *View
	inner inner
	// contents holds the last answer of contentsOf.
	contents contents
	// compared holds the last answer of compare.
	compared comparison
	// indexTree and tracked are the index's tree and its paths. Each is empty when not known.
	indexTree string
	tracked   pathSet
	// listings holds what the last walk saw in each folder.
	listings map[string]listing
	// matchesSnapshot is set from a snapshot that left nothing out until the next Sync.
	matchesSnapshot bool
}

// closedIndex is the index's name while the folder is closed. One that was not
// renamed may be damaged or out of date, and is made again.
const closedIndex = "index.closed"

func openFolder(ctx context.Context, project, dir string) (*folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	src, err := openSource(ctx, project)
	if err != nil {
		return nil, err
	}
	private, err := openPrivate(src, dir)
	if err != nil {
		return nil, err
	}
	last, err := private.lastRecord()
	return &folder{dir: dir, src: src, private: private, record: last}, err
}

// Dir is the folder that holds the files.
func (f *folder) Dir() string { return f.dir }

// Close keeps the files and the index for the next time that the folder is opened.
func (f *folder) Close() {
	if f.view != nil {
		_ = os.Rename(f.private.path("index"), f.private.path(closedIndex))
	}
	f.state = state{}
}

// finish ends a call. After a failure, only the record and the files can be trusted.
func (f *folder) finish(action string, err *error) {
	if *err != nil {
		f.state = state{}
		*err = fmt.Errorf("%s %s: %w", action, f.dir, *err)
	}
}

func (f *folder) exists() bool {
	info, err := os.Lstat(f.dir)
	return err == nil && info.IsDir()
}

// openRoot opens the folder, even if an agent has taken its owner's rights away.
func (f *folder) openRoot() (*os.Root, error) {
	if info, err := os.Lstat(f.dir); err == nil && info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(f.dir, info.Mode()|0o700)
	}
	return os.OpenRoot(f.dir)
}

// prepare loads the folder. If there is none it makes one at the target, and
// reports that nothing is left to do.
func (f *folder) prepare(ctx context.Context, t Target) (done bool, err error) {
	// The caller may have made an empty folder, which has no record.
	if f.record.Held == "" {
		_ = os.Remove(f.dir)
	}
	// After a reset that failed, a folder holds no work.
	if !f.exists() || f.record.Moving && !slices.Equal(t.Hidden, f.record.Hidden) {
		return true, f.recreate(ctx, t)
	}
	if f.record.Held != "" && !f.record.Moving {
		if err := f.load(ctx, f.record); !errors.Is(err, git.ErrMissing) {
			return false, err
		}
	}
	// With its record lost or its commit pruned, all that differs from the target counts as work.
	return false, f.adopt(ctx, t, f.record.Moving)
}

// load makes the index list the files that a record says the folder holds.
func (f *folder) load(ctx context.Context, r record) error {
	if f.view != nil {
		return nil
	}
	if err := f.private.start(); err != nil {
		return err
	}
	f.view = newView(f.src, f.private.repo, r.Root, r.Hidden)
	if _, err := f.view.read(ctx, r.Commit); err != nil {
		return err
	}
	held, err := f.contentsOf(ctx, r.Held)
	if err != nil {
		return err
	}
	if err := os.Rename(f.private.path(closedIndex), f.private.path("index")); err == nil {
		if tree, err := f.treeOfIndex(ctx); err == nil && tree == held.tree {
			return nil
		}
		_ = os.Remove(f.private.path("index"))
	} else if f.holdsWork && f.record.Held != "" {
		// The folder was not closed, so the machine may have lost power.
		f.src.removeBlankObjects()
	}
	f.indexTree = held.tree
	_, err = f.private.objects().Run(ctx, "read-tree", held.tree)
	return err
}

// adopt records that the folder holds a target, without touching a file.
func (f *folder) adopt(ctx context.Context, t Target, moving bool) error {
	f.state = state{}
	_ = os.Remove(f.private.path(closedIndex))
	next := record{Target: t, Held: t.Commit, Moving: moving}
	if err := f.load(ctx, next); err != nil {
		return err
	}
	if _, err := f.pinAttributes(ctx, t.Root); err != nil {
		return err
	}
	return f.write(next)
}

// recreate makes the folder from nothing, in place of whatever is there.
func (f *folder) recreate(ctx context.Context, t Target) error {
	if err := f.adopt(ctx, t, true); err != nil {
		return err
	}
	if err := errors.Join(Remove(f.dir), os.Mkdir(f.dir, 0o777)); err != nil {
		return err
	}
	entries, err := f.src.repo.Entries(ctx, t.Commit)
	if err != nil {
		return err
	}
	err = f.src.withContent(ctx, entries, func() error {
		_, err := f.private.files().Run(ctx, "checkout-index", "--all", "--force", "--index")
		return err
	})
	if err != nil {
		return err
	}
	return f.arrive(ctx, t, nil)
}

// arrive records that the folder now holds the target's files, and adds its repository.
func (f *folder) arrive(ctx context.Context, t Target, oversized []string) error {
	f.matchesSnapshot = false
	if err := f.restoreSpelling(ctx); err != nil {
		return err
	}
	if err := f.write(record{Target: t, Held: t.Commit, Written: time.Now()}); err != nil {
		return err
	}
	return f.addRepository(ctx, oversized)
}

func (f *folder) treeOfIndex(ctx context.Context) (_ string, err error) {
	if f.indexTree == "" {
		// A partial clone may lack the content of some files.
		f.indexTree, err = f.private.objects().Run(ctx, "write-tree", "--missing-ok")
	}
	return f.indexTree, err
}

func (f *folder) trackedPaths(ctx context.Context) (_ pathSet, err error) {
	if f.tracked == nil {
		f.tracked, err = f.private.files().List(ctx, "ls-files", "-z")
	}
	return f.tracked, err
}
