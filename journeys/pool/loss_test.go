package pool_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

func TestAKilledWorkerCostsNoIterationAndLeavesItsSnapshot(t *testing.T) {
	t.Parallel()
	f := startCluster(t, shortHeartbeat)
	doomed := f.worker("doomed")
	f.until("answer", `if test $MACHINE = doomed; then echo kept > .rondo/PROGRESS.md; echo 4 > half; echo $$ > "$OUT/pid"; hold never; fi
		grep -q kept .rondo/PROGRESS.md && echo "$(cat half)2" > answer; echo done`, checked...)
	pid := f.awaitFile("pid")
	f.Await("a snapshot", func() bool { return f.Sh("git log --glob=refs/rondo --format= --name-only -- half") != "" })
	doomed.kill()
	f.worker("heir")
	f.passes("answer", "1 lost on doomed, 1 finished on heir")
	f.holds("where the steps ran", strings.Join(strings.Fields(f.Rondo(0, "workers", "answer")), " "), "build-1 doomed lost")
	f.equal("iterations", f.view("answer").Iteration, 1)
	f.Sh("! kill -0 " + pid)
}

func TestAWorkerThatWakesUpLateChangesNothing(t *testing.T) {
	t.Parallel()
	f := startCluster(t, shortHeartbeat)
	laptop := f.worker("laptop")
	// Its agent goes on while the worker is frozen, and calls the server itself.
	f.until("answer", `if test $MACHINE = laptop; then
			echo > "$OUT/asleep"; hold wake; touch late
			RONDO_SERVER=`+f.url+` rondo tool ask_user '{"question": "Still there?"}' > "$OUT/late" 2>&1; exit 0
		fi
		echo > "$OUT/taken"; hold go; echo 42 > answer; echo done`, checked...)
	f.awaitFile("asleep")
	laptop.signal(syscall.SIGSTOP)
	f.Await("the loss", func() bool { return f.builds("answer") == "1 lost on laptop" })
	f.worker("desk")
	f.awaitFile("taken")

	f.release("wake")
	f.holds("the late tool call", f.awaitFile("late"), "not running")
	laptop.signal(syscall.SIGCONT)
	laptop.await("no longer this worker's")
	f.release("go")
	f.Await("the loop to rest", func() bool { return !f.view("answer").Busy })
	f.equal("state", f.view("answer").State, loop.Review)
	f.equal("what the refs hold", f.Sh("git log --glob=refs/rondo --format= --name-only -- late"), "")
}

func TestATicketThatIsNeverClaimedCostsNothing(t *testing.T) {
	t.Parallel()
	f := startCluster(t, shortHeartbeat)
	asleep := f.worker("asleep")
	f.until("first", solves, checked...)
	f.passes("first", "1 finished on asleep")
	// Its poll stays open, so Temporal hands it the next ticket.
	asleep.signal(syscall.SIGSTOP)
	f.until("answer", solves, checked...)
	f.awaitReason("answer", loop.ReasonNoWorker)
	f.worker("awake")
	f.passes("answer", "1 finished on awake")
	for _, r := range f.steps("answer") {
		f.equal("the end of "+r.ID, r.Result.End, loop.EndFinished)
	}
}

// midBuild returns a cluster whose worker is in a build that waits for "go".
func midBuild(t *testing.T) *cluster {
	f := startCluster(t, "")
	f.worker("w")
	f.until("answer", `echo start >> "$OUT/starts"; echo before; hold go; echo 42 > answer; echo > "$OUT/calling"; `+
		`rondo tool loop_status {} > /dev/null && echo after`, checked...)
	f.awaitFile("starts")
	return f
}

func TestAStepIsRejoinedAfterARestart(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"crash": syscall.SIGKILL, "stop": syscall.SIGTERM} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := midBuild(t)
			f.server.signal(signal)
			_ = f.server.Wait()
			f.release("go")
			f.awaitFile("calling")
			f.serve()
			f.passes("answer", "1 finished on w")
			f.equal("starts", f.awaitFile("starts"), "start")
			f.equal("lines logged while the server was away", strings.Count(f.Rondo(0, "logs", "answer")+"\n", "after\n"), 1)
		})
	}
}

func TestAStepOutlastsTemporal(t *testing.T) {
	t.Parallel()
	f := midBuild(t)
	f.temporal.Kill()
	// It stays away for longer than the SDK bears with a failed heartbeat.
	time.AfterFunc(12*time.Second, func() { f.release("go") })
	f.awaitReason("answer", loop.ReasonNoWorker)
	f.temporal.Restart()
	f.passes("answer", "1 finished on w")
}

func TestAStepOutlastsAStallOfTemporal(t *testing.T) {
	t.Parallel()
	f := midBuild(t)
	// That is long enough for a heartbeat to be sent, and to fail.
	f.temporal.Stall(16 * time.Second)
	f.until("other", solves, checked...)
	f.passes("other", "1 finished on w")
	f.release("go")
	f.passes("answer", "1 finished on w")
}

func TestAScheduledRunOutlastsItsWorker(t *testing.T) {
	t.Parallel()
	f := startCluster(t, shortHeartbeat)
	doomed := f.worker("doomed")
	f.Rondo(0, "schedule", "manual", "Look", "--name", "look", "--writable", f.out, "--agent",
		`cmd:if test $MACHINE = doomed; then echo > `+f.out+`/began; sleep 1000; fi; echo "run $RONDO_ITERATION on $MACHINE"`)
	f.Rondo(0, "run", "look", "--detach")
	f.awaitFile("began")
	doomed.kill()
	f.worker("heir")
	f.Rondo(0, "wait", "look")
	var runs []loop.Run
	f.JSON(&runs, 0, "runs", "look")
	f.equal("runs", len(runs), 1)
	f.equal("summary", runs[0].Summary, "run 1 on heir")
}

// It follows docs/pool.md. The loop goes on between the copy of the store and that of the project.
func TestABackupBringsTheServerBack(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	f.worker("w")
	f.until("answer", `touch $RONDO_ITERATION; echo > "$OUT/began$RONDO_ITERATION"
		case $RONDO_ITERATION in 2) hold copied ;; 3) hold restored; echo 42 > answer ;; esac; echo done`, checked...)
	f.awaitFile("began2")
	backup := filepath.Join(f.Root, "backup")
	f.Sh("mkdir " + backup)
	store, err := sql.Open("sqlite", filepath.Join(f.Home, "rondo.db"))
	if err == nil {
		_, err = store.Exec("VACUUM INTO ?", filepath.Join(backup, "rondo.db"))
		store.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	f.release("copied")
	f.awaitFile("began3")
	f.Sh(`cp -a "$RONDO_HOME"/{token,config.yaml,logs} ../backup/ && git bundle create -q ../backup/project.bundle --all`)

	f.server.kill()
	f.Sh(`rm -rf "$RONDO_HOME" .git * && mkdir -m 700 "$RONDO_HOME" && cp -a ../backup/{rondo.db,token,config.yaml,logs} "$RONDO_HOME" &&
		git clone -q ../backup/project.bundle . && git fetch -q ../backup/project.bundle 'refs/rondo/*:refs/rondo/*'`)
	f.serve()
	f.release("restored")
	f.Await("the loop to rest", func() bool { v := f.view("answer"); return !v.Busy && v.Reason != loop.ReasonInterrupted })
	f.passes("answer", "1 finished on w, 2 interrupted on , 2 finished on w, 3 finished on w")
	f.equal("the branch", f.Sh("echo $(git diff --name-only main rondo/answer)"), "1 2 3 answer")
}
