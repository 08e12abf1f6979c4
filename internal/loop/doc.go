// Package loop holds what a loop is and the rules that move it. Each kind of
// loop is a function from a state and an event to a new state and actions.
// Time arrives inside events: nothing here reads a clock, touches a file or
// starts a goroutine, so every rule can be tested as a table.
package loop
