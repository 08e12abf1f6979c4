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
	"github.com/rondo/rondo/internal/text"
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

// Delivery says how a notice fared with one target.
type Delivery struct {
	Target string `json:"target"`
	// Error is empty if the notice was delivered.
	Error string `json:"error,omitempty"`
	// Absent is set if it failed because this machine has no desktop, which is no fault.
	Absent bool `json:"absent,omitempty"`
}

// Deliveries holds one Delivery for each target that is on.
type Deliveries []Delivery

// Add records what came of sending to a target.
func (ds Deliveries) Add(target string, err error) Deliveries {
	d := Delivery{Target: target, Absent: errors.Is(err, errNoDesktop)}
	if err != nil {
		d.Error = err.Error()
	}
	return append(ds, d)
}

// Err names each target that should have got the notice, and did not.
func (ds Deliveries) Err() error {
	var errs []error
	for _, d := range ds {
		if d.Error != "" && !d.Absent {
			errs = append(errs, fmt.Errorf("%s notice: %s", d.Target, d.Error))
		}
	}
	return errors.Join(errs...)
}

// Send delivers a notice to every target that is on, all at once and within a
// time limit. Commands run with env. One that fails does not stop the others.
func Send(ctx context.Context, to config.Notices, env []string, n Notice) Deliveries {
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
			wg.Go(func() { errs[i] = target.send() })
		}
	}
	wg.Wait()
	var deliveries Deliveries
	for i, target := range targets {
		if target.on {
			deliveries = deliveries.Add(target.name, errs[i])
		}
	}
	return deliveries
}

// plain drops terminal codes and control characters, and cuts text to length.
func plain(content string, limit int) string { return text.Clip(transcript.Safe(content), limit) }

func oneLine(text string) string { return strings.Join(strings.Fields(plain(text, maxLine)), " ") }

// escapeMarkup serves Slack and Linux desktops, which both read < and & as markup.
func escapeMarkup(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}
