package crash

import (
	"bytes"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/server"
	"github.com/rondo/rondo/internal/store"
)

func TestMain(m *testing.M) { rondotest.Main(m) }

// machine is a world whose server is the test's own child.
type machine struct {
	rondotest.Fixture
	// program is a name for rondo that only this world uses, by which its
	// supervisors can be told from those of others.
	program string
	server  *exec.Cmd
	client  *api.Client
}

func newMachine(d rondotest.Fixture) *machine {
	m := &machine{Fixture: d, program: filepath.Join(d.Root, "rondo")}
	d.Sh(`ln "$(command -v rondo)" ../rondo 2>/dev/null || cp "$(command -v rondo)" ../rondo; mkdir ../tmp`)
	d.Env = append(d.Env, "TMPDIR="+filepath.Join(d.Root, "tmp"))
	d.T.Cleanup(m.kill)
	return m
}

func (m *machine) must(err error) {
	m.T.Helper()
	if err != nil {
		m.T.Fatal(err)
	}
}

// launch starts the server as a command would, and returns what it reports on.
func (m *machine) launch() io.Reader {
	log, err := os.OpenFile(home.At(m.Home).Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	m.must(err)
	defer log.Close()
	m.server = m.Command(m.program, "serve", "--auto")
	m.server.Stderr = log
	report, err := m.server.StdoutPipe()
	m.must(errors.Join(err, m.server.Start()))
	return report
}

func (m *machine) start() {
	if said, _ := io.ReadAll(m.launch()); string(said) != "ready" {
		m.T.Fatalf("the server did not start: %s", said)
	}
	var err error
	m.client, _, err = server.Find(m.T.Context(), home.At(m.Home))
	m.must(err)
}

func (m *machine) kill() {
	if m.server != nil {
		_ = m.server.Process.Signal(syscall.SIGKILL)
		_ = m.server.Wait()
		m.server = nil
	}
}

// processes lists the live ones that have anything to do with the world.
func (m *machine) processes() (found []string) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		exe, _ := os.Readlink(dir + "/exe")
		cwd, _ := os.Readlink(dir + "/cwd")
		env, _ := os.ReadFile(dir + "/environ")
		if strings.Contains(exe+cwd+string(env), m.Root+"/") {
			line, _ := os.ReadFile(dir + "/cmdline")
			found = append(found, filepath.Base(dir)+" "+string(bytes.ReplaceAll(line, []byte{0}, []byte{' '})))
		}
	}
	return found
}

// awaitGone waits until no process is left that the test picks.
func (m *machine) awaitGone(picks func(process string) bool) {
	if !rondotest.Eventually(func() bool { return !slices.ContainsFunc(m.processes(), picks) }) {
		m.T.Fatalf("processes outlived the server:\n%s", strings.Join(m.processes(), "\n"))
	}
}

// stored checks a dead server's store, and returns its loops. It opens a copy,
// so that the next server has to do its own recovery.
func (m *machine) stored() []loop.Loop {
	dir, err := os.MkdirTemp(filepath.Dir(rondotest.Binary()), "copy-") // Not on a disk that is being filled.
	m.must(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "copy.db")
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(home.At(m.Home).Database() + suffix)
		if !errors.Is(err, fs.ErrNotExist) {
			m.must(errors.Join(err, os.WriteFile(path+suffix, content, 0o600)))
		}
	}
	db, err := sql.Open("sqlite", path)
	m.must(err)
	var verdict string
	m.must(errors.Join(db.QueryRow("PRAGMA integrity_check").Scan(&verdict), db.Close()))
	if verdict != "ok" {
		m.T.Fatalf("the store is damaged: %s", verdict)
	}
	records, err := store.Open(m.T.Context(), path)
	m.must(err)
	defer records.Close()
	loops, err := records.Loops(m.T.Context())
	m.must(err)
	return loops
}

// checkRepository needs the server at rest.
func (m *machine) checkRepository() {
	m.Sh("git fsck --no-dangling --no-progress")
	if locks := m.Sh(`find .git ../remote.git -name '*.lock'`); locks != "" {
		m.T.Fatalf("stale locks:\n%s", locks)
	}
	if status := m.Sh("git status --porcelain; cat mine"); status != " M mine\nuncommitted" {
		m.T.Fatalf("the person's checkout was disturbed:\n%s", status)
	}
}
