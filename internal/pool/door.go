package pool

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// The answers that a worker acts on.
var (
	errGone  = errors.New("this step is not yours, or is over")
	errLater = errors.New("the server cannot answer yet")
)

// maxMessage bounds the JSON of one request.
const maxMessage = 64 << 20

// Handler answers workers, and passes every other request on. No token of a
// person or an agent is good for what it answers.
func (x *Executor) Handler(others http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", others)
	handle := func(pattern string, answer func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc("POST "+prefix+pattern, func(w http.ResponseWriter, r *http.Request) {
			switch err := answer(w, r); {
			case errors.Is(err, errGone):
				http.Error(w, err.Error(), http.StatusGone)
			case errors.Is(err, errLater):
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
			case err != nil:
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		})
	}
	handle("card", x.card)
	handle("hello", x.hello)
	handle("steps/{loop}/{step}/claim", x.claim)
	handle("steps/{loop}/{step}/code", x.held((*flight).code))
	handle("steps/{loop}/{step}/log", x.held((*flight).log))
	handle("steps/{loop}/{step}/deliver", x.held((*flight).deliver))
	return mux
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// read decodes the message at the start of a body, and returns what follows it.
func read(r *http.Request, message any, limit int64) (rest io.Reader, err error) {
	body := &io.LimitedReader{R: r.Body, N: limit}
	d := json.NewDecoder(body)
	err = d.Decode(message)
	body.N = math.MaxInt64
	return io.MultiReader(d.Buffered(), body), err
}

func (x *Executor) card(w http.ResponseWriter, _ *http.Request) error {
	if _, err := x.connect(); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(card{protocol, x.id()})
}

func (x *Executor) hello(_ http.ResponseWriter, r *http.Request) error {
	if !same(bearer(r), x.pass()) {
		return errGone
	}
	var h hello
	if _, err := read(r, &h, 4<<10); err != nil {
		return err
	}
	x.roster.hear(h)
	return nil
}

func (x *Executor) find(r *http.Request) (*flight, error) {
	loopID, stepID := r.PathValue("loop"), r.PathValue("step")
	if f := x.flight(stepID); f != nil {
		return f, nil
	}
	// A server that has just started may not have rejoined the step yet.
	var left record
	if filepath.IsLocal(loopID) && filepath.IsLocal(stepID) {
		if content, err := os.ReadFile(x.recordPath(loopID, stepID)); err == nil && json.Unmarshal(content, &left) == nil && left.Result.End == "" {
			return nil, errLater
		}
	}
	return nil, errGone
}

// amend changes a flight that is not over.
func (f *flight) amend(change func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.record.Result.End != "":
		return errGone
	case f.grounded:
		return errLater
	}
	return change()
}

func (x *Executor) claim(w http.ResponseWriter, r *http.Request) error {
	f, err := x.find(r)
	if err != nil {
		return err
	}
	var c claim
	if _, err := read(r, &c, 4<<10); err != nil {
		return err
	}
	err = f.amend(func() error {
		next, holder := f.record, digest(bearer(r))
		switch {
		case same(next.Holder, holder):
			return nil // It missed the answer.
		case next.Holder != "" || next.Code == "" || !same(next.Code, c.Code) || f.stopping():
			return errGone
		}
		next.Holder, next.Worker, next.Since, f.heard = holder, c.Worker, time.Now(), time.Now()
		f.notice("running on the worker %s", c.Worker.Name)
		return f.keep(next)
	})
	if err != nil {
		return err
	}
	x.roster.took(f.Loop, c.Worker.ID)
	o, err := f.order(r.Context())
	if err != nil {
		if r.Context().Err() == nil {
			f.end(loop.EndSetup, err.Error())
		}
		return err
	}
	o.Step.Unreadable = []string{x.Home.Dir, x.Home.Config}
	return json.NewEncoder(w).Encode(o)
}

// held admits only the worker that claimed a step.
func (x *Executor) held(answer func(*flight, http.ResponseWriter, *http.Request) error) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		f, err := x.find(r)
		if err != nil {
			return err
		}
		err = f.amend(func() error {
			if !same(f.record.Holder, digest(bearer(r))) {
				return errGone
			}
			f.heard = time.Now()
			return nil
		})
		if err != nil {
			return err
		}
		return answer(f, w, r)
	}
}

func (f *flight) log(w http.ResponseWriter, r *http.Request) error {
	var b batch
	if _, err := read(r, &b, maxMessage); err != nil {
		return err
	}
	return f.amend(func() error {
		if b.Number > f.batch {
			f.batch = b.Number
			for _, e := range b.Entries {
				f.sink(e)
				if e.Kind == transcript.Spent {
					f.record.Result.Usage = e.Usage
				}
			}
		}
		return json.NewEncoder(w).Encode(receipt{Stop: f.stopping()})
	})
}
