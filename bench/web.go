package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"time"

	"github.com/rondo/rondo/internal/web/session"
)

// browser asks for pages as the web app's script does. It renders nothing.
type browser struct {
	http.Client
	site *url.URL
	key  string
}

func (w *world) signIn() *browser {
	var link struct{ URL string }
	check(json.Unmarshal([]byte(w.rondo(0, "web", "--json")), &link))
	b := &browser{Client: http.Client{Jar: must(cookiejar.New(nil))}, site: must(url.Parse(link.URL))}
	key := regexp.MustCompile(`name="key" content="([^"]+)"`).FindSubmatch(b.get(link.URL))
	if key == nil {
		failf("the sign-in page holds no key")
	}
	b.key = string(key[1])
	return b
}

func (b *browser) get(path string) []byte {
	req := must(http.NewRequest(http.MethodGet, must(b.site.Parse(path)).String(), nil))
	req.Header.Set(session.KeyHeader, b.key)
	res, err := b.Do(req)
	check(err)
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		failf("GET %s: %s", path, res.Status)
	}
	return must(io.ReadAll(res.Body))
}

// timePages prints the slowest of some pages.
func (w *world) timePages(setting string, paths ...string) {
	b := w.signIn()
	var slowest string
	var most time.Duration
	for _, path := range paths {
		if took := typical(func() { b.get(path) }); took > most {
			slowest, most = must(url.Parse(path)).Path, took
		}
	}
	slowest = regexp.MustCompile(`^/loops/[^/]+`).ReplaceAllString(slowest, "/loops/ID")
	state(fmt.Sprintf("The slowest of %d web pages (`%s`), %s", len(paths), slowest, setting), most, 100*time.Millisecond, span)
}

// pageOf is the path of a loop's first page.
func (w *world) pageOf(name string) string {
	var l struct{ ID string }
	check(json.Unmarshal([]byte(w.rondo(0, "show", name, "--json")), &l))
	return "/loops/" + l.ID
}
