package web

import (
	"slices"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/ops"
)

func memory(r *request) pageContent {
	d := ask(r, api.Show, r.ref())
	return pageContent{d.Name, memoryPage(d, ask(r, api.Memory, ops.MemoryQuery{Ref: r.ref()}), ask(r, api.MemoryLog, r.memoryVersion()))}
}

func (r *request) memoryText() api.MemoryText {
	return api.MemoryText{Target: r.target(), Text: r.FormValue("text"), Base: new(r.index("base"))}
}

func (r *request) memoryVersion() ops.MemoryQuery {
	return ops.MemoryQuery{Ref: r.ref(), Version: r.index("version")}
}

func (r *request) memorySwitch() api.MemorySwitch {
	return api.MemorySwitch{Ref: r.ref(), On: r.on("memory")}
}

// versionToRestore is the latest version that has any text, if the memory is empty now. Otherwise it is 0.
func versionToRestore(present ops.Memory, versions []ops.MemoryChange) int {
	i := slices.IndexFunc(versions, func(c ops.MemoryChange) bool { return cleanInput(c.Text) != "" })
	if i < 0 || cleanInput(present.Text) != "" {
		return 0
	}
	return versions[i].Number
}

func changeLines(c ops.MemoryChange) []diffLine {
	return lines(parsePatch([]byte("--- memory\n+++ memory\n" + c.Diff))["memory"].hunks)
}
