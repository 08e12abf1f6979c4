package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

// A person may have typed several commands on one line and left, so every question of the offer ends by itself: soon if nobody
// has answered yet, and later once somebody is known to be there.
const (
	firstWait = 30 * time.Second
	laterWait = 5 * time.Minute
)

// offer asks the person at the terminal what is to become of work in review.
type offer struct {
	*app
	loop ops.Detail
	wait time.Duration
}

// mayOffer reports whether a loop that has just come to rest is in review, with a person to ask. Whatever was typed while it
// ran was meant for the shell, and is left there unread.
func (a *app) mayOffer(v loop.View) bool {
	return v.State == loop.Review && v.Error == "" && !a.json && !a.noOffer && os.Getenv("CI") == "" && a.ctx.Err() == nil &&
		a.out.terminal && a.err.terminal && ownsTerminal() && !typedAhead()
}

// offerNextStep returns the loop as the person has set it going again, or nil if they left it in review.
func (a *app) offerNextStep(d ops.Detail) (*api.Moved, error) {
	o := &offer{app: a, loop: d, wait: firstWait}
	for {
		moved, err := o.choose()
		switch {
		case a.ctx.Err() != nil:
			a.err.line()
			return nil, a.ctx.Err()
		case errors.Is(err, errNoAnswer):
			a.tell("%s stays in review.", d.Slug)
			return nil, nil
		case err != nil:
			// The work is as good as it was, so a refusal does not change the exit code.
			a.complain(err)
			return nil, nil
		case moved != nil:
			return moved, nil
		}
	}
}

// choose returns nil and no error if the choice is to be offered again.
func (o *offer) choose() (*api.Moved, error) {
	o.err.line()
	o.err.line(bold.of("d"), plain.of(" read the diff   "), bold.of("a"), plain.of(" approve and "+o.landing()+"   "),
		bold.of("s"), plain.of(" send it back"))
	answer, err := o.ask(fmt.Sprintf("Type a letter and Enter, or just Enter to decide later (closes in %s):", o.waitWords()))
	if err != nil {
		return nil, err
	}
	switch strings.ToLower(answer) {
	case "d", "diff":
		return nil, o.showDiff()
	case "a", "approve":
		return o.approveWork()
	case "s", "send", "send-back", "send back":
		return o.sendWorkBack()
	case "":
	default:
		// Asking again could swallow more lines that were meant for the shell.
		o.tell("%q is not one of the choices.", answer)
	}
	return nil, errNoAnswer
}

func (o *offer) landing() string {
	switch {
	case o.loop.PullRequest != nil:
		return "push it"
	case o.loop.AdoptedRun > 0 || o.loop.Spec.From == "":
		return "land it"
	}
	return "merge into " + o.loop.Spec.From
}

func (o *offer) waitWords() string {
	if o.wait < time.Minute {
		return fmt.Sprintf("%.0fs", o.wait.Seconds())
	}
	return fmt.Sprintf("%.0fm", o.wait.Minutes())
}

func (o *offer) ask(question string) (string, error) {
	o.err.write(plain.of(question + " "))
	answer, err := readLineWithin(o.ctx, o.wait)
	if errors.Is(err, errNoAnswer) {
		o.err.line()
	}
	o.wait = laterWait
	return answer, err
}

func (o *offer) agrees(question string) (bool, error) {
	answer, err := o.ask(question + " [y/N]")
	return isYes(answer), err
}

// seen ties a decision to the work that was shown, in case the loop has moved on since.
func (o *offer) seen() api.Target {
	t := o.lend(o.loop.ID)
	t.Seen = o.loop.Subject
	return t
}

func (o *offer) showDiff() error {
	d, err := call(o.app, api.Diff, ops.DiffQuery{Ref: o.ref(o.loop.ID), Patch: true})
	if err == nil {
		o.out.line()
		o.patch(d)
	}
	return err
}

// approveWork asks about each manual check and about the test changes, and changes nothing unless every answer is yes.
func (o *offer) approveWork() (*api.Moved, error) {
	var ticks []int
	for _, c := range o.loop.Checks {
		if c.Kind == loop.CheckManual && c.Status == loop.Pending {
			if yes, err := o.agrees(fmt.Sprintf("Check %d: %s\nHave you seen that this is true?", c.ID, c.About)); !yes {
				return nil, err
			}
			ticks = append(ticks, c.ID)
		}
	}
	changesTests := o.loop.Reason == loop.ReasonTestsChanged
	if changesTests {
		if yes, err := o.agrees(acceptTestsQuestion); !yes {
			return nil, err
		}
	}
	for _, id := range ticks {
		if _, err := call(o.app, api.Tick, api.OnCheck{Target: o.seen(), Check: id}); err != nil {
			return nil, err
		}
	}
	moved, err := call(o.app, api.Approve, api.Approval{Target: o.seen(), AcceptTests: changesTests})
	return &moved, err
}

func (o *offer) sendWorkBack() (*api.Moved, error) {
	text, err := o.ask("What should the agent change?")
	for err == nil && hasInput() { // The other lines of a pasted text must not reach the shell.
		var line string
		line, err = readLineWithin(o.ctx, o.wait)
		text += "\n" + line
	}
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, err
	}
	in := api.Rejection{Message: api.Message{Target: o.seen(), Text: text}}
	if o.loop.Reason == loop.ReasonTestsChanged {
		in.RestoreTests, err = o.agrees("Put the original tests back?")
		if err != nil {
			return nil, err
		}
	}
	moved, err := call(o.app, api.SendBack, in)
	return &moved, err
}
