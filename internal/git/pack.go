package git

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"maps"
	"slices"
)

// Pack is a small pack file with its index, as in gitformat-pack(5).
type Pack struct {
	ID          string
	Data, Index []byte
}

// packTypes holds the number that a pack gives each kind of object.
var packTypes = map[string]byte{"commit": 1, "tree": 2, "blob": 3}

// PackRecent packs what a commit adds to its only parent. It gives up, for git
// to do it, unless that is little and all of it is Recent.
func (o *Objects) PackRecent(ctx context.Context, commit, parent string) (Pack, bool) {
	kinds, err := o.added(ctx, commit, parent)
	if err != nil || len(kinds) == 0 {
		return Pack{}, false
	}
	data := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(kinds))))
	// The index has a column for each of these, in the order of the IDs.
	var ids, sums, offsets []byte
	var byFirstByte [256]uint32
	for _, id := range slices.Sorted(maps.Keys(kinds)) {
		content, ok := o.Recent(kinds[id], id)
		if !ok || data.Len() > MaxSmall {
			return Pack{}, false
		}
		at := data.Len()
		// The type, four bits of the size, and then the rest of the size.
		data.Write(binary.AppendUvarint(nil, uint64(len(content)>>4<<7|int(packTypes[kinds[id]])<<4|len(content)&15)))
		deflate(data, content)
		raw, _ := hex.DecodeString(id)
		byFirstByte[raw[0]]++
		ids = append(ids, raw...)
		sums = binary.BigEndian.AppendUint32(sums, crc32.ChecksumIEEE(data.Bytes()[at:]))
		offsets = binary.BigEndian.AppendUint32(offsets, uint32(at))
	}
	index, total := []byte("\xfftOc\x00\x00\x00\x02"), uint32(0)
	for _, n := range byFirstByte {
		total += n
		index = binary.BigEndian.AppendUint32(index, total)
	}
	sum := o.format.sum(data.Bytes())
	index = slices.Concat(index, ids, sums, offsets, sum)
	return Pack{ID: hex.EncodeToString(sum), Data: append(data.Bytes(), sum...), Index: append(index, o.format.sum(index)...)}, true
}

// added returns the kind of each object that a commit has in place of its
// parent's, or nothing if that is not its only parent.
func (o *Objects) added(ctx context.Context, commit, parent string) (map[string]string, error) {
	c, err := o.ReadCommit(ctx, commit)
	if err != nil || !slices.Equal(c.Parents, []string{parent}) {
		return nil, err
	}
	p, err := o.ReadCommit(ctx, parent)
	if err != nil {
		return nil, err
	}
	kinds := map[string]string{commit: "commit", c.Tree: "tree"}
	return kinds, o.compare(ctx, "", p.Tree, c.Tree, func(e Entry) {
		if e.Mode == modeTree {
			kinds[e.ID] = "tree"
		} else if !e.Removed() && e.Mode != ModeSubmodule {
			kinds[e.ID] = "blob"
		}
	})
}
