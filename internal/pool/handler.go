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
	errNotHolder  = errors.New("this step is not yours, or is over")
	errRetryLater = errors.New("the server cannot answer yet")
)

// maxMessage bounds the JSON of one request.
const maxMessage = 64 << 20

// handler answers one kind of call from a worker.
type handler func(http.ResponseWriter, *http.Request) error

// Handler answers workers, and passes every other request on. No token of a
// person or an agent is good for what it answers.
func (x *Executor) Handler(others http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", others)
	handle := func(pattern string, answer handler) {
		mux.HandleFunc("POST "+prefix+pattern, func(w http.ResponseWriter, r *http.Request) {
			switch err := answer(w, r); {
			case errors.Is(err, errNotHolder):
				http.Error(w, err.Error(), http.StatusGone)
			case errors.Is(err, errRetryLater):
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
			case err != nil:
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		})
	}
	handle("card", x.serverInfo)
	handle("hello", x.workerStatus)
	handle("steps/{loop}/{step}/claim", x.claim)
	handle("steps/{loop}/{step}/code", x.holderOnly((*remoteStep).sendPack))
	handle("steps/{loop}/{step}/log", x.holderOnly((*remoteStep).log))
	handle("steps/{loop}/{step}/deliver", x.holderOnly((*remoteStep).deliver))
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

func (x *Executor) serverInfo(w http.ResponseWriter, _ *http.Request) error {
	if _, err := x.connect(); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(serverInfo{protocol, x.id()})
}

func (x *Executor) workerStatus(_ http.ResponseWriter, r *http.Request) error {
	if !same(bearer(r), x.workerToken()) {
		return errNotHolder
	}
	var h workerStatus
	if _, err := read(r, &h, 4<<10); err != nil {
		return err
	}
	x.workerList.update(h)
	return nil
}

func (x *Executor) find(r *http.Request) (*remoteStep, error) {
	loopID, stepID := r.PathValue("loop"), r.PathValue("step")
	if f := x.lookUp(stepID); f != nil {
		return f, nil
	}
	// A server that has just started may not have rejoined the step yet.
	var left record
	if filepath.IsLocal(loopID) && filepath.IsLocal(stepID) {
		content, err := os.ReadFile(x.recordPath(loopID, stepID))
		if err == nil && json.Unmarshal(content, &left) == nil && left.Result.End == "" {
			return nil, errRetryLater
		}
	}
	return nil, errNotHolder
}

// update changes the record of a step that is not over.
func (f *remoteStep) update(change func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.record.Result.End != "":
		return errNotHolder
	case f.unregistered:
		return errRetryLater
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
	err = f.update(func() error {
		next, holder := f.record, digest(bearer(r))
		switch {
		case same(next.Holder, holder):
			return nil // The same worker asks again, because it missed the answer.
		case next.Holder != "" || next.Code == "" || !same(next.Code, c.Code) || f.stopping():
			return errNotHolder
		}
		next.Holder = holder
		next.Worker = c.Worker
		next.Since = time.Now()
		f.lastContact = time.Now()
		f.notice("running on the worker %s", c.Worker.Name)
		return f.save(next)
	})
	if err != nil {
		return err
	}
	x.workerList.recordClaim(f.Loop, c.Worker.ID)
	o, err := f.assignment(r.Context())
	if err != nil {
		if r.Context().Err() == nil {
			f.end(loop.EndSetup, err.Error())
		}
		return err
	}
	o.Step.Unreadable = []string{x.Home.Dir, x.Home.Config}
	return json.NewEncoder(w).Encode(o)
}

// holderOnly admits only the worker that claimed a step.
func (x *Executor) holderOnly(answer func(*remoteStep, http.ResponseWriter, *http.Request) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		f, err := x.find(r)
		if err != nil {
			return err
		}
		err = f.update(func() error {
			if !same(f.record.Holder, digest(bearer(r))) {
				return errNotHolder
			}
			f.lastContact = time.Now()
			return nil
		})
		if err != nil {
			return err
		}
		return answer(f, w, r)
	}
}

func (f *remoteStep) log(w http.ResponseWriter, r *http.Request) error {
	var b batch
	if _, err := read(r, &b, maxMessage); err != nil {
		return err
	}
	return f.update(func() error {
		if b.Number > f.batch {
			f.batch = b.Number
			for _, e := range b.Entries {
				f.sink(e)
				if e.Kind == transcript.Spent {
					f.record.Result.Usage = e.Usage
				}
			}
		}
		return json.NewEncoder(w).Encode(logReply{Stop: f.stopping()})
	})
}
