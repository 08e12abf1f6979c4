// Package destinationtest gives tests the provider that the manual shows, so
// that the example is known to work.
package destinationtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/machinetest"
)

// Postgres returns the text of a config.yaml with the provider "postgres", and
// the folder of the programs that it runs. The manual is under the folder docs.
func Postgres(t testing.TB, docs string) (config, bin string) {
	t.Helper()
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(installed) == 0 {
		machinetest.Lacks(t, "Debian's postgresql package is not installed")
	}
	manual, err := os.ReadFile(filepath.Join(docs, "configuration.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(manual), "```yaml\ndestinations:")
	example, _, _ = strings.Cut(example, "```")
	return "destinations:" + example, filepath.Dir(installed[0])
}
