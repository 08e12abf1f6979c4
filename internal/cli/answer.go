package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/transcript"
)

// print gives a command's answer: as JSON if that was asked for, else for people.
func (a *app) print(value any, forPeople func()) error {
	if a.json {
		return a.printJSON(value)
	}
	forPeople()
	return nil
}

func (a *app) printJSON(value any) error {
	a.printed = true
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	if a.out.terminal {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(value); err != nil {
		return err
	}
	_, err := os.Stdout.WriteString(transcript.SafeJSON(text.String()))
	return err
}

// tell writes a line of progress, which never goes to stdout.
func (a *app) tell(format string, args ...any) { a.err.prose("", fmt.Sprintf(format, args...)) }

func (a *app) warn(format string, args ...any) {
	a.err.styledProse(yellow, "", fmt.Sprintf(format, args...))
}

func (a *app) warnOf(warnings []string) {
	for _, warning := range warnings {
		a.warn("%s", warning)
	}
}

func interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// confirm asks a question whose answer is no unless the person says yes. With
// nobody to ask it refuses, and names the flag that answers in advance.
func (a *app) confirm(flag, format string, args ...any) error {
	question := plain.f(format, args...)
	if !interactive() {
		return fault.Invalid("", "%s To say yes without a terminal, add %s", question.text, flag)
	}
	a.err.write(question, dim.f(" [y/N] "))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- line
	}()
	select {
	case <-a.ctx.Done():
		return a.ctx.Err()
	case said := <-answer:
		if !isYes(said) {
			return fault.Refused("nothing was changed")
		}
		return nil
	}
}

func isYes(answer string) bool {
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
