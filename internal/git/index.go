package git

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"iter"
	"strconv"
)

// Stat is what an index keeps of a file, to tell that it has not changed.
type Stat struct {
	CSec, CNsec, MSec, MNsec, Inode, UID, GID, Size uint32
}

// IndexEntry is a file in an index.
type IndexEntry struct {
	Entry
	Stat Stat
}

// Index is the entries of an index, sorted by path. It can be ranged over twice.
type Index = iter.Seq[*IndexEntry]

// Version 2 of gitformat-index(5), which every tool that reads an index knows.
const (
	indexSignature = "DIRC\x00\x00\x00\x02"
	indexStatSize  = 40
	indexLongName  = 0xfff
)

// WriteIndex writes an index file. To change one entry, git would first parse
// all the others, which takes several times as long.
func (f Format) WriteIndex(w io.Writer, entries Index) error {
	count := 0
	for range entries {
		count++
	}
	sum := f.hash()
	out := bufio.NewWriterSize(io.MultiWriter(w, sum), min(256<<10, 128*count))
	_, _ = out.Write(binary.BigEndian.AppendUint32([]byte(indexSignature), uint32(count)))
	var record []byte
	var padding [8]byte
	for e := range entries {
		s := &e.Stat
		var mode uint32
		for _, digit := range []byte(e.Mode) {
			mode = mode<<3 | uint32(digit-'0')
		}
		record = record[:0]
		for _, n := range [...]uint32{s.CSec, s.CNsec, s.MSec, s.MNsec, 0, s.Inode, mode, s.UID, s.GID, s.Size} {
			record = binary.BigEndian.AppendUint32(record, n)
		}
		record, _ = hex.AppendDecode(record, []byte(e.ID))
		record = binary.BigEndian.AppendUint16(record, uint16(min(len(e.Path), indexLongName)))
		record = append(record, e.Path...)
		record = append(record, padding[len(record)%8:]...)
		_, _ = out.Write(record)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := w.Write(sum.Sum(nil))
	return err
}

var errBadIndex = errors.New("the index is damaged, or not of version 2")

// ReadIndex returns the entries of an index of version 2.
func (f Format) ReadIndex(index []byte) ([]IndexEntry, error) {
	data, ok := bytes.CutPrefix(index, []byte(indexSignature))
	if !ok || len(data) < 4 {
		return nil, errBadIndex
	}
	count, data := int(binary.BigEndian.Uint32(data)), data[4:]
	name := indexStatSize + f.hash().Size() + 2
	entries := make([]IndexEntry, 0, min(count, len(data)/name))
	for range count {
		length := bytes.IndexByte(data[min(name, len(data)):], 0)
		size := (name + length + 8) &^ 7
		if length < 0 || size > len(data) {
			return nil, errBadIndex
		}
		n := func(i int) uint32 { return binary.BigEndian.Uint32(data[4*i:]) }
		entries = append(entries, IndexEntry{
			Entry{
				Mode: strconv.FormatUint(uint64(n(6)), 8),
				ID:   hex.EncodeToString(data[indexStatSize : name-2]),
				Path: string(data[name : name+length]),
			},
			Stat{CSec: n(0), CNsec: n(1), MSec: n(2), MNsec: n(3), Inode: n(5), UID: n(7), GID: n(8), Size: n(9)},
		})
		data = data[size:]
	}
	return entries, nil
}
