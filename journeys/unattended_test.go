package journeys

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
)

// All of these would wait for a person at a terminal.
func TestNothingUnattendedWaitsForAPassword(t *testing.T) {
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer remote.Close()
	d := rondotest.New(t, nil)
	waiter := d.Write("bin/waiter", "#!/bin/sh\ntouch "+d.Root+"/out/asked\nexec sleep 600\n")
	d.Env = append(d.Env, "GIT_ASKPASS="+waiter, "SSH_ASKPASS="+waiter)
	d.Sh("git remote add origin " + remote.URL + `; git config --global commit.gpgSign true; git config --global gpg.program waiter
		for hook in pre-commit post-commit post-checkout reference-transaction; do cp ../bin/waiter .git/hooks/$hook; done`)

	const agent = "cmd:touch new && git add new && git commit -qm New"
	d.Rondo(0, "until", "Goal", "--check", "test -e new", "--agent", agent)
	d.Rondo(0, "schedule", "manual", "Look", "--permission", "edits", "--agent", agent)
	d.Rondo(0, "run", "look")
	var runs []loop.Run
	d.JSON(&runs, 0, "runs", "look")
	if !strings.Contains(strings.Join(runs[0].Remarks, ""), "may be stale") {
		t.Errorf("%+v", runs[0])
	}
	d.Rondo(0, "rm", "goal", "--yes")
	d.Sh("test ! -e ../out/asked")
}
