package pool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// serverClient calls the server with one token.
type serverClient struct {
	http       *http.Client
	url, token string
}

func newServerClient(server string, slots int) serverClient {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 2*slots + 1
	// A redirect could lead a token off HTTPS.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return serverClient{http: &http.Client{Transport: transport, CheckRedirect: stay}, url: strings.TrimSuffix(server, "/")}
}

// post makes one call, whose body is a message and whatever more is written
// after it. The error is errLater if the call is worth making again.
func (c serverClient) post(ctx context.Context, name string, message any, more func(io.Writer) error, take func(io.Reader) error) error {
	head, err := json.Marshal(message)
	if err != nil {
		return err
	}
	var body io.Reader = bytes.NewReader(head)
	if more != nil {
		tail, w := io.Pipe()
		defer tail.Close()
		go func() {
			if err := more(w); err != nil {
				w.CloseWithError(localError{err})
			}
			w.Close()
		}()
		body = io.MultiReader(body, tail)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+name, body)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	res, err := c.http.Do(req)
	if own, ok := errors.AsType[localError](err); ok {
		return own.error
	} else if err != nil {
		return fmt.Errorf("%w: %w", errRetryLater, err)
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return responseError(res)
	}
	if take == nil {
		return nil
	}
	answer := &watchedReader{Reader: res.Body}
	err = take(answer)
	if err != nil && answer.broke != nil {
		return fmt.Errorf("%w: %w", errRetryLater, answer.broke)
	}
	return err
}

// localError is a failure on this side, which no retry would mend.
type localError struct{ error }

// watchedReader tells a connection that broke from an answer that was wrong.
type watchedReader struct {
	io.Reader
	broke error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.broke = err
	}
	return n, err
}

func responseError(res *http.Response) error {
	switch res.StatusCode {
	case http.StatusGone:
		return errNotHolder
	case http.StatusServiceUnavailable, http.StatusBadGateway, http.StatusGatewayTimeout, http.StatusTooManyRequests:
		return errRetryLater
	}
	why, _ := io.ReadAll(io.LimitReader(res.Body, 2<<10))
	if res.StatusCode == http.StatusInternalServerError {
		return errors.New(string(bytes.TrimSpace(why)))
	}
	return fmt.Errorf("the server answered %s: %s", res.Status, bytes.TrimSpace(why))
}

// call is post, made again for as long as the server is away.
func (c serverClient) call(ctx context.Context, name string, message any, more func(io.Writer) error, take func(io.Reader) error) error {
	var answer error
	if err := retry(ctx, warn("the server does not answer; trying again"), func() error {
		answer = c.post(ctx, name, message, more, take)
		if errors.Is(answer, errRetryLater) {
			return answer
		}
		return nil
	}); err != nil {
		return err
	}
	return answer
}

func decodeInto(message any) func(io.Reader) error {
	return func(r io.Reader) error { return json.NewDecoder(r).Decode(message) }
}
