// Package mcp offers a caller's tools over the Model Context Protocol. It
// knows no tool itself: the server says which there are, and runs them.
package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/version"
)

// Serve answers one client on stdin and stdout, until it leaves. Each call is
// made from base, over a connection of its own.
func Serve(ctx context.Context, connect func() (*api.Client, error), base api.ToolCall) error {
	tools, err := call(ctx, connect, api.ListTools, api.None{})
	if err != nil {
		return err
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "rondo", Version: version.Current().Version}, nil)
	for _, t := range tools {
		server.AddTool(&sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema},
			func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				in := base
				in.Tool, in.Args = t.Name, req.Params.Arguments
				out, err := call(ctx, connect, api.CallTool, in)
				// A refusal is a result, so that the model reads it and can try again.
				result := &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(out)}}}
				if err != nil {
					result.IsError, result.Content = true, []sdk.Content{&sdk.TextContent{Text: err.Error()}}
				}
				return result, nil
			})
	}
	return server.Run(ctx, &sdk.StdioTransport{})
}

func call[In, Out any](ctx context.Context, connect func() (*api.Client, error), op api.Op[In, Out], in In) (out Out, err error) {
	client, err := connect()
	if err != nil {
		return out, err
	}
	defer client.Close()
	return op.Call(ctx, client, in)
}
