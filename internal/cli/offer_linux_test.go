package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/ops"
)

// The offer reads the real stdin, so the test runs itself again at a terminal, which script(1) provides, and there on a fake clock.
func TestAnOfferThatNobodyAnswersClosesAfterThirtySeconds(t *testing.T) {
	if os.Getenv("RONDO_TEST_AT_TERMINAL") != "" {
		synctest.Test(t, leaveOfferUnanswered)
		return
	}
	again := `exec "$RONDO_TEST_AT_TERMINAL" -test.timeout 2m -test.run ` + t.Name()
	cmd := exec.CommandContext(t.Context(), "script", "-qefc", again, os.DevNull)
	cmd.Env = []string{"RONDO_TEST_AT_TERMINAL=" + os.Args[0], "SHELL=/bin/sh", "NO_COLOR=1"}
	if _, err := cmd.StdinPipe(); err != nil { // It stays open, since the end of the input would be an answer.
		t.Fatal(err)
	}
	screen, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(screen), "(closes in 30s): \r\nweeks stays in review.") {
		t.Fatalf("got %v, and the screen:\n%s", err, screen)
	}
}

func leaveOfferUnanswered(t *testing.T) {
	a := &app{ctx: t.Context(), out: newScreen(os.Stdout), err: newScreen(os.Stderr)}
	var d ops.Detail
	d.Slug = "weeks"
	began := time.Now()
	moved, err := a.offerNextStep(d)
	if waited := time.Since(began); moved != nil || err != nil || waited != 30*time.Second {
		t.Errorf("got %v and %v after %v, want the loop left alone after 30s", moved, err, waited)
	}
}
