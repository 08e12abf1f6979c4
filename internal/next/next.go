// Package next names what a person can do next. The rules and errors give
// actions as data, and each face words them: as a command, a button or a tool.
package next

import "slices"

// Kind is something that a person can do. Its value is the name of the command.
type Kind string

// What can be done to one loop.
const (
	Run           Kind = "run"
	Wait          Kind = "wait"
	Pause         Kind = "pause"
	Stop          Kind = "stop"
	Resume        Kind = "resume"
	Edit          Kind = "edit"
	Show          Kind = "show"
	Logs          Kind = "logs"
	Diff          Kind = "diff"
	Open          Kind = "open"
	Recheck       Kind = "recheck"
	StartOver     Kind = "start-over"
	Prepare       Kind = "prepare"
	Tick          Kind = "tick"
	Accept        Kind = "accept"
	Reject        Kind = "reject"
	Approve       Kind = "approve"
	SendBack      Kind = "send-back"
	Skip          Kind = "skip"
	Remove        Kind = "rm"
	Relocate      Kind = "relocate"
	Dismiss       Kind = "dismiss"
	Runs          Kind = "runs"
	MemoryLog     Kind = "memory log"
	MemoryEdit    Kind = "memory edit"
	MemoryRestore Kind = "memory restore"
)

// What is not done to a loop.
const (
	List           Kind = "ls"
	Keep           Kind = "keep"
	StartWorker    Kind = "worker"
	InstallService Kind = "service install"
	TestNotice     Kind = "test-notice"
	ListChats      Kind = "chat list"
	UnarchiveChat  Kind = "chat unarchive"
)

// OnLoop reports whether the kind acts on one loop.
func (k Kind) OnLoop() bool {
	return !slices.Contains([]Kind{List, Keep, StartWorker, InstallService, TestNotice, ListChats, UnarchiveChat}, k)
}

// Action is one thing to do next. Its JSON is a contract.
type Action struct {
	Kind Kind `json:"kind"`
	// Purpose is an imperative phrase that says what it is good for, such as "Allow more".
	Purpose string `json:"purpose"`
	// Target is the loop or chat to act on.
	Target string `json:"target,omitempty"`
	// Args and Options are its inputs. One that the person must supply is in capitals, as TEXT.
	Args    []string `json:"args,omitempty"`
	Options []Option `json:"options,omitempty"`
}

// Option is a named input. Its value is empty for a switch.
type Option struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
}

// To returns an action of this kind.
func (k Kind) To(purpose string, args ...string) Action {
	return Action{Kind: k, Purpose: purpose, Args: args}
}

// On sets the target.
func (a Action) On(target string) Action {
	a.Target = target
	return a
}

// With adds an option.
func (a Action) With(key, value string) Action {
	a.Options = append(slices.Clip(a.Options), Option{key, value})
	return a
}

// WithSwitch adds an option that has no value.
func (a Action) WithSwitch(key string) Action { return a.With(key, "") }

// OnLoop gives a loop as the target to each action that needs one and has none.
func OnLoop(slug string, actions []Action) []Action {
	actions = slices.Clone(actions)
	for i, a := range actions {
		if a.Target == "" && a.Kind.OnLoop() {
			actions[i].Target = slug
		}
	}
	return actions
}
