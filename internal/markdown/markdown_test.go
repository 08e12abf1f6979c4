package markdown

import (
	"slices"
	"strings"
	"testing"
)

func TestLines(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"blocks":        {"# Plan\nOne\ntwo\n\n---", "Plan\n\nOne\ntwo\n\n────────"},
		"lists":         {"3. a\n   - b\n4. c", "3. a\n   • b\n4. c"},
		"quote":         {"> a\n>\n> b", "│ a\n│ \n│ b"},
		"open fence":    {"```go\nx := *p // **\n", "x := *p // **"},
		"link":          {"[docs](https://a.example) <https://b.example>", "docs (https://a.example) https://b.example"},
		"html":          {"a Vec<T> b\n\n<script>\nx\n</script>", "a Vec<T> b\n\n<script>\nx\n</script>"},
		"escapes":       {`\*a\* &lt; ` + "`\\* &lt;`", `*a* < \* &lt;`},
		"control codes": {"a\x1b[2Jb &#27;[2Jc&#7; &#x202e;d", "ab [2Jc d"},
		"table":         {"a|n\n-|-:\n日本|10", "a      n\n────  ──\n日本  10"},
		"wide table":    {"a|b\n-|-\n0123456789|0123456789\nx|y", "a: 0123456789\nb: 0123456789\n\na: x\nb: y"},
		"deep":          {strings.Repeat(">", 500) + " a", strings.Repeat("│ ", maxDepth) + "a"},
	} {
		var got []string
		for _, line := range Lines(c.source, 20) {
			got = append(got, line.Lead+joined(line.Spans))
		}
		if text := strings.Join(got, "\n"); text != c.want {
			t.Errorf("%s: got\n%q, want\n%q", name, text, c.want)
		}
	}
}

func TestStylesAddUp(t *testing.T) {
	got := Lines("**a *b* `c`**~~d~~", 80)[0].Spans
	want := []Span{{"a ", Bold}, {"b", Bold | Italic}, {" ", Bold}, {"c", Bold | Code}, {"d", Struck}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
