package web

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

// catalog is what the sidebar and the lists are drawn from.
type catalog struct {
	// loops has those that need the person first, and finished ones last.
	loops    []loop.View
	chats    []chat.View
	projects []project
	// likelyProject is where a new loop goes unless the person says otherwise.
	likelyProject string
	// pooled is set once there is a worker to show, or a loop that waits for one.
	pooled bool
}

type project struct {
	dir   string
	loops []loop.View
	chats []chat.View
}

func projectName(dir string) string { return filepath.Base(dir) }

// loadCatalog reads the catalog, once, if the request turns out to need it.
func loadCatalog(r *request, visited []string) func() catalog {
	return sync.OnceValue(func() catalog {
		w := catalog{loops: ask(r, api.List, ops.Filter{}), chats: ask(r, api.ListChats, chat.Filter{})}
		if len(w.loops) > 0 {
			w.likelyProject = w.loops[0].Project
		}
		byDir := map[string]project{}
		for _, clone := range ask(r, api.AddedProjects, api.None{}) {
			byDir[clone.Dir] = project{dir: clone.Dir}
		}
		for _, dir := range visited {
			byDir[dir], w.likelyProject = project{dir: dir}, dir
		}
		slices.SortStableFunc(w.loops, func(a, b loop.View) int {
			return cmp.Or(firstIf(a.NeedsPerson, b.NeedsPerson), firstIf(a.Step != nil, b.Step != nil),
				firstIf(a.Busy, b.Busy), firstIf(a.State != loop.Done, b.State != loop.Done))
		})
		for _, v := range w.loops {
			byDir[v.Project] = project{dir: v.Project, loops: append(byDir[v.Project].loops, v)}
		}
		for _, c := range w.chats {
			byDir[c.Project] = project{c.Project, byDir[c.Project].loops, append(byDir[c.Project].chats, c)}
		}
		w.projects = slices.SortedFunc(maps.Values(byDir), func(a, b project) int {
			return cmp.Or(cmp.Compare(projectName(a.dir), projectName(b.dir)), cmp.Compare(a.dir, b.dir))
		})
		w.pooled = len(ask(r, api.Workers, api.None{})) > 0 || slices.ContainsFunc(w.loops, lacksWorker)
		return w
	})
}

// listing is some loops and chats.
type listing struct {
	loops []loop.View
	chats []chat.View
}

func (l listing) count() int { return len(l.loops) + len(l.chats) }

func (w catalog) pick(loops func(loop.View) bool, chats func(chat.View) bool) listing {
	return listing{where(w.loops, loops), where(w.chats, chats)}
}

func (w catalog) needing() listing {
	return w.pick(func(v loop.View) bool { return v.NeedsPerson }, chatNeedsPerson)
}

// chatNeedsPerson reports whether a chat has a request open, or a loop that has paused itself.
func chatNeedsPerson(c chat.View) bool {
	return len(c.Cards) > 0 || c.Loop != nil && c.Loop.Paused != ""
}

// loop returns the loop with an id, or one with no ID if there is none.
func (w catalog) loop(id string) loop.View {
	if i := slices.IndexFunc(w.loops, func(v loop.View) bool { return v.ID == id }); i >= 0 {
		return w.loops[i]
	}
	return loop.View{}
}

func (w catalog) project(dir string) project {
	if i := slices.IndexFunc(w.projects, func(p project) bool { return p.dir == dir }); i >= 0 {
		return w.projects[i]
	}
	return project{dir: dir}
}
