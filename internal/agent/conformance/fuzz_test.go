package conformance

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/transcript"
)

// FuzzStream has each fake write any bytes in the midst of a turn. Whatever
// they are, the turn ends in good order once the agent is gone.
func FuzzStream(f *testing.F) {
	for _, seed := range []string{
		`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"mcp__","input":7}]}}`,
		`{"type":"control_request","request":{"subtype":"can_use_tool","tool_name":"AskUserQuestion","input":null}}`,
		`{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"x"}}}` +
			"\n" + `{"type":"result","total_cost_usd":"much"}`,
		`{"method":"item/started","params":{"item":{"type":"fileChange","changes":[null]}}}` +
			"\n" + `{"id":[],"method":"item/fileChange/requestApproval"}`,
		`{"method":"turn/completed","params":{"threadId":"fake-session","turn":{"id":"turn","error":{"codexErrorInfo":[]}}}}`,
		`{"method":"session/update","params":{"update":{"sessionUpdate":"tool_call","content":{},"rawInput":""}}}` +
			"\n" + `{"id":3,"error":null}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		eachFake(t, func(t *testing.T, r *rig) {
			check(t, os.WriteFile(r.path("stream"), stream, 0o644))
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			got := r.open().Turn(ctx, agent.TurnInput{Prompt: "BASH cat stream; kill -9 $PPID", Sink: r.sink})
			if ctx.Err() != nil || got.End == "" || len(got.Reply) > stdio.MaxReply+10 ||
				len(r.of(transcript.Tool)) != len(r.of(transcript.ToolEnd)) {
				t.Errorf("got %+v from %+v", got, r.entries)
			}
		}, talking...)
	})
}
