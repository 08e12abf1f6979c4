package api

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/view"
)

// Tool describes a tool to an agent.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// ToolCall is a call of a tool.
type ToolCall struct {
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args,omitempty"`
	// Dir and Path are the folder and the PATH of a person's own agent.
	Dir  string `json:"dir,omitempty"`
	Path string `json:"path,omitempty"`
}

// tool is a Tool with its code. MCP and "rondo tool" both end up here.
type tool struct {
	name, description string
	// offered says whether a caller has the tool.
	offered func(call) bool
	schema  func() (*jsonschema.Schema, error)
	do      func(call, json.RawMessage) (json.RawMessage, error)
}

var tools []tool

func defineTool[In, Out any](name, description string, offered func(call) bool, do func(call, In) (Out, error)) None {
	tools = append(tools, tool{
		name: name, description: description, offered: offered,
		schema: schemaOf[In],
		do: func(c call, args json.RawMessage) (json.RawMessage, error) {
			var in In
			if len(args) > 0 {
				if err := decode(args, &in); err != nil {
					return nil, fault.In("arguments", fault.FromJSON(err))
				}
			}
			out, err := do(c, in)
			if e, ok := errors.AsType[*fault.Error](err); ok {
				worded := e.Worded(asArgument)
				worded.Cause, worded.Next = view.WithTools(worded.Cause, worded.Next), nil
				return nil, worded
			} else if err != nil {
				return nil, err
			}
			return json.Marshal(out)
		},
	})
	return None{}
}

// asArgument calls a setting what the tools call it.
func asArgument(ref fault.Ref) string {
	if f, ok := spec.Lookup(ref.Name); ok {
		return ref.As(f.Argument())
	}
	return ref.String()
}

// schemaOf derives the schema of a tool's arguments from their type, unless that type lists them itself.
func schemaOf[In any]() (*jsonschema.Schema, error) {
	if listed, ok := any(*new(In)).(interface{ arguments() arguments }); ok {
		return listed.arguments().schema()
	}
	return jsonschema.For[In](schemaOptions())
}

// to offers a tool to the agents that play a role.
func to(role spec.Role) func(call) bool {
	return func(c call) bool { return c.Claim.Role == role }
}

func (c call) tools() []tool {
	return slices.DeleteFunc(slices.Clone(tools), func(t tool) bool { return !t.offered(c) })
}

// The operations through which agents act.
var (
	ListTools = define("tools.list", "List the caller's tools", anyone, func(c call, _ None) ([]Tool, error) {
		list := []Tool{}
		for _, t := range c.tools() {
			schema, err := t.schema()
			if err != nil {
				return nil, err
			}
			raw, err := json.Marshal(schema)
			if err != nil {
				return nil, err
			}
			list = append(list, Tool{t.name, t.description, raw})
		}
		return list, nil
	})

	CallTool = define("tools.call", "Call one of the caller's tools", anyone, func(c call, in ToolCall) (json.RawMessage, error) {
		c.Dir, c.Path = in.Dir, in.Path
		var names []string
		for _, t := range c.tools() {
			if t.name == in.Tool {
				return t.do(c, in.Args)
			}
			names = append(names, t.name)
		}
		return nil, fault.Forbidden("you have no tool called %q", in.Tool).Among(names...)
	})
)

// schemaOptions describes the types whose JSON is not their Go form.
func schemaOptions() *jsonschema.ForOptions {
	return &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[spec.Duration](): {Type: "string", Description: "such as 90s, 10m or 2h"},
		reflect.TypeFor[json.Number]():   {Type: "integer"},
	}}
}
