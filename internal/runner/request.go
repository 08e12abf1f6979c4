package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

const (
	maxDenied     = 20
	maxDeniedName = 300
)

// requestHandler answers one turn's requests, and remembers what it refused.
type requestHandler struct {
	session  *Session
	person   agent.Handler // nil when nobody is there
	watchdog *watchdog

	mu     sync.Mutex
	denied []string
	// plan is what a plan role handed in for approval.
	plan string
}

func (d *requestHandler) answer(ctx context.Context, r agent.Request) agent.Answer {
	if r.Kind == agent.Question || r.Kind == agent.Plan {
		return d.decide(ctx, r)
	}
	s := d.session
	if s.place.Permission == spec.Full || isAllowed(r, s.options.Allow) || s.sandboxContains(r) {
		return agent.Answer{Allow: true}
	}
	answer := agent.Answer{Text: "This is outside what Rondo permits here. Go on without it, or say that you need it."}
	// Approval cannot lift the sandbox, so requests for files outside it are refused without asking.
	if d.person != nil && (s.policy == nil || r.Kind == agent.MCP) {
		answer = d.ask(ctx, r)
	}
	if !answer.Allow && !answer.Later && ctx.Err() == nil {
		d.deny(describe(r))
	}
	return answer
}

// decide handles questions and plans, which no permission can answer.
func (d *requestHandler) decide(ctx context.Context, r agent.Request) agent.Answer {
	if d.person != nil {
		return d.ask(ctx, r)
	}
	if r.Kind == agent.Plan && d.session.options.Role == spec.RolePlan {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.plan = r.Text
	}
	return agent.Answer{Later: true}
}

func (d *requestHandler) ask(ctx context.Context, r agent.Request) agent.Answer {
	d.watchdog.addBusy(+1)
	defer d.watchdog.addBusy(-1)
	r.Title, r.Text = d.session.masker.Mask(r.Title), d.session.masker.Mask(r.Text)
	return d.person(ctx, r)
}

func (d *requestHandler) deny(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	name = transcript.Clip(d.session.masker.Mask(name), maxDeniedName)
	if len(d.denied) < maxDenied && !slices.Contains(d.denied, name) {
		d.denied = append(d.denied, name)
	}
}

// addToResult adds to the agent's result the refused requests, and a plan that was handed in.
func (d *requestHandler) addToResult(r loop.Result) loop.Result {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.End == loop.EndAsked && d.plan != "" {
		r.End = loop.EndFinished
		r.Error = ""
		r.Question = ""
		r.Reply = d.plan
	}
	r.Denied = d.denied
	return r
}

// sandboxContains reports whether the sandbox holds all that a request could do.
// Another MCP server acts elsewhere, with the person's own access.
func (s *Session) sandboxContains(r agent.Request) bool {
	if s.policy == nil || r.Kind == agent.MCP {
		return false
	}
	return !slices.ContainsFunc(r.Paths, func(path string) bool {
		refused := r.Kind == agent.Edit && !s.policy.CanWrite(path) || r.Kind == agent.Read && !s.policy.CanRead(path)
		return refused && (!s.policy.InPrivateFolder(path) || proc.TryMounts() != nil)
	})
}

// isAllowed reports whether --allow names the request's tool, or its whole server,
// in Rondo's spelling or in that of one of the agents.
func isAllowed(r agent.Request, allow []string) bool {
	names := []string{r.Tool}
	if r.Server != "" {
		names = append(names, r.Server, "mcp__"+r.Server, "mcp__"+r.Server+"__"+r.Tool, r.Server+"/"+r.Tool, r.Server+"_"+r.Tool)
	}
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && slices.Contains(allow, name) })
}

// describe names a request so that a person can tell what to grant.
func describe(r agent.Request) string {
	switch {
	case r.Kind == agent.MCP && r.Server != "":
		return r.Server + "/" + r.Tool
	case r.Kind == agent.MCP:
		return cmp.Or(r.Tool, r.Title)
	case len(r.Paths) > 0:
		return string(r.Kind) + " " + strings.Join(r.Paths, ", ")
	}
	return r.Title
}
