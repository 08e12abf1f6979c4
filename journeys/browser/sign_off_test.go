package browser

import (
	"testing"

	"github.com/rondo/rondo/internal/loop"
)

// freeze keeps the page as it is, as a laptop's closed lid does. Its forms still reach the server.
func (b tab) freeze() {
	b.t.Helper()
	eval[bool](b, `(send => {
		window.fetch = (url, options) => (options.method === "POST" ? send(url, options) : new Promise(() => {}));
		return document.dispatchEvent(new Event("visibilitychange"));
	})(fetch)`)
}

func TestAStalePageApprovesNothing(t *testing.T) {
	f := almanac(t)
	agent := f.Write("maker.sh", `case $RONDO_ROLE in
  build) date +%N >>made ;;
  judge) rondo tool submit_verdict '{"verdicts":[{"check":'$RONDO_CHECKS',"pass":true,"reason":"Fine"}],"digest":"Made"}' ;;
esac
echo Done`)
	f.Rondo(4, "task", "Make it", "--check", "test -f made", "--agent", "cmd:bash "+agent)
	b := open(t, f)
	refused := func(button string, meanwhile ...string) {
		t.Helper()
		b.goTo("/loops/" + show(f, "make-it").ID)
		b.until("person.control(%s)", button)
		b.freeze()
		f.Rondo(0, meanwhile...)
		f.Rondo(0, "wait", "make-it")
		b.press(button)
		b.see("has changed since you looked at it")
		if got := show(f, "make-it").State; got != loop.Review {
			t.Fatalf("after a stale %q, the loop is %s", button, got)
		}
	}
	refused("Approve the plan", "approve", "make-it")
	refused("Approve", "send-back", "make-it", "Again")
}

func TestASecondApproval(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "until", "Greet", "--check", "grep -q Hello README.md", "--agent", "cmd:echo Hello >README.md; echo Greeted")
	f.Sh("echo Other >README.md && git commit -qam Other")
	b := open(t, f)
	b.goTo("/loops/" + show(f, "greet").ID)
	b.press("Approve")
	b.see("The work that you approved conflicted with main in README.md")

	// The remote refuses every push.
	f.Sh("git clone -q --bare . ../remote.git && git remote add origin ../remote.git && git fetch -q")
	f.Write("remote.git/hooks/pre-receive", "#!/bin/sh\nexit 1\n")
	b.until(`person.control("Approve")`)
	eval[bool](b, `(document.querySelector("[name=land]").value = "push", true)`)
	b.press("Approve")
	b.see("It did not land")
	b.until(`document.querySelector("[name=land]").value === "push"`)
}

func TestANumberLoopDescribesWhatLands(t *testing.T) {
	f := almanac(t)
	f.Rondo(0, "until", "Speed up", "--check", "true", "--minimize", "sh bench.sh", "--max-iterations", "2")
	b := open(t, f)
	b.goTo("/loops/" + show(f, "speed-up").ID)
	b.lists("Summary of the work", "Tried change 1")
	b.lists("Summary of the work", "Iteration 2: 401, dropped")
	b.lists("Iterations", "388, kept")
}
