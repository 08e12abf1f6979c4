package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

// features takes one loop through its life, and then a guard and a chat, on a
// small project and a real one. Each is timed once.
func features(l *lab) {
	l.generated(200).live("200 files")
	l.goroot().live("Go's `src`")
}

func (w *world) live(project string) {
	once := func(what string, do func()) { state(what+", "+project, timed(do), noTarget, span) }
	command := func(what string, args ...string) { once(what, func() { w.rondo(0, args...) }) }
	const passes = "grep -qvx 0 " + edited
	agent := "cmd:" + w.instantAgent()

	var name string
	once("`rondo until`, met in one iteration", func() { name = w.until(loop.ExitMet, 1, agent, passes) })
	once("API `goals.preview`", func() { call(w, api.Preview, ops.Ref{Name: name}) })
	command("`rondo open`", "open", name)
	command("`rondo approve`", "approve", name)
	command("`rondo keep`", "keep", name, "manual", "--name", "guard")
	w.rondo(0, "run", "guard")
	w.sh("date > news; git add news; git commit -qm news")
	command("A guard's run after a commit", "run", "guard")
	command("`rondo rm`", "rm", "guard", "--yes")

	tools := w.connectMCP()
	defer tools.Close()
	once("MCP `create_loop`", func() {
		tools.use("create_loop", map[string]string{"name": "tidy", "instructions": "Tidy up", "schedule": "manual", "agent": "claude"})
	})

	const turns = 20
	chat := func(lines int) time.Duration {
		cmd := w.Command("rondo", "chat", "--agent", "cmd:cat", "--permission", "edits")
		cmd.Stdin = strings.NewReader(strings.Repeat("hello\n", lines))
		return timed(func() { expect(0, cmd) })
	}
	state(fmt.Sprintf("`rondo chat`, each of %d turns, %s", turns, project), chat(turns)/turns, noTarget, span)
}
