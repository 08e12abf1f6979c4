package markup

import (
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	const away = ` target="_blank" rel="noreferrer">`
	for text, want := range map[string]string{
		"a **b** `<c>`":                 "<p>a <strong>b</strong> <code>&lt;c&gt;</code></p>",
		"<script>go()</script>":         "<p>&lt;script&gt;go()&lt;/script&gt;</p>",
		"a <b onclick=x>List<T>":        "<p>a &lt;b onclick=x&gt;List&lt;T&gt;</p>",
		"![plot](https://a.example/p)":  `<p><a href="https://a.example/p"` + away + "plot</a></p>",
		"![](https://a.example/p)":      `<p><a href="https://a.example/p"` + away + "https://a.example/p</a></p>",
		"see https://a.example/?a=1&b":  `<p>see <a href="https://a.example/?a=1&amp;b"` + away + "https://a.example/?a=1&amp;b</a></p>",
		"[a](javascript:go()) [b](/c)":  "<p>a b</p>",
		"[a](data:text/html,x) <ssh:x>": "<p>a ssh:x</p>",
	} {
		var got strings.Builder
		if err := Markdown(&got, text); err != nil || strings.TrimSpace(got.String()) != want {
			t.Errorf("%q gives %q, %v; want %q", text, got.String(), err, want)
		}
	}
}

func TestHighlight(t *testing.T) {
	for _, c := range []struct{ file, line, want string }{
		{"a.go", `if a<1 { // "b"`,
			`<span class="keyword">if</span> a&lt;<span class="number">1</span> { <span class="comment">// &#34;b&#34;</span>`},
		{"a.py", `x = "a # <b>"`, `x = <span class="string">&#34;a # &lt;b&gt;&#34;</span>`},
		{"a.txt", `if <b>`, `if &lt;b&gt;`},
		{"a.txt", Reveal("a\u202eb\rc\td"), "a‹U+202E›b‹U+000D›c\td"},
	} {
		var got strings.Builder
		if err := SyntaxOf(c.file).Line(&got, c.line); err != nil || got.String() != c.want {
			t.Errorf("%s: %q gives %q, %v; want %q", c.file, c.line, got.String(), err, c.want)
		}
	}
}
