package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// ErrUnreachable is a call that the server did not answer.
var ErrUnreachable = errors.New("the server did not answer")

// Client calls a server over HTTP.
type Client struct {
	base, token string
	local       bool
	http        *http.Client
}

// NewClient returns a client for a server at a URL, or at "unix:PATH".
func NewClient(address, token string) *Client {
	socket, local := strings.CutPrefix(address, "unix:")
	if !local {
		return &Client{base: strings.TrimSuffix(address, "/"), token: token, http: http.DefaultClient}
	}
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return &Client{base: "http://rondo", token: token, local: true, http: &http.Client{Transport: &http.Transport{DialContext: dial}}}
}

// Local reports whether the server is on this machine, and so can use the
// caller's folders and environment.
func (c *Client) Local() bool { return c.local }

// Close drops the connections that no call is using.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) post(ctx context.Context, name string, body []byte, out any) error {
	if len(body) > maxBody {
		return fault.Invalid("", "the request is %d bytes, and the limit is %d", len(body), maxBody)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+Prefix+name, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("Content-Type", "application/json")
	res, err := c.http.Do(req)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if res.StatusCode == http.StatusOK {
		return json.Unmarshal(data, out)
	}
	var refusal fault.Error
	if json.Unmarshal(data, &refusal) != nil || refusal.Cause == "" {
		return fmt.Errorf("the server answered %s to %s: %.300s", res.Status, name, bytes.TrimSpace(data))
	}
	return &refusal
}
