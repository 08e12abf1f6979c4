package stdio

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestForgetRemovesOneSessionAndFollowsNoLink(t *testing.T) {
	state, outside := t.TempDir(), t.TempDir()
	ours, theirs, linked := filepath.Join(state, "p/session-1"), filepath.Join(state, "p/session-2"), filepath.Join(outside, "session-1")
	made := errors.Join(os.MkdirAll(ours, 0o755), os.Mkdir(theirs, 0o755), os.Mkdir(linked, 0o755))
	if err := errors.Join(made, os.Symlink(outside, state+"/link")); err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"session-1", "", "session-*", "../../.."} {
		RemoveSessionFiles(state, id, "*/ID")
	}
	for path, kept := range map[string]bool{ours: false, theirs: true, linked: true} {
		if _, err := os.Stat(path); (err == nil) != kept {
			t.Errorf("%s: %v", path, err)
		}
	}
}
