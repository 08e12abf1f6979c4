package toolchain

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSharedMemoryIsToldFromFiles(t *testing.T) {
	for name, test := range map[string]struct {
		content string
		want    bool
	}{
		"sem.mp-lock":   {"\x01\x00\x00\x00", false},
		"empty":         {"", false},
		"copy_test.py":  {"assert weeks() == 53\n", true},
		"run/built.pyc": {"\x00", true},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := holdsFiles(dir); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
