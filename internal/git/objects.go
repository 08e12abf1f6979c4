package git

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Format is a repository's hash function, by git's name for it.
type Format string

func (f Format) hash() hash.Hash {
	if f == "sha256" {
		return sha256.New()
	}
	return sha1.New()
}

// ID returns the name of an object with this content.
func (f Format) ID(kind string, content []byte) string {
	h := f.hash()
	_, _ = fmt.Fprintf(h, "%s %d\x00", kind, len(content))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

// ErrMissing is an object that the repository does not hold.
var ErrMissing = errors.New("not in the repository")

// Objects reads and writes single objects without starting a process for each.
// It is not safe for concurrent use.
type Objects struct {
	format Format
	dir    string
	reader *Pipe
	trees  map[string][]Entry
}

// Objects opens the repository's object store, which lies in dir.
func (r Repo) Objects(dir string, format Format) *Objects {
	r.Vars = append([]string{"GIT_NO_REPLACE_OBJECTS=1"}, r.Vars...)
	return &Objects{format: format, dir: dir, reader: r.Pipe("cat-file", "--batch"), trees: map[string][]Entry{}}
}

// Close ends the process that reads.
func (o *Objects) Close() { o.reader.Close() }

// Read returns the content of an object, given by its full ID.
func (o *Objects) Read(ctx context.Context, kind, id string) ([]byte, error) {
	if raw, err := hex.DecodeString(id); err != nil || len(raw) != o.format.hash().Size() {
		return nil, fmt.Errorf("%q is not the full ID of a %s", id, kind)
	}
	var found string
	var content []byte
	err := o.reader.Ask(ctx, id+"\n", func(out *bufio.Reader) error {
		header, err := out.ReadString('\n')
		if err != nil || strings.HasSuffix(header, " missing\n") {
			return err
		}
		var size int
		if _, err := fmt.Sscan(header[len(id):], &found, &size); err != nil {
			return err
		}
		content = make([]byte, size+1)
		_, err = io.ReadFull(out, content)
		return err
	})
	if err != nil {
		return nil, err
	}
	if found != kind {
		return nil, fmt.Errorf("%s %s: %w", kind, id, ErrMissing)
	}
	return content[:len(content)-1], nil
}

// Has reports whether the store holds a commit or a tag with this ID.
func (o *Objects) Has(ctx context.Context, id string) bool {
	return slices.ContainsFunc([]string{"commit", "tag"}, func(kind string) bool {
		_, err := o.Read(ctx, kind, id)
		return err == nil
	})
}

// A compressor's tables take longer to allocate than a tree takes to write.
var compressors = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return z
}}

// Write stores a loose object, as git would, and returns its ID.
func (o *Objects) Write(kind string, content []byte) (string, error) {
	id := o.format.ID(kind, content)
	dir := filepath.Join(o.dir, id[:2])
	path := filepath.Join(dir, id[2:])
	// One that is there already only needs to look new, or git might prune it.
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && os.Chtimes(path, time.Time{}, time.Now()) == nil {
		return id, nil
	}

	var packed bytes.Buffer
	z := compressors.Get().(*zlib.Writer)
	defer compressors.Put(z)
	z.Reset(&packed)
	_, _ = fmt.Fprintf(z, "%s %d\x00%s", kind, len(content), content)
	_ = z.Close()

	// The store's own permissions carry core.sharedRepository, if it is set.
	store, err := os.Stat(o.dir)
	if err != nil {
		return "", err
	}
	if os.Mkdir(dir, 0o700) == nil {
		_ = os.Chmod(dir, store.Mode())
	}
	f, err := os.CreateTemp(dir, "tmp_obj_")
	if err != nil {
		return "", err
	}
	_, err = f.Write(packed.Bytes())
	if err = errors.Join(err, f.Chmod(store.Mode()&0o444), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return id, err
}

// CommitObject is a commit as it is stored, less any signature.
type CommitObject struct {
	Tree    string
	Parents []string
	// Author and Committer are whole header values: name, address, time and zone.
	Author, Committer string
	Message           string
}

// ReadCommit returns a commit, given by its full ID.
func (o *Objects) ReadCommit(ctx context.Context, id string) (CommitObject, error) {
	content, err := o.Read(ctx, "commit", id)
	headers, message, _ := strings.Cut(string(content), "\n\n")
	c := CommitObject{Message: message}
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.Tree = value
		case "parent":
			c.Parents = append(c.Parents, value)
		case "author":
			c.Author = value
		case "committer":
			c.Committer = value
		}
	}
	return c, err
}

// WriteCommit stores a commit and returns its ID.
func (o *Objects) WriteCommit(c CommitObject) (string, error) {
	content := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		content = fmt.Appendf(content, "parent %s\n", parent)
	}
	message := strings.TrimSpace(strings.ReplaceAll(c.Message, "\x00", ""))
	return o.Write("commit", fmt.Appendf(content, "author %s\ncommitter %s\n\n%s\n", c.Author, c.Committer, message))
}
