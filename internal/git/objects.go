package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"
)

// Format is a repository's hash function, by git's name for it.
type Format string

func (f Format) hash() hash.Hash {
	if f == "sha256" {
		return sha256.New()
	}
	return sha1.New()
}

func (f Format) sum(content []byte) []byte {
	h := f.hash()
	h.Write(content)
	return h.Sum(nil)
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
	repo   Repo
	format Format
	dir    string
	reader *Pipe
	trees  map[string][]Entry
	// These are kept, since making them costs more than a small object does.
	deflated bufio.Reader
	inflater io.Reader
}

// Objects opens the repository's object store, which lies in dir.
func (r Repo) Objects(dir string, format Format) *Objects {
	r.Vars = append([]string{"GIT_NO_REPLACE_OBJECTS=1"}, r.Vars...)
	return &Objects{repo: r, format: format, dir: dir, reader: r.Pipe("cat-file", "--batch"), trees: map[string][]Entry{}}
}

// Close ends the process that reads.
func (o *Objects) Close() { o.reader.Close() }

// Read returns the content of an object, given by its full ID.
func (o *Objects) Read(ctx context.Context, kind, id string) ([]byte, error) {
	if raw, err := hex.DecodeString(id); err != nil || len(raw) != o.format.hash().Size() {
		return nil, fmt.Errorf("%q is not the full ID of a %s", id, kind)
	}
	if content, ok := o.Recent(kind, id); ok && ctx.Err() == nil {
		return content, nil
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
