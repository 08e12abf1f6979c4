package runners

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rondo/rondo/internal/results"
)

// A namer takes out of a test's ID what differs from one run to the next.
type namer struct {
	// trees holds the tree's path, with links resolved and as given.
	trees    []string
	tempPath *regexp.Regexp
	volatile *regexp.Regexp
}

func newNamer(tree, temp string) *namer {
	temps := regexp.QuoteMeta(realPath(temp)) + "|" + regexp.QuoteMeta(filepath.Clean(temp))
	return &namer{
		trees:    []string{realPath(tree), filepath.Clean(tree)},
		tempPath: regexp.MustCompile(`(?:` + temps + `)/[^\s"'()\[\],]+`),
		// UUIDs, addresses, and Java's way to print an array.
		volatile: regexp.MustCompile(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|\b0x[[:xdigit:]]{9,16}\b|@[0-9a-f]{6,8}\b`),
	}
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

func (n *namer) stable(id results.ID) results.ID {
	return results.ID{File: n.file(id.File), Suite: n.text(id.Suite), Name: n.text(id.Name)}
}

func (n *namer) file(path string) string {
	for _, tree := range n.trees {
		if relative, err := filepath.Rel(tree, path); err == nil && filepath.IsLocal(relative) {
			return strings.ToValidUTF8(relative, "\ufffd")
		}
	}
	return n.text(path)
}

func (n *namer) text(text string) string {
	for _, tree := range n.trees {
		text = strings.ReplaceAll(text, tree, ".")
	}
	text = n.tempPath.ReplaceAllString(text, "<temp>")
	return strings.ToValidUTF8(n.volatile.ReplaceAllString(text, "<id>"), "\ufffd")
}
