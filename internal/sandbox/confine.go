package sandbox

import (
	"os"

	"github.com/rondo/rondo/internal/fault"
)

// Confinement is a policy in the form that this system enforces. It reflects
// the files as they were when it was made, so make one for each command.
type Confinement struct {
	// Prefix goes in front of the command's arguments.
	Prefix []string
	// Ruleset, if not nil, must be given to Enter, and then closed.
	Ruleset *os.File
}

func unavailable(why string) error {
	return fault.Refused("no sandbox is available here: %s; to run without one, give %s", why, fault.Setting("permission", "full"))
}
