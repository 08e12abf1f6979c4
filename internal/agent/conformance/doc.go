// Package conformance holds the one suite of tests that every driver passes:
// always against hand-written fakes, and against the real agents when they are
// installed.
package conformance
