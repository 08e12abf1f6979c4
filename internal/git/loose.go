package git

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// MaxSmall is the size up to which it is cheaper to handle a file than to call git.
const MaxSmall = 1 << 20

func (o *Objects) loosePath(id string) string { return filepath.Join(o.dir, id[:2], id[2:]) }

// inflate returns a loose object's header and content. It is good until the next call.
func (o *Objects) inflate(file *os.File) (_ io.Reader, err error) {
	if o.deflated.Reset(file); o.inflater == nil {
		o.inflater, err = zlib.NewReader(&o.deflated)
	} else {
		err = o.inflater.(zlib.Resetter).Reset(&o.deflated, nil)
	}
	return o.inflater, err
}

// Recent returns a small object that is in no pack yet, as those of a new
// snapshot are. That spares a round trip to git.
func (o *Objects) Recent(kind, id string) (content []byte, ok bool) {
	file, err := os.Open(o.loosePath(id))
	if err != nil {
		return nil, false
	}
	defer file.Close()
	object, err := o.inflate(file)
	if err != nil {
		return nil, false
	}
	in := bufio.NewReaderSize(object, 64)
	header, _ := in.ReadSlice(0)
	size, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(string(header), kind+" "), "\x00"))
	if err != nil || size < 0 || size > MaxSmall {
		return nil, false
	}
	content = make([]byte, size)
	_, err = io.ReadFull(in, content)
	return content, err == nil && o.format.ID(kind, content) == id
}

// DropDamaged removes a loose object that a power cut has left empty or garbled,
// and reports whether there was one. Git takes any file of that name for the
// object, and so would never store it again.
func (o *Objects) DropDamaged(id string) bool {
	file, err := os.Open(o.loosePath(id))
	if err != nil {
		return false
	}
	defer file.Close()
	sum := o.format.hash()
	object, err := o.inflate(file)
	if err == nil {
		_, err = io.Copy(sum, object)
	}
	// A disk that cannot be read says nothing of what it holds.
	if _, unread := errors.AsType[*fs.PathError](err); unread || err == nil && hex.EncodeToString(sum.Sum(nil)) == id {
		return false
	}
	return os.Remove(file.Name()) == nil
}

// A compressor's tables take longer to allocate than a tree takes to write.
var compressors = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return z
}}

func deflate(to *bytes.Buffer, parts ...[]byte) {
	z := compressors.Get().(*zlib.Writer)
	defer compressors.Put(z)
	z.Reset(to)
	for _, part := range parts {
		_, _ = z.Write(part)
	}
	_ = z.Close()
}

// Write stores a loose object, as git would, and returns its ID.
func (o *Objects) Write(kind string, content []byte) (string, error) {
	id := o.format.ID(kind, content)
	path := o.loosePath(id)
	dir := filepath.Dir(path)
	// One that is there already only needs to look new, or git might prune it.
	if !o.DropDamaged(id) && os.Chtimes(path, time.Time{}, time.Now()) == nil {
		return id, nil
	}

	var packed bytes.Buffer
	deflate(&packed, fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content)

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
