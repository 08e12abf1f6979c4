package web

import (
	"net/url"
	"path"
	"strconv"

	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// loopLink is the address of a loop, or of something under it.
func loopLink(id string, rest ...string) string { return path.Join("/loops", id, path.Join(rest...)) }

func link(v loop.View, rest ...string) string { return loopLink(v.ID, rest...) }

func projectLink(dir string) string { return "/project?project=" + url.QueryEscape(dir) }

func newLink(kind spec.Kind, dir string) string {
	return "/new?" + url.Values{"kind": {string(kind)}, "project": {dir}}.Encode()
}

func chatLink(c chat.View, rest ...string) string {
	return path.Join("/chats", c.ID, path.Join(rest...))
}

func runLink(v loop.View, number int, rest ...string) string {
	return link(v, append([]string{"runs", strconv.Itoa(number)}, rest...)...)
}

// diffSource changes with the commit, which makes the page load the diff again.
func diffSource(name, commit string) string { return "/parts/diff/" + name + "?at=" + commit }
