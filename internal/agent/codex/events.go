package codex

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// notification holds the parameters of every notification that is read.
type notification struct {
	ThreadID, TurnID, ItemID string
	Delta, Message, ToModel  string
	Item                     item
	Turn                     struct {
		ID, Status string
		Error      turnError
	}
	Error      turnError
	WillRetry  bool
	RateLimits rateLimits
	TokenUsage struct{ Last, Total struct{ TotalTokens int64 } }
}

// item is a message, a plan or a tool call.
type item struct {
	Type, ID, Status, Text                         string
	Command, AggregatedOutput, Server, Tool, Query string
	Changes                                        []struct {
		Path, Diff string
		Kind       struct {
			MovePath string `json:"move_path"`
		}
	}
	Arguments json.RawMessage
	Result    struct{ Content []struct{ Text string } }
	Error     struct{ Message string }
	Questions []struct {
		Title   string
		Options []string
	}
}

func (i item) paths() []string {
	var paths []string
	for _, c := range i.Changes {
		paths = append(paths, c.Path)
		if c.Kind.MovePath != "" {
			paths = append(paths, c.Kind.MovePath)
		}
	}
	return paths
}

// title is empty for an item that is no tool call.
func (i item) title() string {
	switch i.Type {
	case "commandExecution":
		return "Run " + i.Command
	case "fileChange":
		return "Edit " + strings.Join(i.paths(), ", ")
	case "mcpToolCall":
		return i.Server + ": " + i.Tool
	case "webSearch":
		return "Search " + i.Query
	case "dynamicToolCall", "collabAgentToolCall", "imageView", "imageGeneration", "sleep", "contextCompaction":
		return cmp.Or(i.Tool, i.Type)
	}
	return ""
}

func (i item) result() string {
	text := cmp.Or(i.Error.Message, i.AggregatedOutput)
	for _, part := range i.Result.Content {
		text += part.Text
	}
	return text
}

// progress is what has been seen of the current turn.
type progress struct {
	id       string
	tokens   int64
	streamed string // the last item whose text came in chunks
	// open holds the calls that have begun, for a request names only their ID.
	open         []item
	refusals     int
	plan         string
	lateQuestion *agent.Request
}

func (s *session) notified(method string, params json.RawMessage) {
	var n notification
	stdio.Decode(params, &n)
	t := s.Current()
	ours := n.ThreadID == s.Info().ID
	s.mu.Lock()
	defer s.mu.Unlock()

	if strings.HasPrefix(method, "item/") && n.Item.Type != "userMessage" {
		t.Alive()
	}
	switch method {
	case "turn/started":
		if ours {
			s.turn.id = n.Turn.ID
		}
	case "item/agentMessage/delta", "item/plan/delta":
		if ours {
			s.turn.streamed = n.ItemID
			t.Say(n.ItemID, n.Delta)
		}
	case "item/reasoning/summaryTextDelta", "item/reasoning/textDelta":
		t.Think(n.ItemID, n.Delta)
	case "item/commandExecution/outputDelta":
		t.Output(n.ItemID, n.Delta)
	case "item/started":
		if title := n.Item.title(); title != "" {
			s.turn.open = append(s.turn.open, n.Item)
			t.ToolBegan(n.Item.ID, title)
		}
	case "item/completed":
		s.completed(t, n.Item, ours)
	case "thread/tokenUsage/updated":
		// A count is sent again with each rate limit, and when a thread resumes.
		if total := n.TokenUsage.Total.TotalTokens; total != s.totals[n.ThreadID] && (!ours || n.TurnID == s.turn.id) {
			s.turn.tokens += n.TokenUsage.Last.TotalTokens
			t.Spent(spec.Usage{Tokens: s.turn.tokens})
		}
		s.totals[n.ThreadID] = n.TokenUsage.Total.TotalTokens
	case "account/rateLimits/updated":
		// An update leaves out the windows that it has no news of.
		s.limits.Primary = cmp.Or(n.RateLimits.Primary, s.limits.Primary)
		s.limits.Secondary = cmp.Or(n.RateLimits.Secondary, s.limits.Secondary)
	case "warning":
		t.Notice(n.Message)
	case "model/rerouted":
		if s.options.Profile.Model != "" {
			t.GiveUp(agent.Fail(loop.EndUnavailable, "the service would not run this turn on %s, only on %s", s.options.Profile.Model, n.ToModel))
		}
	case "error":
		if n.WillRetry {
			s.retrying(t, n.Error)
		}
	case "turn/completed":
		if ours && n.Turn.ID == s.turn.id {
			s.turn.id = ""
			s.finish(t, n.Turn.Status, n.Turn.Error)
		}
	}
}

func (s *session) completed(t *stdio.Collector, i item, ours bool) {
	if title := i.title(); title != "" {
		s.turn.open = slices.DeleteFunc(s.turn.open, func(open item) bool { return open.ID == i.ID })
		t.ToolEnded(i.ID, i.result(), i.Status == "failed" || i.Status == "declined")
	}
	if !ours || i.Type != "agentMessage" && i.Type != "plan" {
		return
	}
	if s.turn.streamed != i.ID {
		t.Say(i.ID, i.Text)
	}
	if i.Type == "plan" {
		s.turn.plan = i.Text
	}
	// Outside plan mode a question is a message that waits for no answer. In a
	// chat the next prompt answers it.
	if len(i.Questions) > 0 && s.options.Unattended {
		s.turn.lateQuestion = &agent.Request{Kind: agent.Question, Text: i.Questions[0].Title, Choices: i.Questions[0].Options}
	}
}
