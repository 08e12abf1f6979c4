package journeys

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/rondotest"
)

// What the first has added when the second begins is not the person's.
func TestOverlappingChatsKeepThePersonsHooks(t *testing.T) {
	d := rondotest.New(t, answerProject)
	d.Write("project/.git/hooks/pre-commit", "mine\n")
	d.Sh("git config alias.st status")
	begin := func(name, work string) (finish func()) {
		chat := d.Command("rondo", "chat", "--agent", "cmd:sh", "--permission", "edits")
		chat.Stdin = strings.NewReader(work + "; touch " + name + "; while test -e " + name + "; do sleep 0.05; done\n")
		if err := chat.Start(); err != nil {
			t.Fatal(err)
		}
		d.AwaitFile(filepath.Join("project", name))
		return func() {
			d.Sh("rm " + name)
			if err := chat.Wait(); err != nil {
				t.Error(err)
			}
		}
	}
	first := begin("first", "echo theirs > .git/hooks/pre-commit; git config alias.st '!theirs'")
	second := begin("second", "true")
	first()
	second()
	if left := d.Sh("cat .git/hooks/pre-commit; git config alias.st"); left != "mine\nstatus" {
		t.Errorf("the hook and the alias are %q", left)
	}
}
