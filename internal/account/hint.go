package account

import (
	"slices"
	"strings"
)

// Hints returns what --with would have to be given to open the closed accounts that a failure's
// output names. Only an account that the person has here counts, since lending another would change nothing.
func (x Access) Hints(output string) (with []string) {
	for _, a := range x.closed {
		named := false
		for _, clue := range x.clues(a) {
			// A clue is used up, so that a socket does not also point to the folder that holds it.
			rest := withoutWord(output, clue)
			named, output = named || rest != output, rest
		}
		if named {
			with = append(with, x.flagValue(a))
		}
	}
	return with
}

// clues lists the words that point to an account, if the person has it.
func (x Access) clues(a account) (clues []string) {
	p := x.person
	for _, place := range p.paths(a.places()) {
		if (slices.Contains(x.Files, place) || slices.Contains(x.Sockets, place)) && p.hasAny([]string{place}) {
			clues = append(clues, place, p.short(place))
		}
	}
	for _, pair := range p.Env {
		if name, value, _ := strings.Cut(pair, "="); value != "" && a.owns(pair) && !slices.Contains(x.Env, pair) {
			clues = append(clues, name)
		}
	}
	// A helper can keep its logins where Rondo does not look.
	if clues != nil || a.id() == gitHelpers {
		clues = append(clues, a.signs...)
	}
	return clues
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
