package text

import (
	"slices"
	"strings"
)

// Filled returns the texts that are not empty.
func Filled(texts ...string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}

// Facts puts on one line those that there are.
func Facts(facts ...string) string { return strings.Join(Filled(facts...), " · ") }

// Fact is one line of a table about a loop. Faces leave out one with no value.
type Fact struct {
	Name, Value string
	// Code is set if the value is something that a person would type.
	Code bool
}
