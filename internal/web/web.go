// Package web is the web app. Each handler calls operations and renders what
// they return; the rules and their errors are elsewhere.
//
// The browser loads an empty shell, and its script asks for everything else: a
// page, which it asks for again whenever the server has news; a part, which is
// too costly for that and loads once it is in view; or an action.
package web

//go:generate go run github.com/a-h/templ/cmd/templ@v0.3.1118 generate -log-level warn

import (
	"embed"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/web/session"
)

//go:embed static
var static embed.FS

// App serves the web app.
type App struct {
	service *api.Service
	gate    *session.Gate
	// public is the address that people know the server by, if it has one.
	public *url.URL
	routes http.Handler
	polls  longPolls

	mu sync.Mutex
	// visited lists the projects that the app was opened from, which may have no loop yet.
	visited []string
}

// New returns the app. Sessions last for as long as the secret stays the same.
func New(service *api.Service, secret string, public *url.URL) *App {
	a := &App{service: service, gate: session.NewGate(secret), public: public}
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", http.FileServerFS(static))
	mux.HandleFunc("GET /sign-in", a.signIn)
	a.route(mux)
	a.routes = mux
	return a
}

// Invite returns the path of a link that signs a person in, once.
func (a *App) Invite(name, project string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if project != "" {
		a.visited = append(slices.DeleteFunc(a.visited, func(dir string) bool { return dir == project }), project)
	}
	return "/sign-in?code=" + a.gate.Invite(name)
}

func (a *App) visits() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.visited)
}

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'none'; base-uri 'none'; frame-ancestors 'none'"

func (a *App) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	switch origin := r.Header.Get("Origin"); {
	case r.TLS == nil && !a.answersTo(r.Host): // Under TLS the certificate has proved the name.
		http.Error(w, "This server does not answer to that name. Give its address with `rondo serve --url`.", http.StatusForbidden)
	case origin != "" && origin != either(r.TLS == nil, "http://", "https://")+r.Host && (a.public == nil || origin != a.public.String()):
		http.Error(w, "This request came from another site.", http.StatusForbidden)
	default:
		a.routes.ServeHTTP(w, r)
	}
}

// answersTo refuses names that a stranger could have pointed at this machine.
func (a *App) answersTo(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name) != nil || a.public != nil && strings.EqualFold(name, a.public.Hostname())
}

func (a *App) signIn(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodHead {
		return // Something that only looks at the link must not use it up.
	}
	secure := r.TLS != nil || a.public != nil && a.public.Scheme == "https"
	if key, ok := a.gate.Admit(w, r.FormValue("code"), secure); ok {
		render(w, r, http.StatusOK, shell(key, nil))
		return
	}
	render(w, r, http.StatusUnauthorized, shell("", signedOut("This link has been used, or is over five minutes old.")))
}
