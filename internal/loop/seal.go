package loop

import (
	"cmp"
	"strings"
)

// Seal says which files the builder cannot read, and which it cannot weaken.
type Seal struct {
	// Hidden holds gitignore patterns. It is fixed when the loop starts.
	Hidden []string `json:"hidden,omitempty"`
	// Locked holds gitignore patterns; unlocking appends "!" exceptions.
	Locked []string `json:"locked,omitempty"`
	// Originals is the commit whose locked files the checks must also pass with.
	Originals string `json:"originals,omitempty"`
}

// Install is a setup step inferred from a lockfile. It runs again only when
// the lockfile changes.
type Install struct {
	Run      string `json:"run"`
	Lockfile string `json:"lockfile"`
	// Summary says in a few words what Run does.
	Summary string `json:"summary,omitempty"`
}

func (i Install) String() string {
	return "Setup: " + cmp.Or(i.Summary, i.Run) + ", and again when " + i.Lockfile + " changes; --setup or --no-setup replaces this."
}

// PatternFor returns the gitignore pattern that matches one path and no other.
func PatternFor(path string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?").Replace(path)
}
