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
	// Namespace, if not nil, can enter the ruleset with the policy's private folders.
	Namespace *Namespace
}

// Namespace is what another process needs to mount a policy's private folders.
type Namespace struct {
	Policy Policy
	// Rights are those that the ruleset handles.
	Rights uint64
}

func unavailable(why string) error {
	return fault.Refused("no sandbox is available here: %s; to run without one, give %s", why, fault.Setting("permission", "full"))
}
