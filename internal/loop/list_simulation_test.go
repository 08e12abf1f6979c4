package loop

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

// listSim works through a list with careless agents, a restless person and a server that keeps dying. It keeps its own ledger of
// what was really shown, to hold the rules to.
type listSim struct {
	*listWorld
	*rand.Rand
	// judged holds the loops whose judge has passed their work, and checked the commits that a round has run on.
	judged, checked map[string]bool
	// owed counts for each task how often it may be taken: once, and once more each time that the person asks.
	owed map[string]int
	// meddled is set once the person has resumed a task's own loop, which the list's jobs and shares do not hold back.
	meddled bool
	reached map[string]int
}

func TestListSimulation(t *testing.T) {
	reached := map[string]int{}
	for seed := range uint64(*loopSeeds) {
		s := &listSim{Rand: rand.New(rand.NewPCG(seed, 0)), reached: reached}
		s.judged, s.checked, s.owed = map[string]bool{}, map[string]bool{}, map[string]int{}
		s.listWorld = newListWorld(t, nil, func(settings *spec.Spec) {
			settings.Jobs, settings.MaxIterations = new(1+s.IntN(3)), 1+s.IntN(3)
			if s.chance(40) {
				settings.MaxCost = new(float64(4 + s.IntN(20)))
			}
		})
		s.story = []string{fmt.Sprint("seed ", seed)}
		s.watch = s.audit
		for range 2 + s.IntN(5) {
			s.addTask()
		}
		for n := 0; n < 200 && s.list().State != Done; n++ {
			s.happen()
			s.auditAll()
		}
		s.finish()
	}
	// A simulation that never gets anywhere would prove nothing.
	for _, place := range []string{
		"review", "budget", "usage_limit", "interrupted", "paused", "blocked", "out_of_iterations", "combine_task", "pause_task",
		"side by side", "needed no work", "failed together", "landed in part", "done again",
	} {
		if reached[place] == 0 {
			t.Errorf("no list ever reached %q", place)
		}
	}
}

func (s *listSim) chance(percent int) bool { return s.IntN(100) < percent }

func (s *listSim) addTask() {
	task := Task{ID: strconv.Itoa(len(s.file) + 1)}
	for _, earlier := range s.file {
		if s.chance(25) {
			task.After = append(task.After, earlier.ID)
		}
	}
	s.file = append(slices.Clip(s.file), task)
	s.owed[task.ID] = 1
}

func (s *listSim) happen() {
	stepping := s.stepping()
	switch {
	case s.chance(2):
		s.crash()
	case len(stepping) > 0 && s.chance(93):
		s.step(stepping[s.IntN(len(stepping))])
	case s.chance(15):
		s.now = s.now.Add(3 * time.Hour)
		s.wakeAll()
	default:
		s.ask()
	}
}

func (s *listSim) wakeAll() {
	for _, id := range slices.Sorted(maps.Keys(s.loops)) {
		if !s.loops[id].WakeAt.IsZero() {
			s.must(id, Wake{})
		}
	}
}

// crash kills the server, perhaps just after a step has had its effect and before the list has heard of it.
func (s *listSim) crash() {
	s.dead = true
	if stepping := s.stepping(); len(stepping) > 0 && s.chance(70) {
		if id := stepping[s.IntN(len(stepping))]; id != listID {
			s.step(id)
		} else if order := s.list().ActiveStep; order.Order != nil && order.Kind != StepReadTasks {
			s.act()
		}
	}
	s.resumes = s.chance(50)
	s.restart()
}

func (s *listSim) step(id string) {
	l := s.loops[id]
	switch kind := l.ActiveStep.Kind; {
	case kind == StepBuild && s.chance(5):
		s.must(id, AskUser{About: About{Step: l.ActiveStep.ID}, Question: "Which?"})
	case kind == StepBuild && s.chance(15):
		s.build(id, []End{EndFailed, EndUsageLimit, EndLogin, EndLost}[s.IntN(4)])
	case kind == StepBuild:
		work := workOf(l)
		choices := [][]string{nil, {"bug", work}, {"idle"}, {work}, {work, "left"}, {work, "right"}, {work, "left"}, {work, "right"}}
		s.build(id, EndFinished, choices[s.IntN(len(choices))]...)
	case l.ActiveStep.Order != nil && s.chance(2):
		s.end(id, Result{End: EndFailed, Error: "git failed"})
	default:
		s.doWell(id)
	}
}

func (s *listSim) ask() {
	task := s.file[s.IntN(len(s.file))].ID
	edited := s.list().Spec
	edited.Check = []spec.Command{{Run: fmt.Sprint("check ", s.IntN(2))}}
	switch n := s.IntN(100); {
	case n < 5 && !s.list().Busy():
		s.addTask()
	case n < 8 && !s.list().Busy():
		s.reworded = append(s.reworded, task)
		s.owed[task]++
	case n < 11 && len(s.list().Children) > 0:
		s.meddled = true
		_ = s.apply(s.list().Children[0].ID, []Event{Resume{}, Pause{}, SendBack{Text: "Again"}, Approve{}}[s.IntN(4)])
	default:
		events := []Event{
			Pause{}, Stop{}, Resume{}, Resume{}, Resume{}, Resume{Note: "So"}, Resume{MaxIterations: new(edited.MaxIterations + 1)},
			Skip{Task: task}, SendBack{Text: "Again", Task: task}, SendBack{Text: "All"}, AddNote{Text: "Note"}, Edit{Spec: edited},
			Approve{}, Recheck{},
		}
		_ = s.apply(listID, events[s.IntN(len(events))])
	}
}

