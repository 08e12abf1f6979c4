package cli

import (
	"os"
	"slices"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/service"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/view"
)

// mindServer warns if a loop has a time to come, and no server is sure to be there for it.
func (a *app) mindServer(views ...loop.View) {
	if a.lacksService(views) {
		a.err.prose("", view.NoService)
	}
}

func (a *app) lacksService(views []loop.View) bool {
	if !slices.ContainsFunc(views, view.HasTimeToCome) {
		return false
	}
	status, err := call(a, api.ServerStatus, api.None{})
	return err == nil && status.NeedsService()
}

// offerService is mindServer for loops that have just been saved. If they are the first with a time, a person at a terminal is
// asked. The loops are saved whatever comes of that, so a failure is only a warning.
func (a *app) offerService(saved ...loop.View) {
	if !a.lacksService(saved) {
		return
	}
	s, err := service.New(os.Environ())
	canAsk := interactive() && a.err.terminal && !a.json && !elsewhere()
	if err != nil || !canAsk || !s.Possible() || !a.areFirstSchedules(saved) {
		a.err.prose("", view.NoService)
		return
	}
	a.err.prose("", "After a logout or a restart no server runs, and runs are missed.")
	if a.confirm("", "Install the service, which starts one at each login?") != nil {
		a.err.prose("", "`rondo service install` does that later.")
		return
	}
	if err := a.installService(s); err != nil {
		a.warn("The loop is saved, but the service is not installed: %v", err)
		return
	}
	a.err.prose("", "The service is installed. It has only the PATH of this shell, so put any API key in the env_file of config.yaml.")
}

func (a *app) areFirstSchedules(saved []loop.View) bool {
	all, err := call(a, api.List, ops.Filter{Kind: spec.KindScheduled})
	return err == nil && !slices.ContainsFunc(all, func(v loop.View) bool {
		return view.HasTimeToCome(v) && !slices.ContainsFunc(saved, func(s loop.View) bool { return s.ID == v.ID })
	})
}
