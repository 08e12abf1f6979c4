package pool

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/step"
)

const (
	toolsPrefix = "/api/v1/tools."
	maxToolCall = 4 << 20
	// toolPatience lets a tool call, such as a verdict, outlast a restart of the server.
	toolPatience = 2 * time.Minute
)

// relay passes agents' tool calls on to the server, so that they need no
// certificate or proxy of their own. It returns the URL that they call.
func (h *workerProcess) relay() (url string, _ io.Closer, err error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	web := &http.Server{Handler: http.HandlerFunc(h.forward), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(l) }()
	return "http://" + l.Addr().String(), web, nil
}

func (h *workerProcess) forward(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxToolCall))
	if tool, ok := strings.CutPrefix(r.URL.Path, toolsPrefix); err != nil || !ok || strings.Contains(tool, "/") {
		http.Error(w, "an agent cannot do this; it has only the tools of its role, which `rondo tool` lists", http.StatusForbidden)
		return
	}
	if a := h.asksForRound(r, body); a != nil {
		if err := a.sendSnapshot(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		// The round needs a slot, and all of the pool's may be held by builds that wait for one.
		defer h.slots.lend()()
	}
	ctx, cancel := context.WithTimeout(r.Context(), toolPatience)
	defer cancel()
	err = retry(ctx, func(error) {}, func() error {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.server.url+r.URL.EscapedPath(), bytes.NewReader(body))
		if err != nil {
			return err
		}
		req.Header = http.Header{"Authorization": r.Header["Authorization"], "Content-Type": {"application/json"}}
		res, err := h.server.http.Do(req)
		if err != nil {
			return err
		}
		defer res.Body.Close()
		if res.StatusCode > http.StatusInternalServerError {
			return errRetryLater
		}
		w.WriteHeader(res.StatusCode)
		_, _ = io.Copy(w, res.Body)
		return nil
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

// asksForRound returns the attempt whose agent has called step.CheckTool, if that is what a call is.
func (h *workerProcess) asksForRound(r *http.Request, body []byte) *attempt {
	var call struct{ Tool string }
	if json.Unmarshal(body, &call) != nil || call.Tool != step.CheckTool {
		return nil
	}
	h.attemptsMu.Lock()
	defer h.attemptsMu.Unlock()
	return h.attempts[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}
