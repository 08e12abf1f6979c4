// Package command reads shell lines to find which files of a commit they use.
// It follows them into shell scripts, makefiles and the scripts of package.json,
// and never runs anything.
package command

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// Line is one of a loop's shell lines.
type Line struct {
	// Field names the setting that holds it.
	Field string
	Run   string
	Setup bool
}

// Place says where a word is written.
type Place int

// The places.
const (
	InLine   Place = iota // in the loop's own line
	InRecipe              // in a makefile, or the scripts of a package.json
	InScript              // in a script file
)

// Mention is a word that a line uses and that may be a path.
type Mention struct {
	From  Line
	Place Place
	Path  string
	// IsScript is set for the file that the line itself runs.
	IsScript bool
	// Decides is set for a file that has a say in the line's result, as a test
	// script or a runner's settings have, and that must therefore be locked.
	Decides bool
	// First is set if nothing runs earlier that could have made the file.
	First bool
	// ByBuildTool is set if the line reaches it by way of make or a package manager.
	ByBuildTool bool
}

// Usage is what some lines use of a commit.
type Usage struct {
	Mentions []Mention
	// Absolute holds the mentions of paths outside the project.
	Absolute []Mention
	// Written holds the files and folders that the lines make.
	Written map[string]bool
	// Programs names the programs that the lines start, apart from setup steps.
	Programs map[string]bool
	// Locks holds sorted gitignore patterns for the files that decide the lines'
	// results, and for new files that could take their place.
	Locks []string
}

// SyntaxError is a line that no shell would run.
type SyntaxError struct {
	Line  Line
	Cause error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%q is not a valid shell line: %v", e.Line.Run, e.Cause)
}

// reader holds what all the shells of one Follow share.
type reader struct {
	*Tree
	Usage
	calls    int
	followed map[[3]string]bool
	err      error
}

// Follow returns what the lines use when they start in a folder of the tree.
func Follow(ctx context.Context, tree *Tree, folder string, lines ...Line) (Usage, error) {
	r := &reader{
		Tree:     tree,
		Usage:    Usage{Written: map[string]bool{}, Programs: map[string]bool{}},
		followed: map[[3]string]bool{},
	}
	for _, line := range lines {
		s := shell{reader: r, from: line, dir: path.Join(root, folder), vars: map[string]string{}}
		if err := s.run(ctx, line.Run); err != nil {
			return Usage{}, &SyntaxError{Line: line, Cause: err}
		}
	}
	if err := errors.Join(r.err, r.expandGlobs(ctx)); err != nil {
		return Usage{}, err
	}
	for _, m := range r.Mentions {
		if m.Decides && (r.HasFile(m.Path) || r.HasFolder(m.Path)) {
			r.lock(m.Path)
		}
	}
	slices.Sort(r.Locks)
	r.Locks = slices.Compact(r.Locks)
	return r.Usage, nil
}

// expandGlobs replaces each glob by what it matches. It drops those that neither
// stand in a loop's own line nor decide a result.
func (r *reader) expandGlobs(ctx context.Context) error {
	var mentions []Mention
	for _, m := range r.Mentions {
		if !strings.ContainsAny(m.Path, "*?[") || r.HasFile(m.Path) || r.HasFolder(m.Path) {
			mentions = append(mentions, m)
			continue
		}
		if m.Place != InLine && !m.Decides {
			continue
		}
		matched, err := git.MatchEntries(ctx, []string{"/" + m.Path}, r.Entries)
		if err != nil {
			return err
		}
		for _, e := range matched {
			m.Path = e.Path
			mentions = append(mentions, m)
		}
	}
	r.Mentions = mentions
	return nil
}

func (r *reader) lock(file string) { r.Locks = append(r.Locks, loop.PatternFor(file)) }

// maxFollowed ends a script that calls itself from an ever deeper folder.
const maxFollowed = 2000

// firstVisit notes that something is being followed, and reports whether that is new.
func (r *reader) firstVisit(kind, name, detail string) bool {
	key := [3]string{kind, name, detail}
	if r.followed[key] || len(r.followed) >= maxFollowed {
		return false
	}
	r.followed[key] = true
	return true
}

// read keeps any error for Follow to return.
func (r *reader) read(ctx context.Context, file string) string {
	content, err := r.Read(ctx, file)
	r.err = errors.Join(r.err, err)
	return content
}
