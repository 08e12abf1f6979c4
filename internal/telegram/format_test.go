package telegram

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/telegram/telegramtest"
)

func TestFormat(t *testing.T) {
	got := format(markdown.Lines("# A & B\n**`x<y`** <b>no</b>\n```\n1 > 0\n\n</pre>\n```\n- *end*", phoneWidth))
	want := []string{"<b>A &amp; B</b>\n\n<code>x&lt;y</code> &lt;b&gt;no&lt;/b&gt;\n\n<pre>1 &gt; 0\n\n&lt;/pre&gt;</pre>\n\n• <i>end</i>"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyReplyIsAcceptedAndWhole(t *testing.T) {
	pieces := []string{
		"**", "*", "`", "\n```\n", "\n", "\n\n", "- ", "> ", "<b>", "&", "&amp;", "word ", "\xff", "a|b\n-|-\n",
		strings.Repeat("😀", 2047), strings.Repeat("x", 4095), strings.Repeat("<", 5000), strings.Repeat("line\n", 500), strings.Repeat(" ", 4100),
	}
	ink := func(s string) string { return strings.Join(strings.Fields(s), "") }
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var source, want, got strings.Builder
		for range random.IntN(20) {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		lines := markdown.Lines(source.String(), phoneWidth)
		for _, line := range lines {
			want.WriteString(line.Lead)
			for _, s := range line.Spans {
				want.WriteString(s.Text)
			}
		}
		for _, message := range format(lines) {
			text, err := telegramtest.Read(message)
			if err != nil {
				t.Fatalf("%v: %.300q", err, message)
			}
			got.WriteString(text)
		}
		if ink(got.String()) != ink(want.String()) {
			t.Fatalf("the text changed: %.300q", source.String())
		}
	}
}
