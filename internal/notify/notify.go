// Package notify tells the person something: on the desktop, by webhook and
// through their own command. It does not know what deserves a notice, nor which
// values are secret: the caller masks them.
package notify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

const (
	timeLimit = 15 * time.Second
	maxLine   = 200
	maxText   = 3000
)

// Notice is one thing to tell. Its JSON is the plain webhook's body.
type Notice struct {
	Loop    string `json:"loop"`
	Project string `json:"project"`
	// Kind is a word for scripts to switch on, such as "failed" or "review".
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Send delivers a notice to every target that is on, all at once and within a
// time limit. Commands run with env. The error names each target that failed;
// the others were still told.
func Send(ctx context.Context, to config.Notices, env []string, n Notice) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	n = Notice{
		Loop: oneLine(n.Loop), Project: plain(n.Project, maxText), Kind: oneLine(n.Kind), Title: oneLine(n.Title), Text: plain(n.Text, maxText),
	}
	targets := []struct {
		name string
		on   bool
		send func() error
	}{
		{"desktop", to.Desktop, func() error { return showOnDesktop(ctx, env, n) }},
		{"webhook", to.Webhook.URL != "", func() error { return post(ctx, to.Webhook, n) }},
		{"command", to.Command != "", func() error { return runHook(ctx, to.Command, env, n) }},
	}
	var wg sync.WaitGroup
	errs := make([]error, len(targets))
	for i, target := range targets {
		if target.on {
			wg.Go(func() {
				if err := target.send(); err != nil {
					errs[i] = fmt.Errorf("%s notice: %w", target.name, err)
				}
			})
		}
	}
	wg.Wait()
	return errors.Join(errs...)
}

// plain drops terminal codes and control characters, and cuts text to length.
func plain(text string, limit int) string { return loop.Clip(transcript.Safe(text), limit) }

func oneLine(text string) string { return strings.Join(strings.Fields(plain(text, maxLine)), " ") }

// escapeMarkup serves Slack and Linux desktops, which both read < and & as markup.
func escapeMarkup(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}
