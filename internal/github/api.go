package github

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Error is a call to GitHub's API that failed.
type Error struct {
	cause error
	// Status is that of GitHub's answer, or 0 if there was none.
	Status int
	// RetryAt is set if a rate limit refused the call, and says when that lifts.
	RetryAt time.Time
	// SignedOut is set if gh has no login that works.
	SignedOut bool
	// Lasting is set if asking again will not help, as when the thing is gone or the login may not touch it.
	Lasting bool
}

func (e *Error) Error() string { return e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// refused reports whether GitHub answered that this one resource cannot be had.
func (e *Error) refused() bool {
	return e.RetryAt.IsZero() && slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusGone}, e.Status)
}

// call makes one request, and returns the body of the answer even if it failed. It has gh
// print the headers too, since only they tell a rate limit from any other refusal.
func (c CLI) call(ctx context.Context, host, path, input string, flags ...string) ([]byte, *Error) {
	args := append([]string{"api", path, "--hostname=" + host, "--include"}, flags...)
	if input != "" {
		args = append(args, "--input=-")
	}
	var out endsBuffer
	exit, err := c.run(ctx, input, &out, args...)
	status, header, body := splitAnswer(out.bytes())
	if err == nil {
		return body, nil
	}
	return body, &Error{
		cause:     err,
		Status:    status,
		RetryAt:   retryAt(status, header, time.Now()),
		SignedOut: exit == exitSignedOut || status == http.StatusUnauthorized,
		Lasting:   exit == exitNotFound || status == http.StatusNotFound,
	}
}

func splitAnswer(printed []byte) (status int, header textproto.MIMEHeader, body []byte) {
	r := textproto.NewReader(bufio.NewReader(bytes.NewReader(printed)))
	line, _ := r.ReadLine()
	if words := strings.Fields(line); len(words) > 1 {
		status, _ = strconv.Atoi(words[1])
	}
	header, _ = r.ReadMIMEHeader()
	body, _ = io.ReadAll(r.R)
	return status, header, body
}

// retryAt follows GitHub's advice on rate limits. GraphQL reports one with the status 200.
func retryAt(status int, header textproto.MIMEHeader, now time.Time) time.Time {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Unix(reset, 0)
	}
	if status == http.StatusTooManyRequests {
		return now.Add(time.Minute)
	}
	return time.Time{}
}

// maxKept is how much of each end of an answer is kept. Only a job's log is ever longer.
const maxKept = 16 << 20

// endsBuffer keeps the start and the end of what is written to it.
type endsBuffer struct{ start, end []byte }

func (b *endsBuffer) Write(p []byte) (int, error) {
	n := min(len(p), maxKept-len(b.start))
	b.start = append(b.start, p[:n]...)
	b.end = append(b.end, p[n:]...)
	if len(b.end) > 2*maxKept {
		b.end = append(b.end[:0], b.end[len(b.end)-maxKept:]...)
	}
	return len(p), nil
}

func (b *endsBuffer) bytes() []byte { return append(b.start, b.end...) }

//go:embed queries/*.graphql
var queries embed.FS

// variables holds those of every query. Each query declares the few that it uses.
type variables struct {
	Owner  string `json:"owner,omitempty"`
	Name   string `json:"name,omitempty"`
	Number int    `json:"number,omitempty"`
	Commit string `json:"commit,omitempty"`
	// To is what a comment is added to.
	To   string `json:"to,omitempty"`
	Body string `json:"body,omitempty"`

	// The rest are cursors: where the next page of each list starts.
	Comments string `json:"comments,omitempty"`
	Reviews  string `json:"reviews,omitempty"`
	Threads  string `json:"threads,omitempty"`
	Jobs     string `json:"jobs,omitempty"`
	Suites   string `json:"suites,omitempty"`
}

type queryError struct{ Type string }

// query runs one of the files under queries.
func query[T any](ctx context.Context, c CLI, host, name string, v variables) (data T, err error) {
	text, err := queries.ReadFile("queries/" + name + ".graphql")
	if err != nil {
		return data, err
	}
	input, _ := json.Marshal(struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{string(text), v})
	body, failure := c.call(ctx, host, "graphql", string(input))
	var answer struct {
		Data   T
		Errors []queryError
	}
	err = json.Unmarshal(body, &answer)
	if failure != nil {
		failure.Lasting = failure.Lasting || slices.ContainsFunc(answer.Errors, func(e queryError) bool {
			return slices.Contains([]string{"NOT_FOUND", "FORBIDDEN", "UNPROCESSABLE", "INSUFFICIENT_SCOPES"}, e.Type)
		})
		return data, failure
	}
	if err != nil {
		return data, fmt.Errorf("read GitHub's answer: %w", err)
	}
	return answer.Data, nil
}

// maxPages bounds a list at 5,000 entries.
const maxPages = 50

// page is a part of a list.
type page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// addTo adds the page to its list and moves the cursor past it. It sets more if another page follows.
func (p page[T]) addTo(list *[]T, cursor *string, more *bool) {
	*list = append(*list, p.Nodes...)
	*cursor = cmp.Or(p.PageInfo.EndCursor, *cursor)
	*more = *more || p.PageInfo.HasNextPage
}

func tooLong(what string) error {
	return &Error{cause: fmt.Errorf("the pull request has more than %d pages of %s", maxPages, what), Lasting: true}
}
