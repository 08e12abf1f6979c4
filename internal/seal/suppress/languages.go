package suppress

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// language finds comments and attributes. Its expression has them in the first
// group, and also matches strings, so that nothing inside one is taken for a comment.
type language func() *regexp.Regexp

func newLanguage(comments string, literals ...string) language {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(" + comments + ")|" + strings.Join(literals, "|")) })
}

const (
	slashComments = `//[^\r\n]*|/\*(?s:.*?)\*/`
	hashComments  = `#[^\r\n]*`
	htmlComments  = `<!--(?s:.*?)-->`

	// These end with their line, so that a stray apostrophe misleads no further.
	doubleQuoted = `"(?:\\(?s:.)|[^"\\\n])*"`
	singleQuoted = `'(?:\\(?s:.)|[^'\\\n])*'`

	multilineString = `"(?:\\(?s:.)|[^"\\])*"`
	tripleQuoted    = `"""(?s:\\.|[^\\])*?"""|'''(?s:\\.|[^\\])*?'''`
	jsTemplate      = "`(?s:\\\\.|[^`\\\\])*`"
	// A slash starts a regular expression only where no value stands before it.
	jsRegexp = `(?:[(,=:\[!&|?;>]|\breturn)\s*/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/*\\\n\[])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])*/`

	rustAttributes = `#!?\[(?:` + multilineString + `|[^\[\]"])*\]`
	rustRawString  = `\br(?:"[^"]*"|#"(?s:.*?)"#|##"(?s:.*?)"##|###"(?s:.*?)"###)`
	rustCharacter  = `'(?:\\.[^']*|[^'\\])'`

	annotations = `@(?:file:)?Suppress\w*\((?:` + doubleQuoted + `|[^()"])*\)`
	pragmas     = `#[ \t]*pragma\b[^\r\n\\/]*`
)

var (
	javaScript = newLanguage(slashComments+"|"+htmlComments, doubleQuoted, singleQuoted, jsTemplate, jsRegexp)
	golang     = newLanguage(slashComments, doubleQuoted, singleQuoted, "`[^`]*`")
	rust       = newLanguage(slashComments+"|"+rustAttributes, rustRawString, multilineString, rustCharacter)
	cFamily    = newLanguage(slashComments+"|"+annotations+"|"+pragmas, tripleQuoted, doubleQuoted, singleQuoted)
	python     = newLanguage(hashComments, tripleQuoted, doubleQuoted, singleQuoted)
	// In these a "#" inside a word, as in "$#" or a URL, starts no comment.
	shellLike = newLanguage(hashComments, doubleQuoted, singleQuoted, `[^\s"'#]#+`)
	markup    = newLanguage(htmlComments, "```(?s:.*?)```", "`[^`\n]*`")
)

// languageOf returns nil for a file whose comments are not known.
func languageOf(file string) language {
	switch path.Ext(file) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return javaScript
	case ".go":
		return golang
	case ".rs":
		return rust
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".mm", ".java", ".kt", ".kts", ".scala", ".cs", ".swift",
		".dart", ".php", ".css", ".scss", ".less", ".proto":
		return cFamily
	case ".py", ".pyi":
		return python
	case ".rb", ".rake", ".sh", ".bash", ".yml", ".yaml", ".ex", ".exs", ".tf":
		return shellLike
	case ".md", ".html":
		return markup
	}
	if strings.HasPrefix(path.Base(file), "Dockerfile") {
		return shellLike
	}
	return nil
}

// directiveStart matches a comment's text, or an attribute, that silences a tool.
var directiveStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		// The usual form is a tool and a verb: "eslint-disable", "type: ignore", "@ts-nocheck", "fmt: off".
		`@?[a-z][\w-]*?(?:-|: ?)(?:disable|ignore|skip|off|noqa|nocheck|expect-error|suppress|todo)\b[\w-]*`,
		`(?:istanbul|[cv]8|node:coverage|shellcheck|hadolint|yamllint|clang-format) (?:ignore|disable|off)\b[\w-]*`,
		`(?i:no(?:qa|lint\w*|sec|sonar|semgrep|inspection|pmd)\b|checkstyle:off|ignore_for_file:|:nocov:|pragma: no (?:cover|branch))`,
		`\$Flow(?:FixMe|ExpectedError)|(?:mypy|pyright):|typed: (?:false|ignore)`,
		// Attributes, annotations and pragmas do the same in compiled languages.
		`#!?\[\s*(?:cfg_attr\((?s:.*),\s*)?(?:(?:allow|expect)\s*\(|rustfmt::skip)`,
		`@(?:file:)?Suppress\w*\(`,
		`#\s*pragma\s+(?:\w+\s+diagnostic\s+ignored|warning[\s(]+(?:disable|suppress))`,
	}, "|") + `)`)
})

// eslintSettings matches the block comments that change ESLint's settings for a file.
var eslintSettings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:eslint|eslint-env|globals?)\s`) })
