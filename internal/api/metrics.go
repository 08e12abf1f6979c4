package api

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

// gauge is one family of samples, by their labels. Label values come from
// closed lists of plain words, so none needs escaping and the series stay few.
type gauge struct {
	name, help string
	samples    map[string]float64
}

// metrics serves Prometheus's text format. Each figure is read from the records
// when it is asked for, so a restart loses none.
func (s *Service) metrics(w http.ResponseWriter, r *http.Request) {
	gauges, err := measure(r, Direct{s, callerOf(r.Context())})
	if err != nil {
		http.Error(w, err.Error(), asFailure(err).GetStatus())
		return
	}
	var b strings.Builder
	for _, g := range gauges {
		fmt.Fprintf(&b, "# HELP %s %s\n# TYPE %[1]s gauge\n", g.name, g.help)
		for _, labels := range slices.Sorted(maps.Keys(g.samples)) {
			fmt.Fprintf(&b, "%s%s %g\n", g.name, labels, g.samples[labels])
		}
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = w.Write([]byte(b.String()))
}

func measure(r *http.Request, transport Transport) ([]gauge, error) {
	views, err := List.Call(r.Context(), transport, ops.Filter{})
	if err != nil {
		return nil, err
	}
	today, err := Spend.Call(r.Context(), transport, SpendQuery{Days: 1})
	if err != nil {
		return nil, err
	}
	workers, err := Workers.Call(r.Context(), transport, None{})
	loops, steps, needing := map[string]float64{}, map[string]float64{}, 0
	for _, v := range views {
		loops[fmt.Sprintf("{kind=%q,state=%q,reason=%q}", v.Kind, v.State, v.Reason)]++
		if v.Step != nil && v.Reason != loop.ReasonNoWorker {
			steps[fmt.Sprintf("{purpose=%q}", v.Step.Kind)]++
		}
		if v.NeedsPerson {
			needing++
		}
	}
	only := func(value float64) map[string]float64 { return map[string]float64{"": value} }
	return []gauge{
		{"rondo_loops", "Loops, by kind, state and reason.", loops},
		{"rondo_loops_needing_person", "Loops that cannot go on without a person.", only(float64(needing))},
		{"rondo_steps_running", "Running steps, by purpose.", steps},
		{"rondo_workers", "Workers that the server has heard from lately.", only(float64(len(workers)))},
		{"rondo_spend_today_usd", "Dollars that agents have reported today.", only(today[0].CostUSD)},
		{"rondo_spend_today_tokens", "Tokens that agents have reported today.", only(float64(today[0].Tokens))},
	}, err
}
