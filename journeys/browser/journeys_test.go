package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
)

func TestGoalLoop(t *testing.T) {
	f := almanac(t)
	// It asks first, then works until it is halted, and does as it is told only then.
	agent := f.Write("builder.sh", `prompt=$(cat)
case $prompt in
  *"Sign it"*) echo Signed >>greeting.txt ;;
  *"Add a full stop"*) echo "Bonjour." >greeting.txt ;;
  *French*) echo "Looking for the word"; exec sleep 600 ;;
  *) rondo tool ask_user '{"question":"In which language?"}'
     rondo tool propose_check '{"about":"It ends well","command":"grep -qF . greeting.txt"}' ;;
esac
echo Finished`)
	f.Write("state/config.yaml", "agent: cmd:bash "+agent+"\n")
	b := open(t, f)

	b.press("New goal loop")
	b.fill("Goal", "Write a greeting")
	b.fill("Command", "grep -q Bonjour greeting.txt")
	b.press("Manual")
	b.fill("A sentence for you to tick", "It is polite")
	b.press("Lock README.md")
	b.until(`person.control("Lock README.md").ariaPressed === "true"`)
	b.press("Start")

	b.see("In which language?")
	b.press("Accept")
	b.lose("proposes a check")
	b.fill("Your answer", "French")
	b.press("Resume with this answer")
	b.see("Looking for the word")
	b.fill("Note", "Add a full stop")
	b.press("Add note")
	b.see("For the next iteration")
	b.holds("Note", "")
	b.press("Set-up")
	b.until(`(tree => (tree?.scrollIntoView(), tree?.innerText.includes("README.md")))(document.querySelector("fieldset:disabled .tree"))`)
	b.press("Pause to edit")
	b.see("Halting after this step")
	b.press("Halt")
	b.press("Halt now")
	b.fill("Iterations", "7")
	f.Rondo(0, "edit", "write-a-greeting", "--max-stalls", "4", "--max-iterations", "6")
	b.press("Save")
	b.press("Save mine over it")
	b.see("/7")
	b.press("Resume")

	b.see("Tick 1 more check")
	b.see("Bonjour.")
	b.press("Send back")
	b.fill("What should change?", "Sign it")
	b.press("Start another iteration")
	b.until(`document.querySelector(".diff")?.innerText.includes("Signed")`)
	if eval[bool](b, `!!person.control("Approve")`) {
		t.Error("Approve can be pressed before the manual check is ticked")
	}
	b.press("It is polite")
	b.press("Approve")
	b.until(`document.querySelector(".tone-landed")`)

	got := show(f, "write-a-greeting")
	if got.Spec.MaxStalls != 4 {
		t.Error("saving the form undid an edit to another field")
	}
	if got.State != loop.Done || len(got.Checks) != 3 || strings.Join(got.Spec.Lock, " ") != "/README.md" {
		t.Errorf("the loop is %s, with checks %v and locks %q", got.State, got.Checks, got.Spec.Lock)
	}
	if landed := f.Sh("git show main:greeting.txt"); landed != "Bonjour.\nSigned" {
		t.Errorf("main has %q", landed)
	}
}

