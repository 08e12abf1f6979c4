package loop

import "time"

// TaskState is where a task stands.
type TaskState string

// The states of a task. One that was skipped stays pending.
const (
	TaskPending TaskState = "pending"
	TaskRunning TaskState = "running"
	TaskDone    TaskState = "done"
	TaskHalted  TaskState = "halted"
)

// TaskView is a task as scripts and faces see it. Its JSON is a contract.
type TaskView struct {
	ID    string    `json:"id"`
	Title string    `json:"title"`
	State TaskState `json:"state"`
	// Commit holds its work, and after the landing is the commit that landed. A task that needed no work has none.
	Commit  string `json:"commit"`
	Skipped bool   `json:"skipped,omitempty"`
	// Loop and LoopID name the loop that works on it, or did. A task that was ticked before the start has none.
	Loop      string `json:"loop,omitempty"`
	LoopID    string `json:"loop_id,omitempty"`
	Iteration int    `json:"iteration,omitempty"`
	// Reason and Cause say why that loop is halted or waiting.
	Reason    Reason       `json:"reason,omitempty"`
	Cause     string       `json:"cause,omitempty"`
	StartedAt time.Time    `json:"started_at,omitzero"`
	EndedAt   time.Time    `json:"ended_at,omitzero"`
	CostUSD   float64      `json:"cost_usd,omitempty"`
	Tokens    int64        `json:"tokens,omitempty"`
	Changes   []TestChange `json:"changes,omitempty"`

	// Only the task's loop knows these, so the operations fill them in: Step always, and Evidence when a loop is shown in full.
	Step     *StepView      `json:"step,omitempty"`
	Evidence []EvidenceLine `json:"evidence,omitempty"`
}

// TasksDone counts a list's tasks that are done, and all of them.
func (v View) TasksDone() (done, total int) {
	for _, t := range v.Tasks {
		if t.State == TaskDone {
			done++
		}
	}
	return done, len(v.Tasks)
}

func (l Loop) fillTasks(v *View) {
	if l.IsTask() {
		v.Task = l.Goal.Task.ID
		v.NeedsPerson = false // Its list asks for it.
	}
	v.TaskFile = l.Spec.Tasks
	for _, t := range l.Goal.List.Tasks {
		shown := TaskView{
			ID: t.ID, Title: t.Title, State: TaskPending, Commit: t.Commit, Skipped: t.Skipped,
			Loop: t.Slug, LoopID: t.Loop, Iteration: t.Iterations, StartedAt: t.Started, EndedAt: t.Ended,
			CostUSD: t.Usage.CostUSD, Tokens: t.Usage.Tokens, Changes: t.Changes,
		}
		child, started := l.loopOf(t)
		switch {
		case t.Done:
			shown.State = TaskDone
		case started && child.State == Halted:
			shown.State = TaskHalted
		case started:
			shown.State = TaskRunning
		}
		if child.State == Halted || child.State == Waiting {
			shown.Reason = child.Reason
			shown.Cause = child.Task.Detail
		}
		if l.State == Waiting && started && child.Reason == l.Reason {
			v.ResumeAt = child.Task.WakeAt
		}
		v.Tasks = append(v.Tasks, shown)
	}
}
