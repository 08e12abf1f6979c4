// Package panics keeps a bug in one goroutine from ending the server, and with it every loop.
package panics

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// ErrBug marks the error that stands for a panic.
var ErrBug = errors.New("a bug in Rondo")

// Catch stops a panic, when deferred. It logs the stack with the attributes, and passes its cause to then, which may be nil.
func Catch(then func(cause error), attributes ...slog.Attr) {
	value := recover()
	if value == nil {
		return
	}
	slog.New(slog.Default().Handler().WithAttrs(attributes)).Error("panic", "value", value, "stack", string(debug.Stack()))
	if then != nil {
		then(fmt.Errorf("%w: %v; the server's log has the details", ErrBug, value))
	}
}
