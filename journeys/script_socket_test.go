package journeys

import (
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// listen VARIABLE answers HTTP on a new socket until the script ends, and sets the variable to its
// path. The script's own folder has too long a name for a socket.
func listen(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: listen VARIABLE")
	}
	dir, err := os.MkdirTemp("", "socket")
	ts.Check(err)
	socket, err := net.Listen("unix", filepath.Join(dir, "s"))
	ts.Check(err)
	go func() { _ = http.Serve(socket, http.NotFoundHandler()) }()
	ts.Defer(func() {
		socket.Close()
		os.RemoveAll(dir)
	})
	ts.Setenv(args[0], socket.Addr().String())
}
