package destination

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/destination/destinationtest"
	"github.com/rondo/rondo/internal/proc"
)

// documentedPostgres returns the provider that the manual shows, and an
// environment to run it in.
func documentedPostgres(t *testing.T) (map[string]config.Provider, []string) {
	t.Helper()
	settings, bin := destinationtest.Postgres(t, "../../docs")
	path := filepath.Join(t.TempDir(), "config.yaml")
	must(t, os.WriteFile(path, []byte(settings), 0o600))
	c, err := config.Load(path)
	must(t, err)

	env := []string{"PATH=" + bin + ":/usr/bin:/bin"}
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root.
		const asNobody = `exec setpriv --reuid=nobody --regid=nogroup --clear-groups bash -e -c `
		p := c.Destinations["postgres"]
		env = append(env, "CREATE="+p.Create, "REMOVE="+p.Remove)
		p.Create, p.Remove = asNobody+`"$CREATE"`, asNobody+`"$REMOVE"`
		c.Destinations["postgres"] = p
	}
	return c.Destinations, env
}

func TestAPostgresForOneRun(t *testing.T) {
	configured, env := documentedPostgres(t)
	name := NewName("postgres")
	// Each removal starts afresh, knowing only the name, as after a crash.
	lockDir := t.TempDir()
	remove := func() {
		must(t, New(configured, env, lockDir).Remove(context.WithoutCancel(t.Context()), "postgres", name))
	}
	t.Cleanup(remove)
	remove()

	d, err := New(configured, env, lockDir).Open(t.Context(), "postgres", name)
	must(t, err)
	query := func() ([]byte, error) {
		return run(t.Context(), defaultTimeLimit, append(d.Vars, env...), nil, "psql", "-XAtc", "select 6 * 7")
	}
	if out, err := query(); err != nil || string(out) != "42\n" {
		t.Fatalf("got %q, %v", out, err)
	}
	if !strings.Contains(d.Prompt(), "PostgreSQL") || !strings.Contains(d.Prompt(), "PGHOST") {
		t.Errorf("the prompt is %q", d.Prompt())
	}

	remove()
	if _, err := query(); err == nil {
		t.Error("the server still answers")
	}
	if _, err := os.Stat(proc.Getenv(d.Vars, "PGHOST")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("its folder is still there: %v", err)
	}
}
