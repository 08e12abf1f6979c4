package codex

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

func (s *session) Turn(ctx context.Context, spec agent.TurnInput) loop.Result {
	s.mu.Lock()
	s.turn = progress{}
	s.mu.Unlock()
	return s.Run(ctx, spec, func(t *stdio.Collector) {
		if s.Info().Login == agent.LoginNone {
			t.Finish(agent.Fail(loop.EndLogin, "codex is not signed in"))
			return
		}
		s.prompt(t, strings.Join(text.Filled(spec.Prompt, spec.Command), "\n\n")) // Codex expands a skill wherever it is named.
	}, s.interrupt)
}

// prompt returns once the turn has its ID, without which it cannot be interrupted.
func (s *session) prompt(t *stdio.Collector, text string) {
	params := stdio.Object{"threadId": s.Info().ID, "input": []stdio.Object{{"type": "text", "text": text}}}
	choice := stdio.Object{"model": s.model}
	if s.effort != "" {
		params["effort"], choice["reasoning_effort"] = s.effort, s.effort
	}
	mode := "default"
	s.mu.Lock()
	if s.planning {
		mode = "plan"
	}
	s.mu.Unlock()
	if s.options.Plan || s.options.Resume != "" {
		params["collaborationMode"] = stdio.Object{"mode": mode, "settings": choice}
	}

	_ = s.Await(context.Background(), nil, func(answered stdio.Then) {
		s.rpc.Send("turn/start", params, func(result json.RawMessage, err error) {
			defer answered(nil, nil)
			if err != nil {
				t.Finish(t.Classify(err.Error()))
			}
			var started struct{ Turn struct{ ID string } }
			stdio.Decode(result, &started)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.turn.id = started.Turn.ID
		})
	})
}

func (s *session) interrupt() {
	s.mu.Lock()
	id := s.turn.id
	s.mu.Unlock()
	if id != "" {
		s.rpc.Send("turn/interrupt", stdio.Object{"threadId": s.Info().ID, "turnId": id}, nil)
	}
}