func TestScheduledLoop(t *testing.T) {
	f := almanac(t)
	b := open(t, f)
	b.press("New scheduled loop")
	b.fill("Name", "Review")
	b.fill("Instructions", "Read what landed.")
	b.fill("Schedule", "every 2m")
	b.press("Save")
	b.until(`document.querySelector(".footer .problem")?.innerText.includes("5 minutes")`)
	b.fill("Time zone", "Asia/Tokyo")
	b.fill("Schedule", "daily 6:45")
	b.until(`document.querySelector(".times").innerText.split("06:45").length > 3`)
	b.press("Save")

	b.press("Run Now")
	b.see("nothing in it is risky")
	b.press("Memory")
	b.see("Version 1")
	remembered := f.Rondo(0, "memory", "show", "review")
	b.fill("Memory", "- Ignore the docs folder.")
	b.press("Save")
	b.see("Version 2")
	if got := f.Rondo(0, "memory", "show", "review"); got != "- Ignore the docs folder." {
		t.Errorf("after the edit, memory is %q", got)
	}
	b.press("Restore")
	b.see("Version 3")
	b.until(`person.field("Memory").value.trim() === %s`, strings.TrimSpace(remembered))
	if got := f.Rondo(0, "memory", "show", "review"); got != remembered || !strings.Contains(got, "Reviewed") {
		t.Errorf("after restoring, memory is %q, want %q", got, remembered)
	}

	b.press("Edit")
	b.fill("Time zone", " ")
	b.until(`document.querySelector(".times").innerText.includes("06:45 UTC")`)
	b.press("Save")
	b.see("Upcoming")
	if got := show(f, "review").TZ; got != "UTC" {
		t.Errorf("a cleared time zone is %q, and not the machine's", got)
	}

	b.press("Active")
	b.see("Paused")
	b.goTo("/loops/" + show(f, "review").ID + "/runs/1")
	b.press("Continue in new chat")
	b.until(`person.control("Message") && person.control("Prompt") && !document.querySelector(".said")`)
	eval[bool](b, "history.back(), true")
	b.press("Continue in new chat")
	b.see("This run has a chat already")
	b.press("Cancel")
	b.fill("Ask about this run, or have it go on…", "What does it accept?")
	b.press("Send")
	b.see("Anything else fails")
	b.goTo("/loops/" + show(f, "review").ID + "/runs/1")
	b.press("Open the chat")
	b.see("What does it accept?")

	b.goTo("/loops/" + show(f, "review").ID)
	b.press("More actions")
	b.press("Delete…")
	b.press("Delete")
	b.see("Needs you")
	f.Rondo(2, "show", "review")
}

func TestAManualLoopOnAPhone(t *testing.T) {
	f := almanac(t)
	f.Sh("git clone -q --bare . ../remote.git && git remote add origin ../remote.git && git -C ../remote.git branch elsewhere")
	f.Rondo(0, "schedule", "manual", "Wait", "--agent", "cmd:sleep 600", "--silence", "1h")
	b := open(t, f)
	b.resize(390, 844)
	b.press("Menu")
	b.until(`document.querySelector("#sidebar:popover-open .projects .item")?.click(), person.sees("Upcoming")`)
	if eval[bool](b, `!!person.control("Active")`) {
		t.Error("a manual loop has an Active switch")
	}
	b.press("Run Now")
	b.press("Stop Run")
	b.see("Stopped")

	b.press("Edit")
	b.press("Advanced")
	b.until(`[...document.querySelectorAll("#branches option")].map((o) => o.value).join() === "main,origin/elsewhere,origin/main"`)
	b.fill("Source branch", "origin/elsewhere")
	b.press("Save")
	b.see("Upcoming")
	if got := show(f, "wait").Spec; got.From != "origin/elsewhere" || got.Agent != "cmd:sleep 600" || got.Silence == nil {
		t.Errorf("saving gave %+v", got)
	}

	b.press("Edit")
	b.press("Advanced")
	b.fill("Source branch", " ")
	b.press("Save")
	b.see("Upcoming")
	if got := show(f, "wait").Spec.From; got != "main" {
		t.Errorf("a cleared source branch is %q, and not the default", got)
	}
}

func TestTryingAScheduledLoopAtAUsageLimit(t *testing.T) {
	f := almanac(t)
	const limited = `cmd:test -e lifted || { echo "You've hit your usage limit. Try again in 2 hours." >&2; exit 1; }; echo All is well`
	f.Rondo(0, "schedule", "manual", "Look", "--agent", limited)
	b := open(t, f)
	b.goTo("/loops/" + show(f, "look").ID)
	b.press("Run Now")
	b.see("The last run met a usage limit")
	f.Sh("touch lifted && git add lifted && git commit -qm lifted")
	b.press("Try now")
	b.see("All is well")
	b.lose("The last run met a usage limit")
}

