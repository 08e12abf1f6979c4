package journeys

import (
	"os"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/destination/destinationtest"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestEachRunGetsAPostgresOfItsOwn(t *testing.T) {
	settings, bin := destinationtest.Postgres(t, "../docs")
	d := rondotest.New(t, nil)
	d.Write("state/config.yaml", settings)
	d.Env = append(d.Env, "PATH="+bin+":"+proc.Getenv(d.Env, "PATH"))
	d.BecomeOrdinary()

	d.Rondo(0, "schedule", "manual", "Migrate", "--destination", "postgres", "--agent",
		`cmd:psql -qXAt -v ON_ERROR_STOP=1 -c 'create table once (n int)' -c 'show data_directory'`)
	for range 2 {
		var got ops.Detail
		d.JSON(&got, 0, "run", "migrate")
		if _, err := os.Stat(got.Run.Summary); !strings.Contains(got.Run.Summary, "/rondo_") || err == nil {
			t.Errorf("the database was not reached, or is still there: %+v", got.Run)
		}
	}
}
