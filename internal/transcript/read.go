package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
)

// Page is a stretch of a transcript. Cursors are byte offsets, and stay good
// because a transcript only grows.
type Page struct {
	Entries []Entry `json:"entries"`
	// Start is the cursor to give Before for the entries ahead of these; it is
	// zero when there are none.
	Start int64 `json:"start"`
	// Next is the cursor to give Read for the entries that follow.
	Next int64 `json:"next"`
}

// maxLine is the longest line that a Writer makes: JSON spends at most six
// bytes on one.
const maxLine = 6*(MaxText+maxID) + 1024

// Read returns the entries from a cursor on, and stops once it has read limit
// bytes. Nothing is new when Next equals the cursor. A transcript that does
// not exist yet is empty.
func Read(path string, cursor int64, limit int) (Page, error) {
	cursor = max(cursor, 0)
	return withFile(path, cursor, func(file *os.File) (Page, error) {
		return read(file, cursor, int64(max(limit, 1)))
	})
}

// Last returns the entries in about the last limit bytes.
func Last(path string, limit int) (Page, error) { return Before(path, math.MaxInt64, limit) }

// Before returns the entries in about the limit bytes ahead of a cursor, and
// at least one if there is any.
func Before(path string, cursor int64, limit int) (Page, error) {
	return withFile(path, 0, func(file *os.File) (Page, error) {
		info, err := file.Stat()
		if err != nil {
			return Page{}, err
		}
		end, err := lineStart(file, min(max(cursor, 0), info.Size()))
		if err != nil {
			return Page{}, err
		}
		start, err := lineStart(file, max(end-int64(max(limit, 1)), 0))
		if err != nil {
			return Page{}, err
		}
		return read(file, start, end-start)
	})
}

// maxLookBack bounds how far Whole reads back.
const maxLookBack = 4 << 20

// Whole extends a page back to the prompt or tool call that came before it, so that it does not begin within a reply.
// It leaves the page as it is if that lies too far back.
func Whole(path string, page Page) (Page, error) {
	begins := func(e Entry) bool { return e.Kind == Prompt || e.Kind == Tool }
	if page.Start == 0 || len(page.Entries) > 0 && begins(page.Entries[0]) {
		return page, nil
	}
	return withFile(path, page.Start, func(file *os.File) (Page, error) {
		for back := int64(16 << 10); back <= maxLookBack; back *= 4 {
			from, err := lineStart(file, max(page.Start-back, 0))
			if err != nil {
				return page, err
			}
			window := make([]byte, page.Start-from)
			if _, err := file.ReadAt(window, from); err != nil {
				return page, err
			}
			start := page.Start
			for _, line := range slices.Backward(bytes.SplitAfter(window, []byte("\n"))) {
				start -= int64(len(line))
				var e Entry
				if start == 0 || json.Unmarshal(line, &e) == nil && begins(e) {
					return read(file, start, page.Next-start)
				}
			}
		}
		return page, nil
	})
}

func withFile(path string, cursor int64, use func(*os.File) (Page, error)) (Page, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Page{Start: cursor, Next: cursor}, nil
	}
	if err != nil {
		return Page{}, err
	}
	defer file.Close()
	return use(file)
}

// lineStart returns where the line that holds offset begins.
func lineStart(file *os.File, offset int64) (int64, error) {
	from := max(offset-maxLine, 0)
	window := make([]byte, offset-from)
	if _, err := file.ReadAt(window, from); err != nil {
		return 0, err
	}
	return from + int64(bytes.LastIndexByte(window, '\n')+1), nil
}

func read(file *os.File, start, limit int64) (Page, error) {
	page := Page{Start: start, Next: start}
	lines := bufio.NewReader(io.NewSectionReader(file, start, math.MaxInt64-start))
	for page.Next-start < limit {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break // a line still being written is left for the next call
		}
		if err != nil {
			return page, err
		}
		page.Next += int64(len(line))
		// A line that a crash tore is skipped.
		if e := (Entry{}); json.Unmarshal(line, &e) == nil {
			page.Entries = append(page.Entries, e)
		}
	}
	return page, nil
}