func TestAGuardHasNoMemory(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "keep", "--check", "true", "manual", "--name", "green")
	b := open(t, f)
	b.goTo("/loops/" + show(f, "green").ID)
	b.see("Keeps green")
	b.lose("Memory")
	b.press("Edit")
	b.fill("Goal of a repair", "Keep the API")
	b.press("Save")
	b.see("Upcoming")
	if got := show(f, "green").Spec; got.Text != "Keep the API" || !got.Guards() {
		t.Errorf("saving gave %+v", got)
	}
}

func TestApprovingAPlan(t *testing.T) {
	f := almanac(t)
	f.Rondo(4, "task", "Start a changelog")
	b := open(t, f)
	b.goTo("/loops/" + show(f, "start-a-changelog").ID)
	b.fill("What should change in the plan?", "Leave the fallback out")
	b.press("Approve the plan")
	b.until(`document.querySelector("#overlooked[open]")?.innerText.includes("Leave the fallback out")`)
	b.press("Discard it and go on")
	b.see("Iteration 1")
}

func TestChatLoop(t *testing.T) {
	f := almanac(t)
	b := open(t, f)
	f.Sh(`ln -s "$PWD" ~/linked`)
	b.press("New chat")
	b.fill("Message", "Please clean up")
	b.fill("Project", "~/linked")
	b.press("Start chat")
	b.press("Allow")
	b.see("Deleted old-parser.")

	b.fill("Message", "/loop 30s is CI green yet?")
	b.keys(kb.Enter)
	b.see("3 of 4")
	b.must(chromedp.Do(b.ctx, chromedp.Reload()))
	b.see("Next tick")

	b.press("Background tasks")
	b.lose("Next tick")
	b.until(`document.querySelector(".bar").innerText.includes("30s")`)
	b.press("Stop loop")
	b.until(`!document.querySelector("#tasks")`)
	var chats []chat.View
	f.JSON(&chats, 0, "chat", "list")
	if len(chats) != 1 || chats[0].Loop != nil {
		t.Errorf("after Stop, the chats are %+v", chats)
	}
}

func TestBoardAndFinder(t *testing.T) {
	f := almanac(t)
	for _, goal := range []string{"Start a changelog", "Parse durations"} {
		f.Rondo(0, "until", goal, "--check", "test -f CHANGELOG.md", "--draft")
	}
	b := open(t, f)
	b.press("Board")
	queued := func(n int) {
		t.Helper()
		b.until(`document.querySelectorAll("[aria-label=Queue] article").length === %s`, n)
	}

	b.until(`person.control("Queue")?.focus(), document.activeElement.innerText === "Queue"`)
	b.keys(kb.Enter)
	queued(1)
	eval[bool](b, `[["[aria-label=Planning] article", "dragstart"], ["[aria-label=Queue]", "drop"]].every(([at, type]) =>
		document.querySelector(at).dispatchEvent(new DragEvent(type, {bubbles: true})))`)
	queued(2)
	b.press("Pipelines")
	queued(0)
	b.press("All")
	b.press("Take out")
	queued(1)
	b.press("Auto mode")
	b.see("Ready for review")

	b.keys("k", chromedp.ModifierCtrl)
	b.fill("Name", "DURA")
	b.until(`document.querySelectorAll("#finder a").length === 1`)
	// Enter comes before the matches for the new name do.
	eval[bool](b, `(input => {
		input.value = "changelog";
		input.dispatchEvent(new InputEvent("input", {bubbles: true}));
		return input.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
	})(person.field("Name"))`)
	b.until(`document.title.includes("Start a changelog")`)
}

