package notify

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/config"
)

const awkward = `$(echo no) "q" <!channel> a\n`

var notice = Notice{Loop: "nightly", Project: "/p", Kind: "failed", Title: "-t\nitle", Text: "\x1b[31m" + awkward + "\x00"}

func webhook(t *testing.T, status int) (string, chan []byte) {
	t.Helper()
	bodies := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		if status == 0 {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Location", "/moved")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/secret", bodies
}

func TestTextStaysTextEverywhere(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"notify-send", "osascript"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nprintf '%s|' \"$@\" >\"$OUT/desktop\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	url, bodies := webhook(t, http.StatusNoContent)
	to := config.Notices{Desktop: true, Webhook: config.Webhook{URL: url},
		Command: `printenv RONDO_NOTICE_{LOOP,PROJECT,KIND,TITLE,TEXT} >"$OUT/hook"`}
	if err := Send(t.Context(), to, []string{"PATH=" + dir + ":/usr/bin:/bin", "OUT=" + dir}, notice).Err(); err != nil {
		t.Fatal(err)
	}
	var posted Notice
	if err := json.Unmarshal(<-bodies, &posted); err != nil || posted != (Notice{"nightly", "/p", "failed", "-t itle", awkward}) {
		t.Errorf("the webhook got %+v, %v", posted, err)
	}
	if got, _ := os.ReadFile(filepath.Join(dir, "hook")); string(got) != "nightly\n/p\nfailed\n-t itle\n"+awkward+"\n" {
		t.Errorf("the command got %q", got)
	}
	if got, _ := os.ReadFile(filepath.Join(dir, "desktop")); !strings.Contains(string(got), "|--|-t itle|$(echo no)") {
		t.Errorf("the desktop got %q", got)
	}
	for system, want := range map[string]string{"darwin": awkward, "linux": `$(echo no) "q" &lt;!channel&gt; a\\n`} {
		if args := desktopCommand(system, posted); slices.Index(args, want) != len(args)-1 {
			t.Errorf("%s runs %q", system, args)
		}
	}
}

func TestSlackGetsNoMarkupAndABoundedText(t *testing.T) {
	url, bodies := webhook(t, http.StatusOK)
	long := Notice{Title: "<!channel>", Text: strings.Repeat("é", 1<<20)}
	if err := Send(t.Context(), config.Notices{Webhook: config.Webhook{URL: url, Shape: config.ShapeSlack}}, nil, long).Err(); err != nil {
		t.Fatal(err)
	}
	got := slackMessage{Markdown: true, UnfurlLinks: true, UnfurlMedia: true}
	if err := json.Unmarshal(<-bodies, &got); err != nil ||
		got != (slackMessage{Text: "&lt;!channel&gt;\n" + strings.Repeat("é", maxText) + "…"}) {
		t.Errorf("got %.80v, %v", got, err)
	}
}

func TestEachFailureIsNamed(t *testing.T) {
	url, _ := webhook(t, http.StatusFound)
	to := config.Notices{Webhook: config.Webhook{URL: url}, Command: "echo broken; exit 3"}
	err := Send(t.Context(), to, []string{"PATH=/usr/bin:/bin"}, notice).Err()
	if err == nil || !strings.Contains(err.Error(), "302 Found") || !strings.Contains(err.Error(), "command notice: exit 3: broken") {
		t.Errorf("got %v", err)
	}
	if err := Send(t.Context(), config.Notices{Desktop: true}, []string{"DISPLAY=:0", "PATH=" + t.TempDir()}, notice).Err(); err == nil {
		t.Error("a desktop with no notifier gave no error")
	}
}

func TestTargetsThatHangAreGivenUp(t *testing.T) {
	url, bodies := webhook(t, 0)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-bodies; cancel() }()
	err := Send(ctx, config.Notices{Webhook: config.Webhook{URL: url}, Command: "sleep 600"}, []string{"PATH=/usr/bin:/bin"}, notice).Err()
	if err == nil || strings.Count(err.Error(), "notice:") != 2 || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
