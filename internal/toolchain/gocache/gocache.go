// Package gocache is the program that Go's GOCACHEPROG names. It lets a build use what the person
// has compiled already, with no copy of their cache and no write to it. Go before 1.24 never starts it.
package gocache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/cache"
)

// Folders are the caches that the program answers from. All have the layout of Go's own.
type Folders struct {
	// Shared is the GOCACHE of the commands.
	Shared string
	// ForTree takes what was compiled from the files in Tree. Go knows a package by its folder,
	// so that is of no use to another tree, and can go long before the rest.
	Tree, ForTree string
	// Theirs is the person's cache, or "". It is only read.
	Theirs string
	// Copy has all that is found there copied to Shared.
	Copy bool
}

const programFlag = "--go-cache"

// This is not left to main, so that every program which prepares a site, a test binary included, can serve it.
func init() {
	if len(os.Args) != 7 || os.Args[1] != programFlag {
		return
	}
	s, err := open(Folders{Shared: os.Args[2], Tree: os.Args[3], ForTree: os.Args[4], Theirs: os.Args[5], Copy: os.Args[6] == "true"})
	if err == nil {
		err = serve(s, os.Stdin, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "rondo: serve Go's build cache:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Program returns the value of GOCACHEPROG. It is "" if Go could not start the program, and then Shared is the only cache.
func (f Folders) Program() string {
	self, _ := os.Executable()
	if _, err := os.Stat(self); err != nil {
		return ""
	}
	var words []string
	for _, word := range []string{self, programFlag, f.Shared, f.Tree, f.ForTree, f.Theirs, strconv.FormatBool(f.Copy)} {
		// Go knows both kinds of quote, and no escape.
		switch {
		case !strings.Contains(word, `"`):
			words = append(words, `"`+word+`"`)
		case !strings.Contains(word, "'"):
			words = append(words, "'"+word+"'")
		default:
			return ""
		}
	}
	return strings.Join(words, " ")
}

type store struct {
	shared, forTree *cache.Cache
	// treePaths holds the ways in which a compiler may spell the tree's folder.
	treePaths []string
	theirs    string
	copies    bool
}

func open(f Folders) (*store, error) {
	// A test that gives Go a cache of its own gets that one alone.
	if own := os.Getenv("GOCACHE"); own != f.Shared && filepath.IsAbs(own) {
		f = Folders{Shared: own}
	}
	s := &store{theirs: f.Theirs, copies: f.Copy}
	if resolved, err := filepath.EvalSymlinks(f.Tree); err == nil && f.Tree != "" {
		s.treePaths = slices.Compact([]string{f.Tree + "/", resolved + "/"})
	}
	var err error
	s.shared, err = openFolder(f.Shared)
	if err != nil {
		return nil, err
	}
	// This also fails if there is no such folder to name.
	s.forTree, err = openFolder(f.ForTree)
	if err != nil {
		s.forTree = s.shared
	}
	return s, nil
}

func openFolder(dir string) (*cache.Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return cache.Open(dir)
}

// entry is what a cache holds for one action.
type entry struct {
	cache.Entry
	file string
}

func (s *store) get(action cache.ActionID) (entry, bool) {
	for _, own := range []*cache.Cache{s.forTree, s.shared} {
		if file, found, err := own.GetFile(action); err == nil {
			return entry{found, file}, true
		}
	}
	found, used, ok := readTheirs(s.theirs, action)
	if !ok || !s.copies && time.Since(used) < safeFromTrimming {
		return found, ok
	}
	content, err := os.ReadFile(found.file)
	if err == nil {
		found, err = s.put(action, content)
	}
	return found, err == nil
}

func (s *store) put(action cache.ActionID, content []byte) (entry, error) {
	to := s.shared
	// Test results stay where "go clean -cache" finds them.
	if !bytes.HasPrefix(content, testLog) && slices.ContainsFunc(s.treePaths, func(path string) bool {
		return bytes.Contains(content, []byte(path))
	}) {
		to = s.forTree
	}
	output, size, err := to.PutNoVerify(action, bytes.NewReader(content))
	return entry{cache.Entry{OutputID: output, Size: size, Time: time.Now()}, to.OutputFile(output)}, err
}

// trim removes what has not been used for days, as Go does with a cache that it keeps itself.
func (s *store) trim() {
	_ = s.shared.Trim()
	_ = s.forTree.Trim()
}
