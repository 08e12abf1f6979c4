package runners

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/results"
)

// partFile lies beside the records if only some tests are wanted. It is a list of IDs, in which each
// file has its real, absolute path. A runner that leaves out the others says so with the event "partial".
const partFile = "part.json"

func writePart(c Command) error {
	if c.Only == nil {
		return nil
	}
	tests, tree := slices.Clone(c.Only.Tests), realPath(c.Tree)
	for i, id := range tests {
		tests[i].File = filepath.Join(tree, id.File)
	}
	content, err := json.Marshal(append([]results.ID{}, tests...))
	if err != nil {
		return err
	}
	return c.Scratch.WriteFile(partFile, content, 0o600)
}

// wantedTests is how a wrapper reads that file. It reports false if every test is wanted.
func wantedTests() (tests []results.ID, ok bool) {
	content, _ := os.ReadFile(filepath.Join(filepath.Dir(os.Getenv(recordsVariable)), partFile))
	err := json.Unmarshal(content, &tests)
	return tests, err == nil
}
