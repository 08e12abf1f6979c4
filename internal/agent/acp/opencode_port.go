package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"time"

	"github.com/rondo/rondo/internal/proc"
)

// openCodePort is the HTTP port that OpenCode opens beside ACP.
type openCodePort struct {
	// number is empty while the choice is OpenCode's.
	number, password string
}

func newOpenCodePort() *openCodePort { return &openCodePort{password: rand.Text()} }

// guard returns the variable without which any local program could run commands there.
func (p *openCodePort) guard() string { return "OPENCODE_SERVER_PASSWORD=" + p.password }

// choose picks a number that is free now. Should it be taken first, OpenCode fails to start.
func (p *openCodePort) choose() bool {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return false
	}
	defer free.Close()
	_, p.number, err = net.SplitHostPort(free.Addr().String())
	return err == nil
}

// warmUp searches for a file, which has OpenCode load what it otherwise would
// between the prompt and its first request. Nothing depends on the answer.
func (p *openCodePort) warmUp(env []string) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1:"+p.number+"/find/file?query=README&limit=1", nil)
	if err != nil {
		return
	}
	request.SetBasicAuth(cmp.Or(proc.Getenv(env, "OPENCODE_SERVER_USERNAME"), "opencode"), p.password)
	request.Close = true
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
	}
}
