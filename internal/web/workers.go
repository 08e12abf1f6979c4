package web

import (
	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
)

func lacksWorker(v loop.View) bool { return v.Reason == loop.ReasonNoWorker }

func workers(r *request) pageContent {
	return pageContent{"Workers", workersPage(ask(r, api.Workers, api.None{}), where(r.catalog().loops, lacksWorker))}
}
