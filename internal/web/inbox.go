package web

import (
	"fmt"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
)

func iconOfAlert(a loop.Alert) statusIcon {
	return either(a.Kind == loop.AlertAttention, asking, failed)
}

func dismissLink(v loop.View, a loop.Alert) string {
	return fmt.Sprintf("%s?run=%d&kind=%s", link(v, "dismiss"), a.Run, a.Kind)
}

// dismissAllLink names the latest run that the page shows, so that a newer finding stays.
func dismissAllLink(v loop.View) string {
	latest := 0
	for _, a := range v.Alerts {
		latest = max(latest, a.Run)
	}
	return fmt.Sprintf("%s?through=%d", link(v, "dismiss"), latest)
}

func (r *request) dismissal() api.Dismissal {
	d := api.Dismissal{Target: r.target(), Kind: loop.AlertKind(r.FormValue("kind")), Through: r.index("through")}
	if run := r.index("run"); run > 0 {
		d.Name = fmt.Sprintf("%s:%d", d.Name, run)
	}
	return d
}

// testNotice fails unless some target got the notice, and none missed it.
func testNotice(r *request) string {
	deliveries := ask(r, api.TestNotice, api.None{})
	if err := deliveries.Err(); err != nil {
		r.fail(fault.Refused("%v", err))
	} else if len(deliveries) == 1 && deliveries[0].Absent {
		r.fail(fault.Refused("%s; give a webhook or a command", deliveries[0].Error))
	}
	return ""
}
