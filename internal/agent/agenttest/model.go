package agenttest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Every answer reports this usage.
const (
	inputTokens  = 1000
	outputTokens = 100
	// TokensPerRequest is what each request that is answered adds to a turn.
	TokensPerRequest = inputTokens + outputTokens
)

// Model is a scripted model. It speaks the APIs of Anthropic and Gemini, and
// OpenAI's Responses and chat completions.
type Model struct {
	URL    string
	server *httptest.Server

	mu       sync.Mutex
	scripts  []*script
	turns    []turn // those that have begun; a tool call's ID says which it is of
	refused  map[string]int
	requests []Request
	login    *Login
}

type script struct {
	marker string
	turns  [][]Step
	played int
}

type turn struct {
	marker, prompt string
	steps          []Step
}

// Request is a request that an agent made for a turn. Side requests, such as
// for a title, are answered and not recorded.
type Request struct {
	At     time.Time
	Marker string
	// Step counts from 0 within the turn.
	Step int
	// Prompt is the user's message that began the turn, with whatever the agent
	// put around it.
	Prompt string
	// Result is what the step before came to.
	Result        string
	Model, Effort string
	// Body is the whole request, with the conversation and the tools on offer.
	Body string
}

// Start starts a model with no script. Close it after the agents that use it.
func Start() *Model {
	m := &Model{refused: map[string]int{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", m.handler(anthropic{}))
	mux.Handle("POST /v1/responses", m.handler(responses{}))
	mux.Handle("POST /v1/chat/completions", m.handler(completions{}))
	mux.Handle("POST /v1beta/models/{call}", m.handler(gemini{}))
	m.server = httptest.NewServer(mux)
	m.URL = m.server.URL
	return m
}

// Close stops the model, also for requests that hang.
func (m *Model) Close() {
	m.server.CloseClientConnections()
	m.server.Close()
	if m.login != nil {
		m.login.close()
	}
}

// Script adds a turn for prompts that hold the marker. Turns with one marker
// are played in order, and the last one again after that. If a prompt holds
// several markers, the one scripted first wins; "" is for prompts that hold
// none. A turn that runs out of steps says "Done."
func (m *Model) Script(marker string, steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.scripts, func(s *script) bool { return s.marker == marker })
	if i < 0 {
		i, m.scripts = len(m.scripts), append(m.scripts, &script{marker: marker})
	}
	m.scripts[i].turns = append(m.scripts[i].turns, steps)
}

// Requests returns the requests so far, in order.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last returns the latest request, which there must be.
func (m *Model) Last() Request {
	requests := m.Requests()
	return requests[len(requests)-1]
}

// api is the wire format of one model service.
type api interface {
	read(r *http.Request, body []byte) conversation
	// answer sends a reply or a tool call. The ID is unique.
	answer(w http.ResponseWriter, c conversation, s Step, id string)
	refuse(w http.ResponseWriter, s Step)
}

// conversation is a request, less all that came before the model last spoke.
type conversation struct {
	session, model, effort string
	side, stream           bool
	prompts                []string
	callID, result         string
}

// spoke notes a message of the model's.
func (c *conversation) spoke() { c.prompts, c.callID, c.result = nil, "", "" }

func (m *Model) handler(a api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		at := time.Now()
		body, _ := io.ReadAll(r.Body)
		c := a.read(r, body)
		step, id := Say(`{"title":"Scripted"}`), "side"
		if m.refuses(r) {
			step = BadKey()
		} else if !c.side {
			step, id = m.next(c, Request{At: at, Model: c.model, Effort: c.effort, Result: c.result, Body: string(body)})
		}
		if step.before != nil {
			step.before()
		}
		switch step.kind {
		case hang:
			<-r.Context().Done()
		case refuse:
			if !step.resetAt.IsZero() {
				w.Header().Set("Retry-After", strconv.Itoa(int(time.Until(step.resetAt).Seconds())))
			}
			a.refuse(w, step)
		default:
			a.answer(w, c, step, id)
		}
	}
}

// next finds the request's place in its turn. Tool calls carry that in their
// IDs, so any number of agents can share the model.
func (m *Model) next(c conversation, r Request) (Step, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	attempt := fmt.Sprint(c.session, c.prompts)
	n, retry := m.refused[attempt]
	place := regexp.MustCompile(`turn(\d+)step(\d+)`).FindStringSubmatch(c.callID)
	switch s := m.find(c.prompts); {
	case place != nil && (s == nil || s.marker == ""):
		n, _ = strconv.Atoi(place[1])
		r.Step, _ = strconv.Atoi(place[2])
		r.Step++
	case !retry:
		t := turn{prompt: strings.Join(c.prompts, "\n")}
		if s != nil {
			t.marker, t.steps = s.marker, s.take()
		}
		n, m.turns = len(m.turns), append(m.turns, t)
	}

	step := Say("Done.")
	if n < len(m.turns) {
		t := m.turns[n]
		r.Marker, r.Prompt = t.marker, t.prompt
		if r.Step < len(t.steps) {
			step = t.steps[r.Step]
		}
	}
	if step.kind == refuse && r.Step == 0 {
		m.refused[attempt] = n
	}
	m.requests = append(m.requests, r)
	return step, fmt.Sprintf("turn%dstep%d", n, r.Step)
}

func (s *script) take() []Step {
	s.played++
	return s.turns[min(s.played, len(s.turns))-1]
}

// find looks at the newest prompt first: after a failed turn there are two.
func (m *Model) find(prompts []string) *script {
	var otherwise *script
	for _, prompt := range slices.Backward(prompts) {
		for _, s := range m.scripts {
			if s.marker == "" {
				otherwise = s
			} else if strings.Contains(prompt, s.marker) {
				return s
			}
		}
	}
	return otherwise
}
