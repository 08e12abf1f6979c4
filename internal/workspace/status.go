package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/rondo/rondo/internal/git"
)

// status is how a folder differs from its index. It leaves out what is ignored,
// the notes and the copied files.
type status struct {
	// changed holds the index's entries for the files that were modified or removed.
	changed []git.Entry
	// untracked holds the files and links that the index lacks.
	untracked []string
}

// status has git look at every file. It must follow a walk.
func (f *folder) status(ctx context.Context, walked *walk, settings ...string) (status, error) {
	// Git status also compares the index with HEAD. That part is not read, and is short if the two are alike.
	base, err := f.contentsOf(ctx, f.record.Commit)
	if err != nil {
		return status{}, err
	}
	if err := os.WriteFile(f.private.path("HEAD"), []byte(base.commit+"\n"), 0o600); err != nil {
		return status{}, err
	}
	repo := f.private.files()
	repo.Settings = settings
	if walked.foldersChanged {
		// This lets git write its untracked cache. It compares times in whole seconds,
		// so an entry that it found out of date must not be left to look current later.
		repo.Vars = append(repo.Vars, "GIT_OPTIONAL_LOCKS=1")
	}
	lines, err := repo.List(ctx, "status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return status{}, err
	}
	var found status
	var sameMode []git.Entry
	for _, line := range lines {
		if p, ok := strings.CutPrefix(line, "? "); ok {
			if !f.neverSaved(p) {
				found.untracked = append(found.untracked, strings.TrimSuffix(p, "/"))
			}
			continue
		}
		// "1 XY SUBMODULE HEAD-MODE INDEX-MODE FILE-MODE HEAD-ID INDEX-ID PATH"
		fields := strings.SplitN(line, " ", 9)
		e := git.Entry{Mode: fields[4], ID: fields[7], Path: fields[8]}
		switch {
		case fields[1][1] == '.' || isNotes(e.Path):
		case e.Regular() && e.Mode == fields[5] && f.isReadableFile(e.Path):
			sameMode = append(sameMode, e)
		default:
			found.changed = append(found.changed, e)
		}
	}
	edited, err := f.differentBytes(ctx, sameMode)
	if err != nil {
		return status{}, err
	}
	replaced, err := f.behindBrokenLinks(ctx, found.untracked)
	if err != nil {
		return status{}, err
	}
	found.changed, err = f.withoutDisplaced(ctx, slices.Concat(found.changed, edited, replaced))
	return found, err
}

// behindBrokenLinks returns the tracked files whose folder has been replaced by a link that
// cannot be followed, such as one to itself. Git does not report those as removed.
func (f *folder) behindBrokenLinks(ctx context.Context, untracked []string) (entries []git.Entry, err error) {
	for _, p := range untracked {
		if _, err := os.Stat(f.dir + "/" + p + "/"); !errors.Is(err, syscall.ELOOP) && !errors.Is(err, fs.ErrPermission) {
			continue
		}
		lines, err := f.private.files().List(ctx, "--literal-pathspecs", "ls-files", "-z", "--stage", "--", p+"/")
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			// "MODE ID STAGE\tPATH"
			meta, path, _ := strings.Cut(line, "\t")
			fields := strings.Fields(meta)
			entries = append(entries, git.Entry{Mode: fields[0], ID: fields[1], Path: path})
		}
	}
	return entries, nil
}

func (f *folder) isReadableFile(p string) bool {
	info, err := os.Lstat(f.dir + "/" + p)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o400 != 0 && info.Size() <= MaxFileSize
}

// differentBytes returns the entries whose files do not hold the very bytes that are stored.
// Git calls a file modified, though nobody touched it, if it was committed with
// line ends that its attributes would convert.
func (f *folder) differentBytes(ctx context.Context, entries []git.Entry) ([]git.Entry, error) {
	ids, err := f.private.files().HashFiles(ctx, git.Paths(entries))
	if err != nil {
		return nil, err
	}
	var different []git.Entry
	for i, id := range ids {
		if id != entries[i].ID {
			different = append(different, entries[i])
		}
	}
	return different, nil
}
