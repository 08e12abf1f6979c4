package account

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxLine is how much of a line that has not ended is kept.
const maxLine = 4 << 10

// refusal matches how programs say that the sandbox stopped them, or that a variable is missing.
var refusal = regexp.MustCompile(`(?i)denied|not permitted|EACCES|EPERM|not set|unbound|could not|cannot|unable|fail|error`)

// Watcher reads a command's output for the closed accounts that it names. Only an account that the
// person has here counts, since lending another would change nothing.
type Watcher struct {
	mu    sync.Mutex
	clues []clue
	line  []byte
	found []string
}

// clue is a word that points to an account.
type clue struct {
	word, with string
	// weak is set where the word also turns up in harmless output, such as a list of variables.
	weak bool
}

// Watch returns a new Watcher.
func (x Access) Watch() *Watcher {
	w := &Watcher{}
	for _, a := range x.closed {
		for _, word := range x.clueWords(a) {
			w.clues = append(w.clues, clue{word: word, with: x.flagValue(a), weak: a.name == ""})
		}
	}
	return w
}

func (w *Watcher) Write(output []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.line = append(w.line, output...)
	end := bytes.LastIndexByte(w.line, '\n') + 1
	if len(w.line)-end > maxLine {
		end = len(w.line)
	}
	w.read(string(w.line[:end]))
	w.line = append(w.line[:0], w.line[end:]...)
	return len(output), nil
}

// Found returns the values of --with that would open what the output has named.
func (w *Watcher) Found() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.read(string(w.line))
	return slices.Clone(w.found)
}

func (w *Watcher) read(lines string) {
	if !slices.ContainsFunc(w.clues, func(c clue) bool { return strings.Contains(lines, c.word) }) {
		return
	}
	for line := range strings.Lines(lines) {
		for _, c := range w.clues {
			// A clue is used up, so that a socket does not also point to the folder that holds it.
			rest := withoutWord(line, c.word)
			if rest != line && !slices.Contains(w.found, c.with) && (!c.weak || refusal.MatchString(line)) {
				w.found = append(w.found, c.with)
			}
			line = rest
		}
	}
}

// clueWords lists the words that point to an account, if the person has it.
func (x Access) clueWords(a account) (words []string) {
	p := x.person
	for _, place := range p.paths(a.places()) {
		if (slices.Contains(x.Files, place) || slices.Contains(x.Sockets, place)) && p.hasAny([]string{place}) {
			words = append(words, place, p.short(place))
		}
	}
	for _, pair := range p.Env {
		if name, value, _ := strings.Cut(pair, "="); value != "" && a.owns(pair) && getenv(x.Env, name) == "" {
			words = append(words, name)
		}
	}
	// A helper can keep its logins where Rondo does not look.
	if words != nil || a.id() == gitHelpers {
		words = append(words, a.signs...)
	}
	return words
}

func (x Access) flagValue(a account) string {
	if paths := x.person.paths(a.places()); a.name == "" && len(paths) > 0 {
		return x.person.short(paths[0])
	}
	return a.name
}

// short writes a path in the home folder with a tilde, which also holds on a worker.
func (p Person) short(place string) string {
	if home := getenv(p.Env, "HOME"); home != "" && strings.HasPrefix(place, home+"/") {
		return "~" + place[len(home):]
	}
	return place
}

// withoutWord removes a word wherever it is not part of a longer name.
func withoutWord(text, word string) string {
	var kept strings.Builder
	for {
		before, after, found := strings.Cut(text, word)
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		if before != "" && inName(before[len(before)-1]) || after != "" && inName(after[0]) {
			kept.WriteString(word)
		}
		text = after
	}
}

func inName(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
