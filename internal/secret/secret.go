// Package secret keeps the values of secret-looking variables out of what
// Rondo stores and shows. It judges by a variable's name, and knows nothing of
// where the text goes.
package secret

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[secret]"

const (
	// Shorter values are words such as "true", and masking them would garble text.
	minValue = 6
	// A part of a value, such as one line of a key, is masked from this length.
	minPart = 12
)

var (
	// A variable looks secret when one word of its name ends in one of these,
	secretEndings = []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL", "CREDENTIALS"}
	// or is one of these,
	secretWords = []string{"KEY", "PASS", "PWD", "PAT", "AUTH", "AUTHORIZATION", "COOKIE", "DSN", "WEBHOOK", "HEADERS"}
	// unless its last word says that it only points at one or describes it.
	harmlessLast = []string{"FILE", "PATH", "DIR", "SOCK", "TYPE", "METHOD", "MODE", "NAME", "USER", "USERNAME"}
)

// Masker hides a fixed set of values. The zero Masker hides nothing.
type Masker struct {
	// Longest first, so that a value which holds another is hidden whole.
	values []string
}

// New returns a Masker for the secrets in env, a list of NAME=value pairs, and
// for any further values.
func New(env []string, values ...string) Masker {
	values = slices.Clone(values)
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		values = append(values, secretsIn(name, strings.TrimSpace(value))...)
	}
	values = slices.DeleteFunc(values, func(v string) bool { return len(v) < minValue })
	// A value is often printed inside JSON, as all of "go test -json" is.
	for _, value := range values {
		for _, escapeHTML := range []bool{false, true} {
			var quoted strings.Builder
			encoder := json.NewEncoder(&quoted)
			encoder.SetEscapeHTML(escapeHTML)
			if encoder.Encode(value) == nil {
				values = append(values, strings.TrimSuffix(quoted.String()[1:], "\"\n"))
			}
		}
	}
	slices.Sort(values)
	values = slices.Compact(values)
	slices.SortStableFunc(values, func(a, b string) int { return len(b) - len(a) })
	return Masker{values}
}

func secretsIn(name, value string) []string {
	var whole, parts []string
	if u, err := url.Parse(value); err == nil {
		if password, ok := u.User.Password(); ok {
			whole, parts = append(whole, u.User.String(), u.User.Username()+":"+password), append(parts, password)
		}
	}
	if looksSecret(name) {
		whole, parts = append(whole, value), append(parts, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	return append(whole, slices.DeleteFunc(parts, func(p string) bool { return len(p) < minPart })...)
}

func looksSecret(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	// PWD is the shell's folder, and GIT_CONFIG_KEY_n names a setting.
	if name == "PWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || slices.Contains(harmlessLast, words[len(words)-1]) {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(secretWords, word) ||
			slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(word, end) })
	})
}

// Mask returns text with Mark in place of each secret.
func (m Masker) Mask(text string) string {
	for _, value := range m.values {
		text = strings.ReplaceAll(text, value, Mark)
	}
	return text
}
