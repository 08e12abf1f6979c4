package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Tag is a tag without its message.
type Tag struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	// Tagger is the whole value of that header. It is empty for a lightweight tag.
	Tagger string `json:"tagger,omitempty"`
}

// WriteTags stores the annotated tags, and returns what the ref of each tag should hold. It moves no ref.
func (r Repo) WriteTags(ctx context.Context, tags []Tag) ([]string, error) {
	dir, err := os.MkdirTemp("", "rondo-tags-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var files strings.Builder
	for i, tag := range tags {
		if tag.Tagger == "" {
			continue
		}
		file := filepath.Join(dir, strconv.Itoa(i))
		content := fmt.Appendf(nil, "object %s\ntype commit\ntag %s\ntagger %s\n\n%[2]s\n", tag.Commit, tag.Name, tag.Tagger)
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return nil, err
		}
		files.WriteString(Quote(file) + "\n")
	}
	// With --literally, git takes an old tagger's line that it would now refuse.
	out, err := r.Feed(ctx, strings.NewReader(files.String()),
		"hash-object", "-w", "-t", "tag", "--literally", "--no-filters", "--stdin-paths")
	if err != nil {
		return nil, err
	}
	written, ids := strings.Fields(string(out)), make([]string, len(tags))
	for i, tag := range tags {
		ids[i] = tag.Commit
		if tag.Tagger != "" {
			ids[i], written = written[0], written[1:]
		}
	}
	return ids, nil
}
