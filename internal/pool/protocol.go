// Package pool runs steps on other machines. Executor is the server's end and
// Work the worker's. Temporal only finds a worker and notices when it is lost:
// the step, its code, its log and its result travel over HTTP, and the server
// alone says whose step it is. The package knows nothing of what a result leads to.
package pool

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// prefix is the path under which a server answers its workers.
const prefix = "/pool/"

// protocol changes with any change to the types in this file or to a step that
// an older worker would misread.
const protocol = 2

// heartbeatInterval is how often a worker shows that it and each of its steps are alive.
const heartbeatInterval = 5 * time.Second

// serverInfo is all that a server answers without a token.
type serverInfo struct {
	Protocol int `json:"protocol"`
	// Server starts the name of each of its queues, so that servers can share a namespace.
	Server string `json:"server"`
}

// ticket is all that Temporal learns of a step.
type ticket struct {
	Loop string `json:"loop"`
	Step string `json:"step"`
	// Code is good for one claim, so what stays in Temporal's history opens nothing.
	Code string `json:"code"`
}

// claim asks for a ticket's step. Its bearer token, which the worker makes up and
// never shows to an agent, is from then on the only one good for that step.
type claim struct {
	Code   string   `json:"code"`
	Worker identity `json:"worker"`
}

// identity tells a worker's home from others that go by the same name.
type identity struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// workerStatus keeps a worker in the server's list.
type workerStatus struct {
	ID      string      `json:"id"`
	Worker  step.Worker `json:"worker"`
	Leaving bool        `json:"leaving,omitempty"`
}

// assignment is a step as a worker is to see it. If files are hidden from it, its
// commits are ones that lack them.
type assignment struct {
	Step step.Step `json:"step"`
	// Token is the agent's, good for its tools alone.
	Token string `json:"token"`
	// Mirror names the worker's copy of the project, one for each set of hidden files.
	Mirror  string   `json:"mirror"`
	Commits []string `json:"commits"`
	// GitFiles holds, by name, the files of the git directory that bear on a checkout.
	GitFiles map[string]string `json:"git_files"`
	Copies   []copiedFile      `json:"copies,omitempty"`
}

// packRequest asks for a pack of an assignment's commits, less what the worker has.
type packRequest struct {
	Have []string `json:"have"`
}

// batch is a part of a transcript. Numbers count up, so that one sent twice is kept once.
type batch struct {
	Number  int                `json:"number"`
	Entries []transcript.Entry `json:"entries"`
}

// logReply answers a batch.
type logReply struct {
	Stop bool `json:"stop,omitempty"`
}

// delivery is a step's result, or a snapshot on the way to one. A pack of its
// commits follows it in the same body.
type delivery struct {
	Result loop.Result `json:"result"`
	Final  bool        `json:"final,omitempty"`
	// Aside holds the commits that the agent left behind, by what follows the
	// step's ref in the names of theirs.
	Aside map[string]string `json:"aside,omitempty"`
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// isID reports whether a text is the full ID of a git object, and so no option or range.
func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
