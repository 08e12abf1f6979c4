package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/web/session"
)

// order is something that a person asks for, as a command and as a form of the web app.
type order struct {
	args []string
	path string
	form url.Values
}

// newLoop is the order for a goal loop. The flags and the form's fields have the same names.
func (w *world) newLoop(settings map[string]string) order {
	o := order{args: []string{"until"}, path: "/loops", form: url.Values{"project": {w.Project}, "then": {"start"}}}
	for name, value := range settings {
		o.args = append(o.args, "--"+name, value)
		o.form.Set(name, value)
	}
	return o
}

// carryOut times an order until its loop has come to a good end. In the web app, the loop's page is open meanwhile.
func (l *lab) carryOut(w *world, o order) time.Duration {
	if !l.web {
		return timed(func() { w.rondo(0, o.args...) })
	}
	b := w.signIn()
	ctx, closeTab := context.WithCancel(context.Background())
	defer closeTab()
	return timed(func() {
		page := must(b.ask(ctx, http.MethodPost, o.path, o.form, "")).header.Get("Rondo-Location")
		go b.keepUpToDate(ctx, page)
		w.rondo(0, "wait", path.Base(page))
		must(b.ask(ctx, http.MethodGet, page, nil, ""))
	})
}

// browser makes the requests that the web app's script does. It draws nothing.
type browser struct {
	client http.Client
	site   *url.URL
	key    string
}

// markHeader names the version of a page that the browser has. The server answers once there is a newer one.
const markHeader = "Rondo-Mark"

func (w *world) signIn() *browser {
	var link struct{ URL string }
	check(json.Unmarshal([]byte(w.rondo(0, "web", "--json")), &link))
	b := &browser{client: http.Client{Jar: must(cookiejar.New(nil))}, site: must(url.Parse(link.URL))}
	page := must(b.ask(context.Background(), http.MethodGet, link.URL, nil, ""))
	key := regexp.MustCompile(`name="key" content="([^"]+)"`).FindSubmatch(page.body)
	if key == nil {
		failf("the sign-in page holds no key")
	}
	b.key = string(key[1])
	return b
}

func (b *browser) keepUpToDate(ctx context.Context, page string) {
	for mark := ""; ; {
		latest, err := b.ask(ctx, http.MethodGet, page, nil, mark)
		if err != nil {
			return
		}
		mark = latest.header.Get(markHeader)
	}
}

type answer struct {
	header http.Header
	body   []byte
}

func (b *browser) ask(ctx context.Context, method, address string, form url.Values, mark string) (answer, error) {
	req := must(http.NewRequestWithContext(ctx, method, must(b.site.Parse(address)).String(), strings.NewReader(form.Encode())))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header.Set(session.KeyHeader, b.key)
	req.Header.Set(markHeader, mark)
	res, err := b.client.Do(req)
	if err != nil {
		return answer{}, err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if res.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s\n%.2000s", method, address, res.Status, body)
	}
	return answer{res.Header, body}, err
}
