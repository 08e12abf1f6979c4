package secret_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/transcript"
)

func TestMask(t *testing.T) {
	for _, c := range []struct{ pair, text, want string }{
		{"ANTHROPIC_API_KEY=sk-ant-123", "key sk-ant-123.", "key [secret]."},
		{"npm_config__authToken=abcdef\r", "abcdef", "[secret]"},
		{"PGPASSWORD=hunter22", "hunter22hunter22", "[secret][secret]"},
		{"DATABASE_URL=postgres://app:app@db/app", "postgres://app:app@db/app", "postgres://[secret]@db/app"},
		{"DEPLOY_KEY=BEGIN\nAAAAB3NzaC1yc2E\nEND", `"BEGIN\nAAAAB3NzaC1yc2E\nEND"`, `"[secret]"`},
		{"PWD=/home/ada", "/home/ada", "/home/ada"},
		{"SSH_AUTH_SOCK=/run/agent", "/run/agent", "/run/agent"},
		{"GIT_AUTHOR_EMAIL=ada@example.com", "ada@example.com", "ada@example.com"},
		{"MAX_TOKENS=100000", "100000", "100000"},
		{"USE_TOKEN=true", "true", "true"},
	} {
		if got := secret.New([]string{c.pair}).Mask(c.text); got != c.want {
			t.Errorf("with %q, Mask(%q) = %q, want %q", c.pair, c.text, got, c.want)
		}
	}
}

func TestStreamMasksWhereverChunksAreCut(t *testing.T) {
	masker := secret.New([]string{"A_TOKEN=abc-12-abc", "B_TOKEN=abc-12-abc-longer"}, "step-token")
	const text = "abc abc-12-abc, abc-12-abc-longer step-token step"
	const want = "abc [secret], [secret] [secret] step"
	for i := range len(text) {
		for j := i; j < len(text); j++ {
			got := map[string]string{}
			stream := masker.Stream(func(e transcript.Entry) { got[e.ID] += e.Text })
			for _, chunk := range []string{text[:i], text[i:j], text[j:]} {
				stream.Write(transcript.Entry{Kind: transcript.Output, ID: "one", Text: chunk})
				stream.Write(transcript.Entry{Kind: transcript.Text, ID: "two", Text: chunk})
				stream.Write(transcript.Entry{Kind: transcript.Notice, ID: "noise", Text: "step-token"})
			}
			stream.Flush()
			if got["one"] != want || got["two"] != want || got["noise"] != "[secret][secret][secret]" {
				t.Fatalf("cut at %d and %d: %q", i, j, got)
			}
		}
	}
}

func TestStreamKeepsTheOrder(t *testing.T) {
	var got []transcript.Entry
	stream := secret.New(nil, "sk-ant-123").Stream(func(e transcript.Entry) { got = append(got, e) })
	want := []transcript.Entry{
		{Kind: transcript.Thought, Text: "thinks"},
		{Kind: transcript.Text, Text: "says"},
		{Kind: transcript.Tool, ID: "1", Text: "ls"},
		{Kind: transcript.Output, ID: "1", Text: "files"},
		{Kind: transcript.ToolEnd, ID: "1"},
	}
	for _, e := range want {
		stream.Write(e)
	}
	got = transcript.Join(got)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestWhatAnAgentSaysIsMaskedBeforeItIsStored(t *testing.T) {
	const said = "it is hunter22"
	for _, event := range []loop.Event{
		loop.AskUser{Question: said}, loop.Report{Summary: said}, loop.Submit{Digest: said}, loop.AnswerComment{Text: said},
	} {
		masked, err := secret.New([]string{"PGPASSWORD=hunter22"}).Said(event)
		if got := fmt.Sprintf("%+v", masked); err != nil || !strings.Contains(got, "it is [secret]") {
			t.Errorf("%T became %s, %v", event, got, err)
		}
	}
}
