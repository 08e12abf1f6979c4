package web

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/web/session"
)

const maxForm = 4 << 20

// signedIn is the only way to a handler that can call operations.
func (a *App) signedIn(handle func(http.ResponseWriter, *request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		holder, ok := a.gate.Identify(r)
		_, scripted := r.Header[session.KeyHeader]
		switch navigating := !scripted && r.Method == http.MethodGet; {
		case navigating && a.gate.Knows(r):
			render(w, r, http.StatusOK, shell("", nil))
		case navigating:
			render(w, r, http.StatusUnauthorized, shell("", signedOut("")))
		case !ok || !a.service.TokenStillValid(r.Context(), holder.Name, holder.Invited):
			render(w, r, http.StatusUnauthorized, signedOut(""))
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxForm)
			req := &request{Request: r, server: api.Direct{Service: a.service, Caller: api.Caller{Name: holder.Name}}}
			req.catalog = loadCatalog(req, a.visits())
			if err := r.ParseForm(); err != nil {
				req.fail(fault.Invalid("", "the form cannot be read: %v", err))
			}
			handle(w, req)
		}
	}
}

// pageContent is a page without the frame around it.
type pageContent struct {
	title string
	body  templ.Component
}

// page serves a page. Given the mark of the last one, it does so only when there is news.
func (a *App) page(build func(*request) pageContent) http.HandlerFunc {
	return a.signedIn(func(w http.ResponseWriter, r *request) {
		if !a.awaitNews(w, r) {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		catalog := r.catalog()
		v := build(r)
		if r.err != nil {
			v = pageContent{"Cannot show this", failure(r.err)}
		}
		render(w, r.Request, r.status(), frame(catalog, r.URL, v))
	})
}

// part serves a piece of a page, or in its place the reason why there is none.
func (a *App) part(build func(*request) templ.Component) http.HandlerFunc {
	return a.signedIn(func(w http.ResponseWriter, r *request) {
		c := build(r)
		if r.err != nil {
			c = problem(r.err)
		}
		render(w, r.Request, http.StatusOK, c)
	})
}

// action serves a form. It answers with the page to go to, if any, or with the error.
func (a *App) action(do func(*request) (next string)) http.HandlerFunc {
	return a.signedIn(func(w http.ResponseWriter, r *request) {
		next := do(r)
		if r.err != nil {
			render(w, r.Request, r.status(), problem(r.err))
			return
		}
		w.Header().Set("Rondo-Location", next)
		switch {
		case r.question != nil:
			render(w, r.Request, http.StatusOK, r.question)
		case r.lateError != nil:
			render(w, r.Request, http.StatusOK, problem(r.lateError))
		default:
			render(w, r.Request, http.StatusOK, warnings(r.warnings))
		}
	})
}

func render(w http.ResponseWriter, r *http.Request, status int, c templ.Component) {
	templ.Handler(c, templ.WithStatus(status)).ServeHTTP(w, r)
}

// operation serves a form that is one operation, after which the page stays where it is.
func operation[In, Out any](a *App, op api.Op[In, Out], read func(*request) In) http.HandlerFunc {
	return a.action(func(r *request) string {
		ask(r, op, read(r))
		return ""
	})
}

func notFound(r *request) pageContent {
	r.fail(fault.NotFound("there is no page at this address"))
	return pageContent{}
}
