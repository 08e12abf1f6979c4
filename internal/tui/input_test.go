package tui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/markdown"
)

func TestMenu(t *testing.T) {
	v := chat.View{
		Commands: []agent.Command{{Name: "/loop"}, {Name: "/code-review"}, {Name: "/reviewer"}, {Name: "/review"}, {Name: "$tidy"}},
		Models:   []agent.Model{{ID: "small"}, {ID: "large", Efforts: []string{"low", "high"}}},
	}
	for text, want := range map[string][]string{
		"/review":        {"/review", "/reviewer", "/code-review"},
		"/ti":            {"$tidy"},
		"/loop 10m /cod": {"/code-review"},
		"/model ":        {"small", "large"},
		"/model large h": {"high"},
		"look in /lo":    nil,
		"/loop ":         nil,
	} {
		var u menu
		var got []string
		u.offer(text, v)
		for _, c := range u.options {
			got = append(got, c.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q offers %q, want %q", text, got, want)
		}
	}
}

func TestPastesAndRecall(t *testing.T) {
	in, long := newInput(), strings.Repeat("a line\n", 20000)
	in.paste("see\r\n")
	in.paste(long)
	if in.recall(1) || in.take() != "see\n"+long {
		t.Error("the paste did not arrive whole")
	}
	in.paste("typing")
	if in.recall(1) || in.take() != "typing" {
		t.Error("recall replaced a draft")
	}
	in.recall(1)
	if !in.recall(1) || in.take() != "see\n"+long {
		t.Error("the recalled message lost its paste")
	}
}

func TestANumberOnOfferPicksNoOtherChoice(t *testing.T) {
	c := newCard(chat.Card{Request: agent.Request{Kind: agent.Question, Choices: []string{"many", "1"}}})
	if o, _ := c.pick("1"); o != nil {
		t.Errorf("picked %+v", o)
	}
}

func TestRowsFitAndLoseNothing(t *testing.T) {
	command := "rm   -rf " + strings.Repeat("日本/", 30) + "\t# " + strings.Repeat("x", 90)
	for width := minWidth; width < 60; width++ {
		for _, lines := range [][]markdown.Line{markdown.Verbatim(command), markdown.Lines("> - **"+command+"**", width)} {
			var shown string
			for _, row := range draw(lines, plain, width) {
				shown += strings.TrimLeft(ansi.Strip(row), "│• ")
				if ansi.StringWidth(row) > width {
					t.Fatalf("%q is wider than %d", row, width)
				}
			}
			if strings.ReplaceAll(shown, " ", "") != strings.Join(strings.Fields(command), "") {
				t.Fatalf("at width %d: %q", width, shown)
			}
		}
	}
}

func TestStopFitsTheNarrowestWindow(t *testing.T) {
	now := time.Now()
	m := model{width: minWidth}
	header := ansi.Strip(m.header(compactTasks(rules.ChatLoop{Next: now.Add(time.Hour)}, now, m.width)))
	if ansi.StringWidth(header) > m.width || !strings.HasSuffix(header, stopLabel) {
		t.Errorf("the header is %q", header)
	}
}
