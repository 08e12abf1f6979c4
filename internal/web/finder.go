package web

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
)

// maxMatches bounds the loops that the finder shows, and the chats too.
const maxMatches = 10

// search finds the names that hold every word of the query. Archived chats come last.
func search(r *request) templ.Component {
	words := strings.Fields(strings.ToLower(r.text("q")))
	matches := func(name, dir string) bool {
		text := strings.ToLower(name + " " + projectName(dir))
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	chats := slices.Concat(r.catalog().chats, ask(r, api.ListChats, chat.Filter{Archived: true}))
	return matchList(listing{
		loops: where(r.catalog().loops, func(v loop.View) bool { return matches(v.Name+" "+v.Slug, v.Project) }),
		chats: where(chats, func(c chat.View) bool { return matches(chatTitle(c), c.Project) }),
	})
}
