// Package bell is the former name of package broadcast.
package bell

import "github.com/rondo/rondo/internal/broadcast"

// Bell is broadcast.Signal.
type Bell = broadcast.Signal
