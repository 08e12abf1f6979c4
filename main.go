// Rondo runs the coding agent that you already have in loops: until sealed
// checks pass, on a schedule, or inside a chat.
package main

//go:generate go run ./internal/cli/manual -reference docs/cli.md

import (
	"os"

	"github.com/rondo/rondo/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
