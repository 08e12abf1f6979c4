package server

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/web"
)

// site is the web app, and where browsers find it.
type site struct {
	*web.App
	path string
	// serve answers calls on a further listener.
	serve func(net.Listener)

	mu    sync.Mutex
	saved savedSite
	// base is the app's address. It is empty until something listens there.
	base string
}

// savedSite outlives a server, so that an open page finds the next one and is still signed in.
type savedSite struct {
	// Address is on loopback. It is empty until the app is first opened.
	Address string `json:"address,omitempty"`
	Secret  string `json:"secret"`
}

// openSite sets the app up, on the network listener if the server has one.
func (s *server) openSite(network net.Listener, serve func(net.Listener)) (*site, error) {
	public, err := s.publicURL()
	if err != nil {
		return nil, err
	}
	w := &site{path: s.Home.Web(), serve: serve}
	data, _ := os.ReadFile(w.path)
	_ = json.Unmarshal(data, &w.saved) // Without it people sign in again.
	saved := w.saved

	switch {
	case public != nil:
		w.base = public.String()
	case network != nil && s.CertFile == "":
		address := *network.Addr().(*net.TCPAddr)
		if address.IP.IsUnspecified() {
			address.IP = net.IPv4(127, 0, 0, 1)
		}
		w.base = "http://" + address.String()
	}
	var loopback net.Listener
	if w.saved.Address != "" && w.base != "http://"+w.saved.Address {
		loopback, err = net.Listen("tcp", w.saved.Address)
		if err != nil {
			// Another program may have the port now, and browsers would send it their session secrets.
			w.saved = savedSite{}
		}
	}
	w.saved.Secret = cmp.Or(w.saved.Secret, rand.Text())
	w.App = web.New(s.service, w.saved.Secret, public)
	if loopback != nil {
		w.base = cmp.Or(w.base, "http://"+w.saved.Address)
		serve(loopback)
	}
	if saved.Secret != "" && saved != w.saved {
		return w, w.save()
	}
	return w, nil
}

func (o Options) publicURL() (*url.URL, error) {
	if o.URL == "" {
		return nil, nil
	}
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(o.URL, "/")))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.String() != u.Scheme+"://"+u.Host {
		return nil, fault.Invalid("url", "%q is not an address like https://rondo.example.com, with no path", o.URL)
	}
	return u, nil
}

// invite returns a sign-in link, and first opens a port if the server has none.
func (w *site) invite(name, project string) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.base == "" {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", fmt.Errorf("open a port for the web app: %w", err)
		}
		w.saved.Address, w.base = l.Addr().String(), "http://"+l.Addr().String()
		w.serve(l)
	}
	return w.base + w.Invite(name, project), w.save()
}

func (w *site) save() error {
	data, err := json.Marshal(w.saved)
	return errors.Join(err, home.Save(w.path, data))
}

// handler sends programs to the operations, and browsers to the app.
func (s *server) handler() http.Handler {
	mux, operations := http.NewServeMux(), s.service.Handler()
	mux.Handle("/api/", operations)
	mux.Handle("/metrics", operations)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.site.ServeHTTP(w, r) })
	return mux
}
