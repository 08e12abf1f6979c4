package loop

import (
	"time"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
)

// Input is an event, with all that the rules may know of the world.
type Input struct {
	At time.Time
	// By names the token that asked for it, for the history.
	By string
	// Seen, if set, is the loop's Subject as the person who asks last saw it.
	Seen string
	// Limits holds, for each agent at its usage limit, when that lifts.
	Limits map[string]time.Time
	// DaySpent is set once a daily limit on spend has been reached.
	DaySpent bool
	// Resumes is set while the server restarts the work that an earlier one left.
	Resumes bool
	Event   Event

	// The rest is for scheduled loops. FreeSlots is how many more runs may start.
	FreeSlots int
	// Memories is set for an event that changes the memory.
	Memories Memories
}

// Event is something that happened to a loop, or that someone asks of it.
type Event interface{ isEvent() }

// event marks a type as an Event.
type event struct{}

func (event) isEvent() {}

// About ties an event to a step. Unless that step is still running, the event
// is late or a duplicate, and changes nothing.
type About struct {
	event
	Step string
}

func (a About) step() string { return a.Step }

// What a person asks for.
type (
	// Start starts a draft or queued loop. Sealing, if set, is fresh and saves a step.
	Start struct {
		event
		Sealing *Sealing
		// FromQueue makes it void if the loop has left the queue meanwhile.
		FromQueue bool
	}
	// Enqueue puts a draft in the queue.
	Enqueue struct{ event }
	// Pause halts the loop after the running step, or Now.
	Pause struct {
		event
		Now bool
	}
	// Stop ends the running step or run. For a goal loop that is to pause now.
	Stop struct{ event }
	// Resume sets a halted loop going. Restart is the server doing so after a
	// crash, which leaves the streaks as they were.
	Resume struct {
		event
		Note          string
		MaxIterations *int
		Unlock        []string
		Restart       bool
	}
	// AddNote leaves a note for the next iteration.
	AddNote struct {
		event
		Text string
	}
	// Edit replaces the loop's settings.
	Edit struct {
		event
		Spec spec.Spec
		// Origin is where a goal loop starts, if the edit changes Spec.Dirty.
		Origin Origin
	}
	// Recheck runs the checks again. If the person edited the loop's checkout,
	// Commit holds their edits to Paths on top of On. Originals has them too, but
	// for the Entangled files, where they lie inside lines that the agent wrote.
	Recheck struct {
		event
		On, Commit, Tree, Originals string
		Paths, Entangled            []string
		// Conflicts lists the files that still have conflict markers.
		Conflicts []string
	}
	// StartOver takes the loop back to planning.
	StartOver struct{ event }
	// Prepare has an agent write a draft's checks: by itself, or in a Chat.
	Prepare struct {
		event
		// Origin is where the draft would start now.
		Origin Origin
		Chat   bool
	}
	// Tick ticks a manual check, or with Off unticks it.
	Tick struct {
		event
		Check int
		Off   bool
	}
	// Decide accepts or rejects a proposed check.
	Decide struct {
		event
		Check  int
		Accept bool
	}
	// Approve approves a plan, or lands the work.
	Approve struct {
		event
		Way      Way
		NoSquash bool
		// Message replaces the commit message that Rondo would write.
		Message string
		// AcceptTests accepts the work's test changes. Unverified lands halted work as it is.
		AcceptTests, Unverified bool
		// Follow goes on with the pull request until it is merged, and Bots adds to Spec.TrustBot.
		Follow bool
		Bots   []string
	}
	// SendBack asks for another iteration, or another plan.
	SendBack struct {
		event
		Text string
		// RestoreTests is set when the person refuses the work's test changes.
		RestoreTests *Restoration
		// Task, if set, is the one task of a list that goes back.
		Task string
	}
	// Restoration is the commit On with the original tests put back.
	Restoration struct{ On, Commit, Tree string }
)

// What an agent says through its tools.
type (
	// AskUser is a question that halts the loop when the step ends.
	AskUser struct {
		About
		Question string
	}
	// Propose suggests a command check.
	Propose struct {
		About
		Command spec.Command
	}
	// Submit carries a judge's verdicts.
	Submit struct {
		About
		Verdicts []Verdict
		Digest   string
	}
	// Configure is a preparing agent's change to a draft's checks.
	Configure struct {
		event
		// Keys names the settings that are to be taken from Spec.
		Keys []string
		Spec spec.Spec
	}
)

// What the engine reports.
type (
	// Wake says that WakeAt has come. Up is when this server started, and Awake
	// when it last found that the machine had slept: by default, just now.
	Wake struct {
		event
		Up, Awake time.Time
	}
	// Placed says whether a step has found a worker.
	Placed struct {
		About
		Waiting bool
	}
	// Finished is the end of a step.
	Finished struct {
		About
		Result Result
		// Conflicts lists the files in which a build left conflict markers.
		Conflicts []string
		// Change sums up the diff that a round with the originals was run on.
		Change *Change
		// Unlocked lists the changed files that the person has unlocked, and Waived
		// their tests. Both come with that round too.
		Unlocked []string
		Waived   []results.ID
		// TaskTests lists the locked files of a list's tasks that the list's own builds have edited. It comes with that round too.
		TaskTests []string
		// CIFiles lists what work for a pull request changes of the files that CI relies on. It too comes with that round.
		CIFiles []string
		// Tests holds the loop's stored lists, after any round of a goal loop.
		Tests TestLists
	}
	// Prepared is the end of a preparation that was held as a chat.
	Prepared struct {
		event
		Result Result
		// Left says that the person has only left the chat, and can join it again.
		Left bool
	}
	// Sealed is the good end of a StepSeal step.
	Sealed struct {
		About
		Sealing Sealing
	}
	// Combined is the good end of a StepCombine step. Commit is empty if the base
	// had not moved.
	Combined struct {
		About
		Base, BaseTree          string
		Commit, Tree, Originals string
		Conflicts               []string
		// On is what adopted work now sits on.
		On Foundation
	}
	// Landed is the end of a StepLand step that landed, or found that the base
	// had moved again.
	Landed struct {
		About
		Landing   Landing
		BaseMoved bool
		// TaskCommits holds the commit that landed for each task of a list, and Unticked why its file was not ticked, if it was not.
		TaskCommits map[string]string
		Unticked    string
		// Reworded lists the finished tasks that stay open, since the file now asks something else of them.
		Reworded []string
	}
)
