package gocache

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/cache"
)

func TestWhatIsTakenFromThePerson(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		change  func(file string) error
		// from is the cache that the answer lies in, or "" for none.
		from string
	}{
		"a package":        {content: "!<arch>\n", from: "theirs"},
		"an empty output":  {from: "theirs"},
		"a test's result":  {content: "# test log\ngetenv HOME\n"},
		"a folder's index": {content: "go index v2\n"},
		"a torn file":      {content: "!<arch>\n", change: func(file string) error { return os.Truncate(file, 2) }},
		"a removed file":   {content: "!<arch>\n", change: os.Remove},
		"a file that their Go is about to remove": {content: "!<arch>\n", from: "shared", change: func(file string) error {
			return os.Chtimes(file, time.Time{}, time.Now().AddDate(0, 0, -5))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			dir, action := t.TempDir()+"/", cache.ActionID{1}
			t.Setenv("GOCACHE", dir+"shared")
			theirs, err := openFolder(dir + "theirs")
			if err != nil {
				t.Fatal(err)
			}
			put, err := (&store{shared: theirs}).put(action, []byte(c.content))
			if err == nil && c.change != nil {
				err = c.change(put.file)
			}
			if err != nil {
				t.Fatal(err)
			}
			ours, err := open(Folders{Shared: dir + "shared", Theirs: dir + "theirs"})
			if err != nil {
				t.Fatal(err)
			}
			found, ok := ours.get(action)
			if ok != (c.from != "") || ok && (!strings.HasPrefix(found.file, dir+c.from) || found.OutputID != put.OutputID) {
				t.Errorf("found is %v, with %+v", ok, found)
			}
		})
	}
}