// audit looks at one change of one loop.
func (s *listSim) audit(before, after Loop, event Event) {
	switch e := event.(type) {
	case Submit:
		s.judged[after.ID] = e.Verdicts[0].Pass
	case Finished:
		if kind := before.ActiveStep.Kind; (kind == StepRound || kind == StepConfirm) && len(e.Result.Checks) > 0 {
			s.checked[before.Commit] = true
			if after.IsTask() && before.Goal.Origin.Base != before.Goal.Start.Base && !e.Result.Checks[0].Passed {
				s.reached["failed together"]++
			}
		}
	case SendBack:
		s.owed[e.Task]++
	case TaskTaken:
		s.auditTaking(before, e)
	case Landed:
		if after.Goal.List.HasOpenTask() {
			s.reached["landed in part"]++
		}
	}
	if after.ID != listID {
		return
	}
	s.reached[string(after.State)]++
	s.reached[string(after.Reason)]++
	if w := after.ActiveStep; w != nil && (before.ActiveStep == nil || before.ActiveStep.ID != w.ID) {
		s.reached[string(w.Kind)]++
		if w.Kind == StepStartTask {
			s.auditStart(after, w.Order.Task)
		}
	}
}

func (s *listSim) auditStart(l Loop, id string) {
	for _, needed := range l.Goal.List.Find(id).After {
		if l.Goal.List.Find(needed).Open() {
			s.fatalf("task %s starts before task %s is done", id, needed)
		}
	}
}

func (s *listSim) auditTaking(l Loop, e TaskTaken) {
	order := l.ActiveStep.Order
	work := s.loops[order.Loop].Commit
	s.owed[order.Task]--
	switch {
	case s.owed[order.Task] < 0:
		s.fatalf("task %s was done twice", order.Task)
	case !s.judged[order.Loop] || !s.checked[work] || !sound(work) && sound(s.loops[order.Loop].Goal.Origin.Base):
		s.fatalf("task %s was ticked without passing, at %q", order.Task, work)
	case e.Commit == "":
		s.reached["needed no work"]++
	case slices.ContainsFunc(filesOf(l.Commit), func(file string) bool { return file != "bug" && !slices.Contains(filesOf(e.Commit), file) }):
		s.fatalf("taking %q on top of %q loses work", e.Commit, l.Commit)
	case l.Goal.List.Find(order.Task).Worked:
		s.reached["done again"]++
	}
}

// auditAll holds the loops to what must be true of them together.
func (s *listSim) auditAll() {
	l := s.list()
	busy, spent := 0, 0.0
	for _, task := range s.loops {
		if task.IsTask() {
			spent += task.Usage.CostUSD
		}
		if task.IsTask() && task.Busy() {
			busy++
		}
	}
	if busy > 1 {
		s.reached["side by side"]++
	}
	for _, t := range l.Goal.List.Tasks {
		spent -= t.Usage.CostUSD
		if t.Done && !slices.Contains(filesOf(l.Commit), "did-"+t.ID) {
			s.fatalf("task %s is done, and its work is not in %q", t.ID, l.Commit)
		}
	}
	const rounding = 1e-6
	switch {
	case math.Abs(spent) > rounding:
		s.fatalf("the list has not counted $%v of its tasks", spent)
	case !s.meddled && busy > l.Spec.JobCount():
		s.fatalf("%d tasks run with %d jobs", busy, l.Spec.JobCount())
	case !s.meddled && l.Spec.MaxCost != nil && l.Usage.CostUSD > *l.Spec.MaxCost+rounding:
		s.fatalf("$%v is spent under a cap of $%v", l.Usage.CostUSD, *l.Spec.MaxCost)
	case busy > 0 && !l.Busy() && l.Detail != "git failed.":
		s.fatalf("the list is %s while a task runs", l.State)
	case busy == 0 && l.Busy() && l.ActiveStep == nil && l.WakeAt.IsZero():
		s.fatalf("the list is %s, and nothing will move it on", l.State)
	case (l.State == Review || l.State == Done) && (!sound(l.Commit) || !s.checked[l.Commit]):
		s.fatalf("the list is %s at %q, which has not passed", l.State, l.Commit)
	}
}

// finish shows that no task is lost: from wherever a list is, able agents and a person who only resumes bring it to its end.
func (s *listSim) finish() {
	for range 20 {
		s.settle()
		s.auditAll()
		l := s.list()
		switch {
		case l.State == Done:
			for _, other := range s.loops {
				if other.State != Done {
					s.fatalf("%s is %s after its list has landed", other.Slug, other.State)
				}
			}
			return
		case l.State == Review && l.Goal.List.Partial == nil:
			if l.Goal.List.HasOpenTask() {
				s.fatalf("the list is in review with an open task")
			}
			s.must(listID, Approve{})
		case l.State == Waiting:
			s.now = s.now.Add(3 * time.Hour)
			s.wakeAll()
		default:
			l.Spec.MaxCost = nil
			l.Spec.MaxIterations += 20
			s.must(listID, Edit{Spec: l.Spec})
			s.must(listID, Resume{})
		}
	}
	s.fatalf("the list never lands: %s %s: %s", s.list().State, s.list().Reason, s.list().Detail)
}