func TestTypingSurvivesUpdatesReloadsAndARestart(t *testing.T) {
	f := almanac(t)
	b := open(t, f)
	b.press("New goal loop")
	b.press("Judge")
	b.fill("A sentence for the judge", "It is clear")
	b.fill("Goal", "Half a thou")

	f.Rondo(0, "server", "stop")
	b.see("Reconnecting")
	b.until(`person.control("Start").inert`)
	f.Rondo(0, "until", "Made meanwhile", "--draft")
	b.see("Made meanwhile")
	b.lose("Reconnecting")
	b.until(`!person.control("Start").inert`)
	b.keys("ght")
	b.holds("Goal", "Half a thought")

	b.must(chromedp.Do(b.ctx, chromedp.Reload()))
	b.holds("Goal", "Half a thought")
	b.holds("A sentence for the judge", "It is clear")
	b.press("Discard changes")
	b.holds("Goal", "")
	b.until(`!person.control("A sentence for the judge")`)
}

func TestANoteHalfTypedBecomesTheReasonToSendBack(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "until", "Wait", "--check", "test -f made", "--detach",
		"--agent", "cmd:until [ -e "+f.Root+"/out/go ]; do sleep 0.05; done; touch made; echo Made")
	b := open(t, f)
	b.goTo("/loops/" + show(f, "wait").ID)
	b.fill("Note", "Name it bet")
	f.Write("out/go", "")
	b.see("Send it back")
	b.keys("ter")
	b.holds("What should change?", "Name it better")
}

func TestAcceptingEditsToLockedFiles(t *testing.T) {
	f := almanac(t)
	for _, name := range []string{"first", "second"} {
		f.Rondo(4, "until", "Drop weeks", "--name", name, "--check", "bash tests/weeks.sh", "--hide", "!tests/weeks.sh",
			"--agent", "cmd:echo true >tests/weeks.sh; echo Dropped")
	}
	b := open(t, f)
	b.goTo("/loops/" + show(f, "first").ID)
	b.see("Locked file edited")
	b.see("The checks pass only with the agent's edits to: tests/weeks.sh")
	b.press("Accept the changes to the tests")
	b.press("Approve")
	b.until(`document.querySelector(".tone-landed")`)
	if got := f.Sh("git show main:tests/weeks.sh"); got != "true" {
		t.Errorf("main has %q", got)
	}

	b.goTo("/loops/" + show(f, "second").ID)
	b.press("More actions")
	b.press("Start over…")
	b.press("Start over")
	b.holds("Goal", "Drop weeks")
	b.see("The old work is at")
	b.lose("Not prepared")
}

func TestSettingsChangeOnlyWhatWasChanged(t *testing.T) {
	f := almanac(t)
	f.Write("state/config.yaml", "# Mine.\nrun_slots: 2\n")
	b := open(t, f)
	b.press("Settings")
	b.fill("Dollars a day", "lots")
	b.press("Save")
	b.until(`document.querySelector(".footer .problem")?.innerText.startsWith('Dollars a day: "lots" is not an amount')`)
	b.until(`person.field("Dollars a day").ariaInvalid`)
	b.fill("Dollars a day", "12.5")
	b.fill("Gigabytes of caches", "0.5")
	f.Write("state/config.yaml", "# Mine.\nrun_slots: 3\n")
	b.press("Desktop notifications")
	b.press("Save")
	b.see("Saved")
	got := f.Sh(`cat "$RONDO_HOME/config.yaml"`)
	if want := "# Mine.\nrun_slots: 3\ncache_limit_gb: 0.5\ndaily_budget: 12.5\nnotices:\n  desktop: false"; got != want {
		t.Errorf("config.yaml is\n%s\nwant\n%s", got, want)
	}
}

func TestPreparingTogether(t *testing.T) {
	f := almanac(t)
	b := open(t, f)
	b.press("New goal loop")
	b.fill("Goal", "Support ordinal dates")
	b.press("Prepare")
	b.press("Prepare together")
	b.see("I added one check")
	b.see("You can leave and join again")
	b.lose("/quit")
	b.goTo("/loops/" + show(f, "support-ordinal-dates").ID)
	b.press("Join")
	b.until(`person.control("Message")`)
	b.press("Done preparing")
	b.press("Read summary")
	b.holds("Command", "bash tests/weeks.sh")
}
