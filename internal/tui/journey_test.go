package tui_test

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/rondotest"
)

const script = `#!/bin/bash
tee ../out/prompt | tail -n 1 > ../out/last
case $(cat ../out/last) in
wait) echo "Half a **reply"; until [ -e ../out/go ]; do sleep 0.05; done; echo "and its end**" ;;
hang) echo Hanging; exec sleep 600 ;;
count) seq -f 'row %g.' 4000 ;;
padding) printf '\a%.0s' $(seq 70000); echo padded ;;
tricks) printf 'be\033]0;owned\007\033[2Jfore &#27;[31m after' ;;
*) echo "Heard $(cat ../out/last)" ;;
esac
`

func TestChatInATerminal(t *testing.T) {
	d := rondotest.New(t, nil)
	d.Write("bin/agent", script)
	term := openTerminal(d, "rondo chat --agent cmd:agent")
	term.see("A chat in", "ask · cmd:agent")

	// A reply streams, and what is sent meanwhile waits its turn.
	term.send("wait")
	term.see("Half a", "Working")
	term.send("second")
	term.see("queued: second")
	d.Write("out/go", "")
	term.see("and its end", "Heard second", "!**", "!queued", "!Working")

	term.send("tricks")
	term.see("before", "after", "Heard second")
	if title := term.do("display", "-p", "#{pane_title}"); strings.Contains(title, "owned") {
		t.Error("the agent set the terminal's title")
	}

	term.send("/help")
	term.see("shift+tab", "/add-dir")

	// A paste is never sent by its own line breaks, and arrives as it was.
	term.paste("one\n\ttwo\nthree")
	term.see("❯ [paste 1: 3 lines]")
	term.press("Enter")
	term.see("Heard three")
	if prompt := d.Sh("cat ../out/prompt"); !strings.HasSuffix(prompt, "one\n\ttwo\nthree") {
		t.Errorf("the agent got %q", prompt)
	}

	// A refused line comes back to be mended.
	term.press("-l", "/lo")
	term.see("› /loop", "Repeat a prompt")
	term.press("Tab")
	term.send("29s hang")
	term.see("❯ /loop 29s hang", "30s")
	term.press("C-u")
	term.send("/loop 5m ping")
	term.see("Background tasks", "every 5m", "next tick in", "Heard ping", "Stop")
	term.press("-l", "a draft")
	term.press("C-t")
	if header, _, _ := strings.Cut(term.see("!Background tasks", "❯ a draft"), "\n"); !strings.Contains(header, "next tick in") {
		t.Errorf("the header is %q", header)
	}
	term.click(50, 1)
	term.see("Background tasks")
	term.press("C-t")
	term.see("!Background tasks")
	term.click(78, 1)
	term.see("Loop ended after 1 tick", "!Stop", "❯ a draft")
	term.press("C-c")
	term.see("!a draft")

	term.press("C-t")
	term.send("/loop 5m hang")
	term.see("Hanging", "tick 1 is running")
	term.click(76, 3)
	term.see("!Background tasks", "Working", "!Stopped.")
	term.press("C-c")
	term.see("Stopped.", "!Background tasks", "!Working")

	term.send("count")
	term.see("row 4000.", "!Working")
	term.press("PPage")
	term.see("more below", "!row 4000.")
	term.do("resize-window", "-x", "130", "-y", "40")
	term.see(strings.Repeat("─", 130), "row 4000.", "!more below")

	term.send("padding")
	term.see("padded", "!Working")
	term.press("C-c")
	term.see("ctrl+c again")
	term.press("C-c")
	term.see("rondo chat resume", "exit 0")

	// A long transcript is read as the person scrolls back to it.
	term = openTerminal(d, "rondo chat resume")
	term.see("padded", "!row 4000.")
	term.press("PPage")
	term.see("row 4000.")

	// When the server goes, the person learns that the loop did too, and keeps their text.
	term.send("/loop 1h ping")
	term.see("next tick in")
	term.press("-l", "half a thought")
	term.see("half a thought")
	d.Rondo(0, "server", "stop")
	term.see("Not sent:\nhalf a thought", "the server", "exit ")
}

func TestCardsOfARealAgent(t *testing.T) {
	d := rondotest.New(t, map[string]string{".claude/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidy the imports\n---\nTidy up.\n"})
	model := d.ScriptModel()
	model.Script("make two", agenttest.Shell("touch one"), agenttest.Shell("touch two"),
		agenttest.Ask("Which colour?", "Red", "Blue"), agenttest.Say("All **set**."))
	model.Script("think ahead", agenttest.Propose("# Steps\n"+strings.Repeat("1. Do a thing\n", 30)+"1. Rest"), agenttest.Say("On it."))
	term := openTerminal(d, "rondo chat --agent claude")
	term.see("ask · claude")
	term.press("-l", "/tid")
	term.see("› /tidy", "Tidy the imports")
	term.press("C-u")

	term.send("make two")
	term.see("Run this command?", "touch one")
	term.press("Enter")
	term.do("resize-window", "-x", "81", "-y", "24")
	term.see(strings.Repeat("─", 81), "Run this command?", "touch one", "!Allowed")
	term.send("y")
	term.see("Run this command?", "│ touch two")
	term.press("Up")
	term.send("one is enough")
	term.see("Which colour?", "2  Blue")
	term.press("Down", "Down", "Enter")
	term.see("All set.", "Answered: Blue", "!Working")
	if files := d.Sh("ls"); files != "one" {
		t.Errorf("the project holds %q", files)
	}
	if !strings.Contains(model.Last().Body, "one is enough") {
		t.Error("the agent was not told why")
	}

	term.press("BTab")
	term.see("plan mode · ask")
	term.send("think ahead")
	term.see("Approve the plan", "Steps", "pgdn", "!31. Rest")
	term.press("NPage", "NPage", "NPage")
	term.see("31. Rest")
	term.send("y")
	term.see("On it.", "!plan mode · ask")
	term.send("/quit")
	term.see("exit 0")
}
