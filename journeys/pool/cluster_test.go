// Package pool_test runs the real binary as a server and its workers, with a real Temporal.
package pool_test

import (
	"fmt"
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
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/pool/temporaltest"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/token"
)

func TestMain(m *testing.M) { rondotest.Main(m) }

// cluster is a server with a project. Agents and tests signal each other through files in out.
type cluster struct {
	rondotest.Fixture
	temporal         *temporaltest.Server
	server           *process
	address, url     string
	settings, out    string
	flags, workerEnv []string
}

var project = map[string]string{"answer": "0\n", "tests/check.sh": "# the walrus wants 42\ngrep -qx 42 answer\n"}

// newCluster returns a cluster whose server is not started yet.
func newCluster(t testing.TB) *cluster {
	f := &cluster{Fixture: rondotest.New(t, project), address: temporaltest.FreeAddress(t)}
	f.url, f.out = "http://"+f.address, filepath.Join(f.Root, "out")
	return f
}

// startCluster serves with Temporal, and with more of its settings.
func startCluster(t testing.TB, more string) *cluster {
	temporal := temporaltest.Start(t)
	f := newCluster(t)
	f.temporal, f.settings = temporal, temporal.Config()+more
	f.serve()
	return f
}

// shortHeartbeat notices a lost worker as soon as the config allows.
const shortHeartbeat = "  heartbeat_timeout: 10s\n  snapshot_every: 1s\n"

func (f *cluster) serve() {
	f.Write("state/config.yaml", "notices: {desktop: false}\n"+f.settings)
	f.server = f.start(f.World, append([]string{"serve", "--listen", f.address}, f.flags...)...)
	f.server.await("Serving")
}

// machine returns a world of its own, which knows the server only by its URL.
func (f *cluster) machine(name string) rondotest.Fixture {
	w, err := rondotest.At(filepath.Join(f.Root, "machines", name))
	if err != nil {
		f.T.Fatal(err)
	}
	w.Env = slices.Concat(w.Env, f.workerEnv, []string{"RONDO_SERVER=" + f.url, "MACHINE=" + name})
	return rondotest.Fixture{World: w, T: f.T}
}

func (f *cluster) worker(name string, flags ...string) *process {
	m := f.machine(name)
	m.Write("state/config.yaml", f.settings)
	p := f.start(m.World, append([]string{"worker", "--name", name}, flags...)...)
	p.await("takes steps")
	return p
}

// process is a rondo that runs until the test ends.
type process struct {
	*exec.Cmd
	cluster *cluster
	log     string
}

func (f *cluster) start(w *rondotest.World, args ...string) *process {
	log, err := os.CreateTemp(f.Root, "log-")
	if err != nil {
		f.T.Fatal(err)
	}
	defer log.Close()
	p := &process{w.Command("rondo", args...), f, log.Name()}
	p.Stdout, p.Stderr = log, log
	if err := p.Start(); err != nil {
		f.T.Fatal(err)
	}
	f.T.Cleanup(func() {
		p.kill()
		if f.T.Failed() {
			said := read(p.log)
			f.T.Logf("%q said:\n%s", args, said[max(0, len(said)-3000):])
		}
	})
	return p
}

func (p *process) signal(s syscall.Signal) { _ = p.Process.Signal(s) }

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	_ = p.Wait()
}

func (p *process) await(text string) {
	p.cluster.T.Helper()
	p.cluster.Await(fmt.Sprintf("%q to say %q", p.Args[1:], text), func() bool { return strings.Contains(read(p.log), text) })
}

func read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// until starts a loop whose agent is a script. The script finds the shared
// folder in OUT, and "hold NAME" makes it wait for the file NAME there.
func (f *cluster) until(name, script string, flags ...string) {
	f.T.Helper()
	agent := fmt.Sprintf(`cmd:OUT=%q; hold() { until test -e "$OUT/$1"; do sleep 0.05; done; }; %s`, f.out, script)
	f.Rondo(0, append([]string{
		"until", "Find the secret answer", "--name", name, "--agent", agent, "--writable", f.out, "--detach",
	}, flags...)...)
}

// solves is an agent that passes the check at once.
const solves = "echo 42 > answer; echo done"

var checked = []string{"--check", "sh tests/check.sh"}

// awaitFile waits for an agent to write a file in the shared folder, and returns it.
func (f *cluster) awaitFile(name string) string {
	f.T.Helper()
	path := filepath.Join(f.out, name)
	f.Await("the file "+name, func() bool { return strings.HasSuffix(read(path), "\n") })
	return strings.TrimSpace(read(path))
}

func (f *cluster) release(name string) { f.Write("out/"+name, "") }

func call[In, Out any](f *cluster, op api.Op[In, Out], in In) Out {
	f.T.Helper()
	key, err := token.Read(filepath.Join(f.Home, "token"))
	if err != nil {
		f.T.Fatal(err)
	}
	out, err := op.Call(f.T.Context(), api.NewClient("unix:"+home.At(f.Home).Socket(), string(key)), in)
	if err != nil {
		f.T.Fatal(err)
	}
	return out
}

func (f *cluster) view(name string) loop.View {
	return call(f, api.Watch, ops.Watch{Ref: ops.Ref{Name: name}}).View
}

func (f *cluster) awaitReason(name string, reason loop.Reason) {
	f.T.Helper()
	f.Await(fmt.Sprint(name, " to give the reason ", reason), func() bool { return f.view(name).Reason == reason })
}

// history is all that Temporal has stored.
func (f *cluster) history() string {
	return read(f.temporal.Database()) + read(f.temporal.Database()+"-wal")
}

func (f *cluster) workers() (workers []step.Worker) {
	f.JSON(&workers, 0, "workers")
	return workers
}

func (f *cluster) steps(name string) []loop.Record {
	return call(f, api.History, ops.Ref{Name: name}).Steps
}

// builds says of each build that has ended its iteration, its end and its worker.
func (f *cluster) builds(name string) string {
	var builds []string
	for _, r := range f.steps(name) {
		if r.Kind == loop.StepBuild && r.Result != nil {
			builds = append(builds, fmt.Sprint(r.Number, " ", r.Result.End, " on ", r.Result.Host))
		}
	}
	return strings.Join(builds, ", ")
}

// passes waits for a loop to pass its checks after these builds.
func (f *cluster) passes(name, builds string) {
	f.T.Helper()
	f.Await(name+" to rest", func() bool { return !f.view(name).Busy })
	v := f.view(name)
	f.equal("state, with the detail "+v.Detail, v.State, loop.Review)
	f.equal("builds", f.builds(name), builds)
}

func (f *cluster) equal(what string, got, want any) {
	f.T.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.T.Errorf("%s: got %q, want %q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (f *cluster) holds(what, text, wanted string) {
	f.T.Helper()
	if !strings.Contains(text, wanted) {
		f.T.Errorf("%s lacks %q:\n%s", what, wanted, text)
	}
}

// refuses runs a command that must fail with an exit code, and say why.
func (f *cluster) refuses(d rondotest.Fixture, code int, why string, args ...string) {
	f.T.Helper()
	f.holds(fmt.Sprintf("the error of %q", args), d.Rondo(code, append(args, "--json")...), why)
}
