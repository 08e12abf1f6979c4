package api

import (
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/spec"
)

func inChat(c call) bool { return c.Claim.Chat != "" }

var _ = defineTool("schedule_wakeup",
	"Steer this chat's /loop. In a tick of a loop whose pace you set, give delay_seconds and reason to schedule the next tick. "+
		"Set cancel, with the reason, to end any /loop: when its work is done, or when the person asks you to stop the loop. It cannot "+
		"start one.",
	inChat, func(c call, in struct {
		Seconds float64 `json:"delay_seconds,omitempty" jsonschema:"from the end of this turn; held between 60 and 3600"`
		Reason  string  `json:"reason,omitempty" jsonschema:"one sentence, which the person sees"`
		Cancel  bool    `json:"cancel,omitempty"`
	}) (answer, error) {
		err := c.Chats.Wakeup(chat.Ref{ID: c.Claim.Chat}, rules.Wakeup{Seconds: in.Seconds, Reason: in.Reason, Cancel: in.Cancel})
		if in.Cancel {
			return answer{"The loop has ended."}, err
		}
		return answer{"The next tick comes " + spec.Duration(rules.WakeupDelay(in.Seconds)).String() + " after this turn ends."}, err
	})
