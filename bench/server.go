package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
)

// multiply stops the server and stores n copies of its one loop, which is far
// quicker than making each. The next command starts a server that has them.
func (w *world) multiply(n int, vary func(i int, l *loop.Loop)) {
	w.rondo(0, "server", "stop")
	records := must(store.Open(context.Background(), home.At(w.Home).Database()))
	defer records.Close()
	original := must(records.Loops(context.Background()))[0]
	check(records.Write(func(tx *store.Tx) {
		for i := range n {
			l := original
			l.ID, l.Slug = copyID(i), fmt.Sprintf("copy-%d", i)
			l.Spec.Name = l.Slug
			vary(i, &l)
			tx.PutLoop(l)
		}
	}))
}

func copyID(i int) string { return fmt.Sprintf("copy%08d", i) }

// call calls an operation of the running server over its socket.
func call[In, Out any](w *world, op api.Op[In, Out], in In) Out {
	if w.client == nil {
		h := home.At(w.Home)
		w.client = api.NewClient("unix:"+h.Socket(), string(must(token.Read(h.Token()))))
	}
	return must(op.Call(context.Background(), w.client, in))
}

// thousandLoops returns a world with 1,000 halted goal loops.
func (l *lab) thousandLoops() *world {
	w := l.generated(200)
	w.until(loop.ExitHalted, 10, "cmd:"+w.instantAgent(), instantCheck)
	w.multiply(999, func(int, *loop.Loop) {})
	return w
}

// serverFile is the path of one of the running server's files in /proc.
func (w *world) serverFile(name string) string {
	return fmt.Sprintf("/proc/%d/%s", call(w, api.ServerStatus, api.None{}).PID, name)
}

// memory returns one of the server's figures in /proc/PID/status, in bytes.
func (w *world) memory(field string) int64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(w.serverFile("status")))), field+":")
	var kibibytes int64
	must(fmt.Sscan(rest, &kibibytes))
	return kibibytes << 10
}

func memory(l *lab) {
	w := l.thousandLoops()
	w.until(loop.ExitHalted, 50, "cmd:"+w.instantAgent(), instantCheck)
	state("The server's peak memory, 1,000 loops stored and one running", w.memory("VmHWM"), 64<<20, mebibytes)
	state("Of that, pages of the binary, which all its processes share", w.memory("RssFile"), noTarget, mebibytes)

	// Each peak is of a new server and one iteration, so that only the output differs.
	peak := func(output string) int64 {
		w.rondo(0, "server", "stop")
		w.until(loop.ExitHalted, 1, "cmd:"+output+"; "+w.instantAgent(), w.script("check.sh", output+"; exit 1"))
		return w.memory("VmHWM")
	}
	quiet := peak("echo a line")
	for _, flood := range []struct{ shape, line string }{
		{"in one line", `head -c 200000000 /dev/zero | tr '\0' x`},
		{"in many lines", `yes 'a line of output, as a test might print' | head -c 200000000`},
	} {
		state("More under 200 MB from the agent and from the check, "+flood.shape, max(0, peak(flood.line)-quiet), 16<<20, mebibytes)
	}
}
