package web

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

const (
	filesPerPage = 50
	// linesPerPage is spent on the first files; the others load when opened.
	linesPerPage = 2000
	linesPerFile = 10_000
)

// diffPage is one page of a diff's files.
type diffPage struct {
	change      loop.Change
	files       []diffFile
	page, pages int
	// source is the address of this part, to which a page or a path is added.
	source url.URL
}

type diffFile struct {
	ops.DiffFile
	// lines is nil for a file that loads when it is opened.
	lines []diffLine
	// note says what the lines do not show.
	note string
}

func (f diffFile) hasLines() bool { return f.Added+f.Deleted > 0 }

type diffLine struct{ class, old, new, text string }

func (p diffPage) with(key, value string) string {
	u, query := p.source, p.source.Query()
	query.Set(key, value)
	u.RawQuery = query.Encode()
	return u.String()
}

func changes(r *request) pageContent {
	d := ask(r, api.Show, r.ref())
	return pageContent{d.Name, changesPage(d)}
}

func diff(r *request) templ.Component {
	path := r.FormValue("path")
	d := ask(r, api.Diff, ops.DiffQuery{Ref: r.ref(), Path: path, Patch: true})
	if d.Cut { // Its last file may have lost hunks, and must not pass for whole.
		d.Patch = d.Patch[:bytes.LastIndex(d.Patch, []byte("\ndiff --git "))+1]
	}
	patches := parsePatch(d.Patch)
	if path != "" {
		return diffLines(path, lines(patches[path].hunks))
	}

	slices.SortStableFunc(d.Files, func(a, b ops.DiffFile) int { return firstIf(a.Locked, b.Locked) })
	p := diffPage{change: d.Change, pages: (len(d.Files) + filesPerPage - 1) / filesPerPage, source: *r.URL}
	p.page = max(min(r.index("page"), p.pages-1), 0)
	budget := linesPerPage
	for _, f := range first(d.Files[p.page*filesPerPage:], filesPerPage) {
		file := diffFile{DiffFile: f, note: patches[f.Path].modeChange}
		switch all := lines(patches[f.Path].hunks); {
		case f.Binary:
			file.note = strings.TrimSpace("A binary file. " + file.note)
		case !file.hasLines():
			file.note = cmp.Or(file.note, "No lines changed.")
		case len(all) <= budget:
			file.lines = all
			budget -= len(all)
		}
		p.files = append(p.files, file)
	}
	return diffView(p)
}

// filePatch is one file's part of a patch.
type filePatch struct {
	hunks      []*gitdiff.TextFragment
	modeChange string
}

func parsePatch(patch []byte) map[string]filePatch {
	files, _, _ := gitdiff.Parse(bytes.NewReader(patch))
	byPath := map[string]filePatch{}
	for _, f := range files {
		// A file that became a link comes twice: deleted, and then added.
		path := cmp.Or(f.NewName, f.OldName)
		byPath[path] = filePatch{append(byPath[path].hunks, f.TextFragments...), modeChange(f)}
	}
	return byPath
}

func modeChange(f *gitdiff.File) string {
	const executable, symlink = 0o100755, 0o120000
	switch {
	case f.NewMode == f.OldMode, f.NewMode == 0:
		return ""
	case f.NewMode == symlink:
		return "It is a symbolic link."
	case f.IsNew:
		return either(f.NewMode == executable, "It is executable.", "")
	}
	return fmt.Sprintf("It is %s executable (mode %o → %o).", either(f.NewMode == executable, "now", "no longer"), f.OldMode, f.NewMode)
}

func lines(hunks []*gitdiff.TextFragment) (all []diffLine) {
	for _, hunk := range hunks {
		all = append(all, diffLine{class: "hunk", text: hunk.Header()})
		before, after := hunk.OldPosition, hunk.NewPosition
		for _, line := range hunk.Lines {
			l := diffLine{text: strings.TrimRight(line.Line, "\r\n")}
			if line.Old() {
				l.class, l.old, before = "deleted", strconv.FormatInt(before, 10), before+1
			}
			if line.New() {
				l.class, l.new, after = "added", strconv.FormatInt(after, 10), after+1
			}
			if line.Op == gitdiff.OpContext {
				l.class = "same"
			}
			all = append(all, l)
		}
	}
	return all
}
