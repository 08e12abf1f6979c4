package stdio

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
)

// Calls joins an agent's answers to our requests.
type Calls struct {
	mu      sync.Mutex
	last    int
	waiting map[string]Then
}

// Then takes an answer. It runs in order with the agent's other messages, and
// must not block.
type Then func(result json.RawMessage, err error)

// Expect returns the ID for a new request.
func (c *Calls) Expect(then Then) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting = map[string]Then{}
	}
	c.last++
	id := strconv.Itoa(c.last)
	c.waiting[id] = then
	return id
}

// Answer hands over the answer to a request, if one is expected.
func (c *Calls) Answer(id string, result json.RawMessage, err error) {
	c.mu.Lock()
	then := c.waiting[id]
	delete(c.waiting, id)
	c.mu.Unlock()
	if then != nil {
		then(result, err)
	}
}

// Await sends a request and decodes its answer into result, unless that is nil.
func (c *Child) Await(ctx context.Context, result any, send func(Then)) error {
	type answer struct {
		result json.RawMessage
		err    error
	}
	answered := make(chan answer, 1)
	c.Go(func() { send(func(result json.RawMessage, err error) { answered <- answer{result, err} }) })
	var a answer
	select {
	case a = <-answered:
	case <-ctx.Done():
		return fmt.Errorf("%s did not answer: %w", c.name, ctx.Err())
	case <-c.gone:
		if len(answered) == 0 {
			return c.Crash(nil)
		}
		a = <-answered
	}
	if a.err == nil && result != nil {
		Decode(a.result, result)
	}
	return a.err
}

// Decode reads what it can. Agents change between versions, and a field of an
// unexpected type must not cost us the rest of the message.
func Decode(data []byte, into any) { _ = json.Unmarshal(data, into) }

// Object is a JSON object that is only ever sent.
type Object = map[string]any

// RPC is JSON-RPC 2.0, one message a line. It differs from the libraries in
// that no line, however long or malformed, ends the connection.
type RPC struct {
	child *Child
	calls Calls
}

// RPCError is an error that the agent answered with.
type RPCError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *RPCError) Error() string { return e.Message }

const methodNotFound = -32601

// NewRPC makes the connection. Listen must follow.
func NewRPC(c *Child) *RPC { return &RPC{child: c} }

// Listen calls notify for each notification, in order; it must not block. Each
// request goes to serve, which may, and which returns nil for an unknown method.
func (r *RPC) Listen(
	notify func(method string, params json.RawMessage),
	serve func(t *Collector, method string, params json.RawMessage) Object,
) {
	r.child.FollowJSON(func(line []byte) {
		var m struct {
			ID, Params, Result json.RawMessage
			Method             string
			Error              *RPCError
		}
		Decode(line, &m)
		switch {
		case m.Method == "" && m.Error != nil:
			r.calls.Answer(string(m.ID), nil, m.Error)
		case m.Method == "":
			r.calls.Answer(string(m.ID), m.Result, nil)
		case m.ID == nil:
			notify(m.Method, m.Params)
		default:
			t := r.child.Current()
			r.child.Go(func() { r.respond(m.ID, serve(t, m.Method, m.Params)) })
		}
	})
}

func (r *RPC) respond(id json.RawMessage, result Object) {
	if result == nil {
		r.child.Send(Object{"jsonrpc": "2.0", "id": id, "error": RPCError{Code: methodNotFound, Message: "Method not found"}})
		return
	}
	r.child.Send(Object{"jsonrpc": "2.0", "id": id, "result": result})
}

// Notify sends a notification.
func (r *RPC) Notify(method string, params Object) {
	r.child.Send(Object{"jsonrpc": "2.0", "method": method, "params": params})
}

// Send sends a request without waiting for its answer.
func (r *RPC) Send(method string, params Object, then Then) {
	r.child.Send(Object{"jsonrpc": "2.0", "id": json.Number(r.calls.Expect(then)), "method": method, "params": params})
}

// Call sends a request and waits for its answer.
func (r *RPC) Call(ctx context.Context, method string, params Object, result any) error {
	return r.child.Await(ctx, result, func(then Then) { r.Send(method, params, then) })
}
