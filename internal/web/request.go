package web

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/ops"
)

// request is a signed-in person's request. Its first error sticks and becomes
// the answer, so that handlers can list their calls without checking each.
type request struct {
	*http.Request
	server api.Transport
	err    error
	// lateError is what went wrong after an action had done its main work.
	lateError error
	// warnings are what the person should know about an action that succeeded.
	warnings []string
	// question is what the person must decide before an action can be done.
	question templ.Component
	// catalog loads the loops and chats on first use.
	catalog func() catalog
}

// ask calls an operation, unless the request has failed already.
func ask[In, Out any](r *request, op api.Op[In, Out], in In) (out Out) {
	if r.err == nil {
		out, r.err = op.Call(r.Context(), r.server, in)
	}
	return out
}

func (r *request) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *request) warn(warnings []string) { r.warnings = append(r.warnings, warnings...) }

// ref names the loop in the path.
func (r *request) ref() ops.Ref { return ops.Ref{Name: r.PathValue("loop")} }

// target is that loop as the page showed it.
func (r *request) target() api.Target {
	return api.Target{Ref: r.ref(), Seen: r.Header.Get("Rondo-Seen")}
}

// index reads a number that the app itself put in a link or a form.
func (r *request) index(name string) int {
	n, _ := strconv.Atoi(r.FormValue(name))
	return max(n, 0)
}

func (r *request) status() int {
	refusal, ok := errors.AsType[*fault.Error](r.err)
	switch {
	case r.err == nil:
		return http.StatusOK
	case !ok:
		return http.StatusInternalServerError
	case refusal.Fault == fault.KindNotFound:
		return http.StatusNotFound
	}
	return http.StatusUnprocessableEntity
}
