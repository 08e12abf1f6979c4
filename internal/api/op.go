// Package api is the one transport to the server: the operations, who may call
// each, and their form over HTTP. Every face goes through it. It holds no rule
// of any loop.
package api

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
)

// Service is what the operations act on.
type Service struct {
	Ops   *ops.Ops
	Chats *chat.Chats
	Store *store.Store
	Key   token.Key
	// Status and Stop are the server's own.
	Status func() Status
	Stop   func()

	// adding makes an agent's count of a project's loops, and its adding one, one act.
	adding sync.Mutex
	// Invite returns a link that signs a person in to the web app.
	Invite func(name, project string) (string, error)
}

// Caller is the holder of a token: a person, who has a name, or an agent.
type Caller struct {
	Name  string
	Claim token.Claim
	// Dir and Path are those of the current ToolCall.
	Dir, Path string
}

// Owner is the user whose server it is.
var Owner = Caller{Name: loop.Owner}

// identify returns the holder of a token.
func (s *Service) identify(bearer string) (Caller, bool) {
	if s.Key.Is(bearer) {
		return Owner, true
	}
	if claim, ok := s.Key.Verify(bearer); ok {
		return Caller{Claim: claim}, true
	}
	name, _ := s.Store.HolderOf(context.Background(), token.Digest(bearer))
	return Caller{Name: name}, name != ""
}

// access says who may call an operation.
type access int

const (
	people access = iota
	// anyone admits agents too. The operation must hold them to their claim.
	anyone
	// owner leaves out the holders of named tokens.
	owner
)

// call is one call of an operation.
type call struct {
	context.Context
	*Service
	Caller
}

// Op is an operation, with the types that it takes and gives.
type Op[In, Out any] struct {
	name, summary string
	access        access
	do            func(call, In) (Out, error)
}

// None is the input or output of an operation that has none.
type None struct{}

// routes holds every operation, for the HTTP handler.
var routes []func(*Service, huma.API)

func define[In, Out any](name, summary string, who access, do func(call, In) (Out, error)) Op[In, Out] {
	op := Op[In, Out]{name, summary, who, do}
	routes = append(routes, op.route)
	return op
}

// run is the only way to an operation's code, whichever transport it was called through.
func (op Op[In, Out]) run(c call, in In) (out Out, err error) {
	if op.access != anyone && c.Name == "" {
		return out, fault.Forbidden("an agent cannot do this (%s); it has only the tools of its role, which `rondo tool` lists", op.name)
	}
	if op.access == owner && c.Name != loop.Owner {
		return out, fault.Forbidden("only the server's own user can do this (%s), on its machine", op.name)
	}
	if c.Claim.Chat != "" {
		if _, open := c.Chats.Holder(c.Claim); !open {
			return out, fault.Forbidden("this token's chat is closed")
		}
	}
	return op.do(c, in)
}

// Transport leads to the operations: a Client over HTTP, or Direct inside the server.
type Transport interface{ isTransport() }

// Direct is the transport of a face that lives inside the server.
type Direct struct {
	Service *Service
	Caller  Caller
}

func (Direct) isTransport()  {}
func (*Client) isTransport() {}

// Call calls the operation. A refusal comes back as a *loop.Error through either transport.
func (op Op[In, Out]) Call(ctx context.Context, transport Transport, in In) (out Out, err error) {
	if d, ok := transport.(Direct); ok {
		return op.run(call{ctx, d.Service, d.Caller}, in)
	}
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	err = transport.(*Client).post(ctx, op.name, body, &out)
	return out, err
}
