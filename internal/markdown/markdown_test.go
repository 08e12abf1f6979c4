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
		if text := shown(Lines(c.source, 20)); text != c.want {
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

func TestWhatIsTooLargeIsShownAsWritten(t *testing.T) {
	many := strings.Repeat
	for name, source := range map[string]string{
		"long":              many("*a*\n", 20_000),
		"many cells":        many("a|", 500) + "\n" + many("-|", 500) + "\n" + many("a\n", 500),
		"a repeated header": many("a", 20_000) + "|b\n-|-\n" + many("a\n", 1000),
		"a repeated link":   "[a]: " + many("x", 20_000) + "\n\n" + many("[a] ", 1000),
	} {
		if shown(Lines(source, 80)) != source {
			t.Errorf("%s: it was read as Markdown", name)
		}
	}
	if report := many("word ", 400) + "\n\na|b|c|d\n-|-|-|-\n" + many("[a](b)|2|3|4\n", 2000); TooLarge(report) {
		t.Error("a long report is too large")
	}
}

func shown(lines []Line) string {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.Lead+joined(line.Spans))
	}
	return strings.Join(texts, "\n")
}
