package web

import (
	"net/http"

	"github.com/rondo/rondo/internal/api"
)

func (a *App) route(mux *http.ServeMux) {
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /{$}":      a.page(home),
		"GET /board":    a.page(board),
		"GET /project":  a.page(projectList),
		"GET /new":      a.page(newLoop),
		"GET /settings": a.page(settings),
		"GET /workers":  a.page(workers),
		"/":             a.page(notFound),

		"GET /loops/{loop}":              a.page(overview),
		"GET /loops/{loop}/edit":         a.page(editLoop),
		"GET /loops/{loop}/changes":      a.page(changes),
		"GET /loops/{loop}/history":      a.page(history),
		"GET /loops/{loop}/steps/{step}": a.page(stepTranscript),
		"GET /loops/{loop}/memory":       a.page(memory),
		"GET /loops/{loop}/runs/{run}":   a.page(showRun),
		"GET /chats/new":                 a.page(newChat),
		"GET /chats/{chat}":              a.page(showChat),

		"POST /parts/upcoming":                a.part(upcoming),
		"POST /parts/destinations":            a.part(destinations),
		"POST /parts/search":                  a.part(search),
		"POST /parts/files":                   a.part(fileTree),
		"POST /parts/branches":                a.part(branches),
		"GET /parts/agents":                   a.part(agents),
		"GET /parts/models":                   a.part(models),
		"GET /parts/diff/{loop}":              a.part(diff),
		"GET /parts/transcript/{loop}/{step}": a.part(stepTail),

		"POST /loops":                a.action(create),
		"POST /loops/{loop}/edit":    a.action(save),
		"POST /loops/{loop}/remove":  a.action(remove),
		"POST /settings/test-notice": a.action(testNotice),
		"POST /settings":             a.action(saveSettings),

		"POST /loops/{loop}/run":            a.action(start),
		"POST /loops/{loop}/queue":          operation(a, api.Queue, (*request).target),
		"POST /loops/{loop}/stop":           operation(a, api.Stop, (*request).target),
		"POST /loops/{loop}/recheck":        operation(a, api.Recheck, (*request).target),
		"POST /loops/{loop}/start-over":     operation(a, api.StartOver, (*request).target),
		"POST /loops/{loop}/pause":          operation(a, api.Pause, (*request).pausing),
		"POST /loops/{loop}/resume":         operation(a, api.Resume, (*request).resumption),
		"POST /loops/{loop}/note":           operation(a, api.Note, (*request).message),
		"POST /loops/{loop}/send-back":      operation(a, api.SendBack, (*request).rejection),
		"POST /loops/{loop}/approve":        operation(a, api.Approve, (*request).approval),
		"POST /loops/{loop}/skip":           operation(a, api.Skip, (*request).onTask),
		"POST /loops/{loop}/tick":           operation(a, api.Tick, (*request).onCheck),
		"POST /loops/{loop}/untick":         operation(a, api.Untick, (*request).onCheck),
		"POST /loops/{loop}/accept":         operation(a, api.Accept, (*request).onCheck),
		"POST /loops/{loop}/reject":         operation(a, api.Reject, (*request).onCheck),
		"POST /loops/{loop}/join":           a.action(join),
		"POST /loops/{loop}/done-preparing": a.action(donePreparing),

		"POST /loops/{loop}/dismiss":              operation(a, api.Dismiss, (*request).dismissal),
		"POST /loops/{loop}/memory":               operation(a, api.SetMemory, (*request).memoryText),
		"POST /loops/{loop}/memory/restore":       operation(a, api.RestoreMemory, (*request).memoryVersion),
		"POST /loops/{loop}/memory/switch":        operation(a, api.SwitchMemory, (*request).memorySwitch),
		"POST /loops/{loop}/runs/{run}/follow-up": a.action(followUp),
		"POST /loops/{loop}/runs/{run}/approve":   a.action(approveRun),
		"POST /loops/{loop}/runs/{run}/continue":  a.action(continueRun),

		"POST /chats":                  a.action(openChat),
		"POST /chats/{chat}/remove":    a.action(deleteChat),
		"POST /chats/{chat}/send":      operation(a, api.SendChat, (*request).chatMessage),
		"POST /chats/{chat}/answer":    operation(a, api.AnswerChat, (*request).chatReply),
		"POST /chats/{chat}/stop":      operation(a, api.StopChat, (*request).chat),
		"POST /chats/{chat}/close":     operation(a, api.QuitChat, (*request).chat),
		"POST /chats/{chat}/archive":   operation(a, api.ArchiveChat, (*request).chat),
		"POST /chats/{chat}/unarchive": operation(a, api.UnarchiveChat, (*request).chat),
	} {
		mux.Handle(pattern, handler)
	}
}
