package sandbox

import (
	"os"
	"reflect"
	"testing"
)

func TestTheCopiesOfSSHSettingsIncludeOnlyCopies(t *testing.T) {
	dir := t.TempDir()
	touch(t, dir, "policy", "other.txt")
	must(t, os.WriteFile(dir+"/a.conf", []byte("Match final all\n\tInclude "+dir+"/policy\nInclude /missing\n"), 0o644))
	want := map[string][]byte{
		"a.conf": []byte("Match final all\nInclude " + dir + "/included-0\nInclude /missing\n"), "included-0": []byte("text"),
	}
	if got := sshCopies(dir); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
