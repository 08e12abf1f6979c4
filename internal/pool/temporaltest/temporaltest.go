// Package temporaltest runs a real Temporal server on loopback for tests. The
// program is the one that RONDO_TEST_TEMPORAL names.
package temporaltest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/machinetest"
)

// Server keeps its address and its database across a restart.
type Server struct {
	Address string

	t            testing.TB
	program, dir string
	cmd          *exec.Cmd
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	program := os.Getenv("RONDO_TEST_TEMPORAL")
	if program == "" {
		machinetest.Lacks(t, "set RONDO_TEST_TEMPORAL to the path of the temporal program")
	}
	s := &Server{Address: FreeAddress(t), t: t, program: program, dir: t.TempDir()}
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}

// Config is the part of config.yaml that names the server. More keys may be appended to it.
func (s *Server) Config() string { return fmt.Sprintf("temporal:\n  address: %s\n", s.Address) }

// Restart starts the server, and returns once it listens.
func (s *Server) Restart() {
	s.t.Helper()
	host, port, _ := net.SplitHostPort(s.Address)
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	s.cmd = exec.Command(s.program, "server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--db-filename", s.Database(), "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=NORMAL",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	s.cmd.Env = []string{"HOME=" + s.dir, "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	s.cmd.Stdout = log
	s.cmd.Stderr = log
	if err := s.cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", s.Address); err == nil {
			conn.Close()
			return
		}
	}
	said, _ := os.ReadFile(log.Name())
	s.t.Fatalf("Temporal does not listen:\n%s", said)
}

// Database is the path of its SQLite file.
func (s *Server) Database() string { return filepath.Join(s.dir, "temporal.db") }

// Spent ends it, and returns the processor time that it took.
func (s *Server) Spent() time.Duration {
	s.Kill()
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
}

// Stall freezes it for a time.
func (s *Server) Stall(d time.Duration) {
	_ = s.cmd.Process.Signal(syscall.SIGSTOP)
	time.Sleep(d)
	_ = s.cmd.Process.Signal(syscall.SIGCONT)
}

// Kill ends it as a crash would.
func (s *Server) Kill() {
	if s.cmd != nil && s.cmd.Process != nil {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
	}
}
