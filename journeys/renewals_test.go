package journeys

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/rondotest"
)

// slowLogin is an agent whose login has run out, and a service that takes longer to
// renew it than any agent waits after SIGTERM.
type slowLogin struct {
	rondotest.Fixture
	model *agenttest.Model
	login *agenttest.Login
	agent string
}

// withSlowLogin runs a test that must bring about a renewal, and checks that the login is whole after it.
func withSlowLogin(t *testing.T, test func(slowLogin)) {
	t.Parallel()
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) { runWithSlowLogin(t, agent, test) })
	}
}

func runWithSlowLogin(t *testing.T, agent string, test func(slowLogin)) {
	d := rondotest.New(t, answerProject)
	model := d.ScriptModel()
	s := slowLogin{d, model, signIn(d, model, agent), agent}
	s.login.Delay = 4 * time.Second
	test(s)
	s.Rondo(0, "server", "stop")
	s.must(s.login.Check())
}

func (s slowLogin) must(err error) {
	if err != nil {
		s.T.Error(err)
	}
}

func (s slowLogin) awaitRenewal() {
	s.T.Helper()
	select {
	case <-s.login.Renewing:
	case <-time.After(rondotest.Patience):
		s.T.Fatal("no renewal began")
	}
}

// start runs a command in the background. The function that it returns waits for it.
func (s slowLogin) start(cmd *exec.Cmd) (wait func()) {
	s.must(cmd.Start())
	return func() { _ = cmd.Wait() }
}

func TestAnAgentStartedAheadKeepsItsLogin(t *testing.T) {
	withSlowLogin(t, func(s slowLogin) {
		s.must(s.login.Renew())
		s.model.Script("Find", agenttest.Shell("echo 42 > answer"), agenttest.Say("Done.").Before(func() { s.must(s.login.Expire()) }))
		check := "grep -q 42 answer && until test -e " + filepath.Join(s.Root, "out/go") + "; do sleep 0.05; done"
		s.Rondo(0, "until", "Find", "--check", check, "--agent", s.agent, "--detach")
		s.awaitRenewal()
		s.Write("out/go", "")
		s.Rondo(0, "wait", "find")
	})
}

// interruptRenewal runs a command while a turn waits for its login to be renewed.
func (s slowLogin) interruptRenewal(command ...string) {
	s.must(s.login.Renew())
	s.model.Script("Find", agenttest.Shell("true").Before(s.login.Revoke), agenttest.Hang())
	s.Rondo(0, "until", "Find", "--check", "grep -q 42 answer", "--agent", s.agent, "--detach")
	s.awaitRenewal()
	s.Rondo(0, command...)
}

// A time limit and a budget cut a turn short in the same way as a stop.
func TestATurnThatIsCutShortKeepsItsLogin(t *testing.T) {
	for name, command := range map[string][]string{"stop": {"stop", "find"}, "shutdown": {"server", "stop"}} {
		t.Run(name, func(t *testing.T) {
			withSlowLogin(t, func(s slowLogin) { s.interruptRenewal(command...) })
		})
	}
}

func TestAnOpenCodeThatIsStoppedKeepsItsLogin(t *testing.T) {
	t.Parallel()
	runWithSlowLogin(t, "opencode", func(s slowLogin) {
		s.Rondo(0, "until", "Find", "--check", "grep -q 42 answer", "--agent", s.agent, "--detach")
		s.awaitRenewal()
		s.Rondo(0, "stop", "find")
	})
}

func TestAProbeKeepsTheLoginThroughAShutdown(t *testing.T) {
	withSlowLogin(t, func(s slowLogin) {
		defer s.start(s.Command("rondo", "doctor"))()
		s.awaitRenewal()
		s.Rondo(0, "server", "stop")
	})
}

func TestServersThatShareALoginRenewItOnce(t *testing.T) {
	withSlowLogin(t, func(s slowLogin) {
		other := *s.World
		other.Home = filepath.Join(s.Root, "other")
		other.Env = append(slices.Clip(s.Env), "RONDO_HOME="+other.Home)
		defer func() { s.must(other.Close()) }()
		s.model.Script("Find", agenttest.Shell("echo 42 > answer"))
		until := []string{"until", "Find", "--check", "grep -q 42 answer", "--agent", s.agent, "--max-iterations", "1", "--name"}

		first := other.Command("rondo", append(until, "one")...)
		wait := s.start(first)
		s.awaitRenewal()
		s.Rondo(0, append(until, "two")...)
		wait()
		if !first.ProcessState.Success() {
			s.T.Errorf("the other server's loop ended with %v", first.ProcessState)
		}
	})
}
