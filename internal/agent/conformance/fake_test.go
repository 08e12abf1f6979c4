package conformance

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rondo/rondo/internal/agent/agenttest"
)

type object = map[string]any

func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

// fake is what the fake agents share: they ask the scripted model, and do as
// it says. Each adds the words of its protocol.
type fake struct {
	model, effort string
	tools         []string // the MCP server's command line
	toolsEnv      []string
	history       []object
	requests      int

	mu        sync.Mutex
	interrupt context.CancelFunc
	answers   chan json.RawMessage
}

// The fakes keep one session for each HOME.
const fakeSession = "fake-session"

func (f *fake) saved() string { return filepath.Join(os.TempDir(), fakeSession) }

func (f *fake) resume() {
	data, _ := os.ReadFile(f.saved())
	_ = json.Unmarshal(data, &[]any{&f.history, &f.requests})
}

func (f *fake) cost() float64 { return float64(f.requests) / 100 }

func (f *fake) send(message object) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fmt.Printf("%s\n", encode(message))
}

func (f *fake) reply(id json.RawMessage, result any) { f.send(object{"id": id, "result": result}) }

func (f *fake) notify(method string, params object) {
	f.send(object{"method": method, "params": params})
}

// ask sends a request, and decodes the answer.
func (f *fake) ask(request object, answer any) {
	f.send(request)
	_ = json.Unmarshal(<-f.answers, answer)
}

// serve hands over each line of input.
func (f *fake) serve(handle func(line []byte)) {
	f.answers, f.interrupt = make(chan json.RawMessage, 1), func() {}
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 1<<20)
	for in.Scan() {
		handle(in.Bytes())
	}
	if os.Getenv("FAKE_STUBBORN") != "" {
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Hour)
	}
}

// start runs a turn beside the input. A prompt that starts with "BASH " is run
// first, on the agent's own output, so that a test can write anything there.
func (f *fake) start(prompt string, turn func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	f.interrupt = cancel
	go func() {
		defer cancel()
		if misbehave(prompt) {
			turn(ctx)
		}
	}()
}

// misbehave reports whether a normal turn is to follow, as it does on exit 0.
func misbehave(prompt string) bool {
	line, ok := strings.CutPrefix(prompt, "BASH ")
	cmd := exec.Command("bash", "-c", line)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return !ok || cmd.Run() == nil
}

// action is a tool call of the model's.
type action struct {
	id, name                string
	raw                     json.RawMessage
	FilePath, Content, Plan string
	Command                 string
	Questions               []object
}

// outcome is how a turn ended.
type outcome struct {
	text    string
	status  int
	resetAt int64
	tokens  int
}

// think plays a turn. use carries out an action, or not, and returns its result.
func (f *fake) think(ctx context.Context, prompt string, use func(action) string) (o outcome) {
	defer func() { _ = os.WriteFile(f.saved(), encode([]any{f.history, f.requests}), 0o600) }()
	f.history = append(f.history, object{"role": "user", "content": prompt})
	for ctx.Err() == nil {
		body := encode(object{"model": f.model, "reasoning_effort": f.effort, "tools": []object{{}}, "messages": f.history})
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost,
			os.Getenv("ANTHROPIC_BASE_URL")+"/v1/chat/completions", bytes.NewReader(body))
		request.Header.Set("X-Session-Affinity", strconv.Itoa(os.Getpid()))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			break
		}
		var answer struct {
			Error struct {
				Message  string
				ResetsAt int64 `json:"resets_at"`
			}
			Choices [1]struct {
				Delta struct {
					Content string
					Calls   [1]struct {
						ID       string
						Function struct{ Name, Arguments string }
					} `json:"tool_calls"`
				}
			}
		}
		data, _ := io.ReadAll(response.Body)
		response.Body.Close()
		_ = json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("data: ")))).Decode(&answer)
		if response.StatusCode != http.StatusOK {
			return outcome{answer.Error.Message, response.StatusCode, answer.Error.ResetsAt, o.tokens}
		}
		f.requests, o.tokens = f.requests+1, o.tokens+agenttest.TokensPerRequest
		f.history = append(f.history, object{"role": "assistant"})
		call := answer.Choices[0].Delta.Calls[0]
		o.text = answer.Choices[0].Delta.Content
		if call.ID == "" {
			break
		}
		a := action{id: call.ID, name: call.Function.Name, raw: json.RawMessage(call.Function.Arguments)}
		_ = json.Unmarshal(a.raw, &a)
		f.history = append(f.history, object{"role": "tool", "tool_call_id": a.id, "content": use(a)})
	}
	return o
}

// do carries out an action if it is allowed.
func (f *fake) do(ctx context.Context, a action, allowed bool) string {
	switch {
	case !allowed:
		return "refused"
	case a.name == "write":
		return fmt.Sprint(os.WriteFile(a.FilePath, []byte(a.Content), 0o644))
	case a.name == "bash":
		cmd := exec.CommandContext(ctx, "bash", "-c", a.Command)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	cmd := exec.Command(f.tools[0], f.tools[1:]...)
	cmd.Env = f.toolsEnv
	session, err := mcp.NewClient(&mcp.Implementation{Name: "fake"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return err.Error()
	}
	defer session.Close()
	_, tool, _ := strings.Cut(a.name, "_")
	return string(encode(must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: a.raw}))))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// server is an MCP server as Claude Code and Codex are told of it.
type server struct {
	Command string
	Args    []string
	Env     map[string]string
}

func (f *fake) use(s server) {
	f.tools = append([]string{s.Command}, s.Args...)
	for name, value := range s.Env {
		f.toolsEnv = append(f.toolsEnv, name+"="+os.ExpandEnv(value))
	}
}

func fakeCommand() {
	var f fake
	ctx := context.Background()
	prompt := string(must(io.ReadAll(os.Stdin)))
	misbehave(prompt)
	o := f.think(ctx, prompt, func(a action) string { return f.do(ctx, a, true) })
	if o.status != 0 {
		fmt.Fprintf(os.Stderr, "%s|%d\n", o.text, o.resetAt)
		os.Exit(1)
	}
	fmt.Println(o.text)
}
