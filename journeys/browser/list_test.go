package browser

import (
	"net/url"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/loop"
)

func TestATaskListFromTheFormToItsCommits(t *testing.T) {
	f := almanac(t)
	f.Write("almanac/PLAN.md", "- [x] Parse dates\n- [ ] Parse weeks\n- [ ] Parse <b>moons</b>\n- [ ] Print weeks\n")
	f.Sh("git add PLAN.md && git commit -qm Plan")
	agent := f.Write("maker.sh", `case $RONDO_ROLE$RONDO_TASK in
  judge*) rondo tool submit_verdict '{"verdicts":[{"check":'$RONDO_CHECKS',"pass":true,"reason":"Fine"}],"digest":"Made"}' ;;
  *moons*) ;;
  *) grep -q 'with leap weeks' && echo leap >>"$RONDO_TASK"; echo made >>"$RONDO_TASK" ;;
esac
case $RONDO_ROLE$RONDO_TASK in *moons*) exit 1 ;; esac
echo Done`)
	f.Write("state/config.yaml", "agent: maker\nagents:\n  maker: cmd:bash "+agent+"\nnotices:\n  desktop: false\n")
	axe, b := axeCore(t), open(t, f)
	b.goTo("/new?project=" + url.QueryEscape(f.Project))
	b.fill("Task list", "MISSING.md")
	b.fill("Command", "test -f PLAN.md")
	b.press("Start")
	b.see("MISSING.md")
	b.fill("Task list", "PLAN.md")
	b.press("Start")

	b.see("Land 1 finished task")
	b.lists("Tasks", "Parse <b>moons</b>")
	b.goTo("/board")
	b.see("2/4 tasks")
	b.goTo("/loops/" + show(f, "plan").ID)
	b.press("Skip this task")
	b.see("Sign off")
	b.lists("Tasks", "Skipped")

	eval[bool](b, `document.querySelector("#task-2").open = true`)
	b.lists("Tasks", "The judge finds")
	b.audit("list-review", axe)
	b.fill("What should change in task 2?", "Once more, with leap weeks")
	b.press("Send this task back")
	f.Await("the task to be done again", func() bool {
		return show(f, "plan").State == loop.Review && strings.Contains(f.Sh("git show 'rondo/plan:Parse weeks'"), "leap")
	})
	b.goTo("/loops/" + show(f, "plan").ID)
	b.press("Approve")
	b.see("stays open in PLAN.md")
	if got := f.Sh("cut -c3-5 PLAN.md | xargs; grep -c leap 'Parse weeks'"); got != "[x] [x] [ ] [x]\n1" {
		t.Errorf("after the landing:\n%s", got)
	}
}
