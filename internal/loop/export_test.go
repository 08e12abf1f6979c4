package loop

// Wording lets this package's tests read what package view, which imports it, says of a loop.
var Wording struct {
	Evidence func(Loop) []string
	Digest   func(Loop) string
}
