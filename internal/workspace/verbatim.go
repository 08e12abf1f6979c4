package workspace

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/git"
)

// Most builds change a few small files that git would copy byte for byte, and
// starting git takes longer than the copying. Whatever is not plainly such a
// file, or fails here, is left to git, which also reports the failure.

// maxVerbatim is the number of files from which git is as quick.
const maxVerbatim = 16

// storeVerbatim puts what it can in the project's store, and returns that.
func (f *folder) storeVerbatim(ctx context.Context, wanted map[string]sighting) (stored []git.Entry) {
	// In a shared repository, git knows who may read an object.
	if len(wanted) > maxVerbatim || f.src.setting("core.sharedrepository", "") != "" {
		return nil
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	for p, seen := range wanted {
		if seen.mode == git.ModeSymlink || seen.size > git.MaxSmall || f.files.find(p) == nil && !plainName(p) {
			continue
		}
		content, err := readRegular(root, p, seen.size+1)
		if err != nil || int64(len(content)) != seen.size || !f.verbatim(ctx, p, content) {
			continue
		}
		if id, err := f.src.objects.Write("blob", content); err == nil {
			stored = append(stored, git.Entry{Mode: seen.mode, ID: id, Path: p})
		}
	}
	return stored
}

// extractVerbatim writes what it can into the folder, and returns the rest.
func (f *folder) extractVerbatim(ctx context.Context, wanted listing) listing {
	if len(wanted) > maxVerbatim {
		return wanted
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return wanted
	}
	defer root.Close()
	return slices.DeleteFunc(wanted, func(e file) bool { return e.Regular() && f.copyOut(ctx, root, e.Entry) })
}

func (f *folder) copyOut(ctx context.Context, root *os.Root, e git.Entry) bool {
	content, ok := f.src.objects.Recent("blob", e.ID)
	if !ok || !f.verbatim(ctx, e.Path, content) {
		return false
	}
	mode := fs.FileMode(0o666)
	if e.Mode == git.ModeProgram {
		mode = 0o777
	}
	err := create(root, e.Path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	var st unix.Stat_t
	if err != nil || unix.Lstat(f.dir+"/"+e.Path, &st) != nil {
		return false
	}
	f.files.find(e.Path).note(statOf(&st), time.Now())
	return true
}

// plainName reports whether no file system could take any part of a path for ".git".
func plainName(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if name[0] == '.' || name[0] >= 0x80 || strings.ContainsAny(name, `~\`) {
			return false
		}
	}
	return true
}

// askAttributes reads no .gitattributes, since the pinned rules outrank them all.
func askAttributes(repo git.Repo) *git.Pipe {
	repo.Index += ".none"
	return repo.Pipe(append([]string{"check-attr", "--cached", "-z", "--stdin"}, conversions...)...)
}

// verbatim reports whether a file is the same in git as in the folder.
func (f *folder) verbatim(ctx context.Context, path string, content []byte) bool {
	same := !bytes.ContainsRune(content, '\r') && f.src.setting("core.eol", "lf") == "lf" &&
		slices.Contains([]string{"false", "input"}, f.src.setting("core.autocrlf", "false"))
	return same && f.private.attributes.Ask(ctx, "./"+path+"\x00", func(out *bufio.Reader) (err error) {
		for _, name := range conversions {
			// The answer is the path, the attribute and its value.
			var value string
			for range 3 {
				if value, err = out.ReadString(0); err != nil {
					return err
				}
			}
			// Text is only ever stripped of carriage returns, unless "eol" asks for them.
			value = strings.TrimSuffix(value, "\x00")
			same = same && (value == "unspecified" || name == "text" || name == "eol" && value == "lf")
		}
		return nil
	}) == nil && same
}
