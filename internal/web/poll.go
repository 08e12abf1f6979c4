package web

import (
	"net/http"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/web/session"
)

const (
	// markHeader carries the mark of the state that a page shows.
	markHeader = "Rondo-Mark"
	// settleTime gathers a burst of changes into one rendering.
	settleTime = 150 * time.Millisecond
	// maxLongPolls leaves half of a browser's six connections to a server free for all else, however many tabs are open.
	maxLongPolls = 3
)

// awaitNews reports whether a page is to be rendered. It holds the request until something changes, if the browser has a
// connection to spare. Otherwise it tells the page to ask again in a second.
func (a *App) awaitNews(w http.ResponseWriter, r *request) bool {
	wait := api.Wait{Loop: r.PathValue("loop"), Chat: r.PathValue("chat")}
	mark, browser := r.Header.Get(markHeader), r.Header.Get(session.KeyHeader)
	due := true
	switch {
	case r.URL.Path == "/workers": // A worker's report wakes no watcher.
		w.Header().Set("Retry-After", "1")
	case mark == "":
	case a.polls.begin(browser):
		ask(r, api.Await, api.Wait{Mark: mark, Loop: wait.Loop, Chat: wait.Chat})
		a.polls.end(browser)
		time.Sleep(settleTime)
	default:
		w.Header().Set("Retry-After", "1")
		due = false
	}
	now := ask(r, api.Await, wait).Mark
	w.Header().Set(markHeader, now)
	return due || now != mark
}

// longPolls counts the requests that each browser has waiting.
type longPolls struct {
	mu        sync.Mutex
	byBrowser map[string]int
}

func (p *longPolls) begin(browser string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byBrowser[browser] >= maxLongPolls {
		return false
	}
	if p.byBrowser == nil {
		p.byBrowser = map[string]int{}
	}
	p.byBrowser[browser]++
	return true
}

func (p *longPolls) end(browser string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.byBrowser[browser]--
	if p.byBrowser[browser] == 0 {
		delete(p.byBrowser, browser)
	}
}
