package journeys

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/rondotest"
)

func TestTheFirstScheduleOffersTheService(t *testing.T) {
	d := rondotest.New(t, nil)
	d.Write("tools/systemctl", "#!/bin/sh\necho active\n")
	// script(1) gives the command a terminal, at which it types the answer.
	atTerminal := func(answer, line string) string {
		return d.Sh(`chmod +x ../tools/*; echo ` + answer + ` | PATH=$PWD/../tools:$PATH script -qec 'rondo ` + line + `' /dev/null`)
	}
	const question, reminder = "Install the service", "rondo service install"
	for _, c := range []struct{ answer, line, says, omits string }{
		{"y", "schedule manual Idle --agent cmd:true", "by hand", question},
		{"n", "schedule hourly One --agent cmd:true", question, "is installed"},
		{"y", "schedule hourly Two --agent cmd:true", reminder, question},
		{"y", "ls", reminder, question},
		{"y", "pause one", "paused", question},
		{"y", "pause two", "paused", question},
		{"y", "schedule hourly Three --agent cmd:true", "The service is installed", reminder},
		{"y", "ls", "three", reminder},
	} {
		if shown := strings.Join(strings.Fields(atTerminal(c.answer, c.line)), " "); !strings.Contains(shown, c.says) ||
			strings.Contains(shown, c.omits) {
			t.Errorf("rondo %s should say %q and not %q: %s", c.line, c.says, c.omits, shown)
		}
	}
	d.Sh("test -e ~/.config/systemd/user/rondo.service")
}
