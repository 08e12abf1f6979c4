package api

import (
	"cmp"
	"errors"
	"strings"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// manager is an agent that acts on the loops of one project, with a chat's rights.
type manager struct {
	call
	chat loop.Chat
}

// byAgent is who a loop's events say acted.
var byAgent = engine.Caller{Name: "an agent"}

// managesLoops admits a project chat, and the person's own agent, which has their token.
func managesLoops(c call) bool {
	chat, open := c.Chats.Holder(c.Claim)
	return c.Name != "" || open && chat.ManagesLoops()
}

func defineLoopTool[In, Out any](name, description string, do func(manager, In) (Out, error)) None {
	return defineTool(name, description, managesLoops, func(c call, in In) (out Out, err error) {
		chat, _ := c.Chats.Holder(c.Claim)
		if c.Name != "" {
			chat = loop.Chat{Permission: loop.Edits, Path: c.Path}
			chat.Project, err = rootOf(c)
		} else {
			err = c.Chats.Vet(c.Claim)
		}
		if err == nil {
			out, err = do(manager{c, chat}, in)
		}
		// An agent knows a field by the name that the tool gives it.
		if e, ok := errors.AsType[*loop.Error](err); ok {
			e.Field = cmp.Or(map[string]string{"tz": "time_zone"}[e.Field], strings.ReplaceAll(e.Field, "-", "_"))
		}
		return out, err
	})
}

func rootOf(c call) (string, error) {
	if c.Dir == "" {
		return "", loop.Invalid("dir", "name a folder of the project")
	}
	p, err := project.Find(c, c.Dir)
	return p.Root, err
}

type loopName struct {
	Name string `json:"name" jsonschema:"the loop's name, as list_loops gives it"`
}

// scheduled finds a scheduled loop of the project. Goal loops are the person's to steer.
func (m manager) scheduled(name string) (loop.Loop, engine.Ref, error) {
	id, err := m.Engine.Resolve(engine.Ref{Dir: m.chat.Project, Name: name})
	found := m.Engine.Loops(func(l *loop.Loop) bool { return l.ID == id && l.Project == m.chat.Project })
	switch {
	case err != nil:
		return loop.Loop{}, engine.Ref{}, err
	case len(found) == 0:
		return loop.Loop{}, engine.Ref{}, loop.NotFound("this project has no loop called %q", name)
	case found[0].Scheduled == nil:
		return loop.Loop{}, engine.Ref{}, loop.Forbidden("%s is a goal loop, which only the person can steer", found[0].Slug)
	}
	return *found[0], engine.Ref{Name: id}, nil
}

// send passes an event to a scheduled loop, if the right to do so holds.
func (m manager) send(name string, event loop.Event, may func(loop.Loop) error) (loopBrief, error) {
	l, ref, err := m.scheduled(name)
	if err == nil && may != nil {
		err = may(l)
	}
	if err != nil {
		return loopBrief{}, err
	}
	v, err := m.Engine.Send(ref, byAgent, event)
	return briefOf(v), err
}

func (m manager) create(spec loop.Spec, then engine.Then) (loopBrief, error) {
	env, err := m.Engine.Environment(m.chat.Path, nil)
	if err != nil {
		return loopBrief{}, err
	}
	m.adding.Lock()
	defer m.adding.Unlock()
	present := m.Engine.Loops(func(l *loop.Loop) bool { return l.Project == m.chat.Project })
	if err := m.chat.MayCreate(spec, len(present)); err != nil {
		return loopBrief{}, err
	}
	made, err := m.Engine.Create(m, byAgent.Name, engine.Creation{Dir: cmp.Or(m.chat.Dir, m.chat.Project), Spec: spec, Then: then, Env: env})
	return briefOf(made.View, made.Warnings...), err
}

const standAlone = "A run is a fresh session in a clean checkout that cannot see this chat and has nobody to ask, so write instructions that stand alone. " +
	"If the time or the zone is not clear, ask; never guess. Afterwards tell the person the loop's name and next run. " +
	"After an error, fix the field that it names and try once more."

var (
	_ = defineLoopTool("list_loops", "List this project's saved loops, with their schedules, next runs and instructions.",
		func(m manager, _ None) ([]loopBrief, error) {
			views, err := m.Engine.List(engine.Filter{Dir: m.chat.Project})
			instructions := map[string]string{}
			for _, l := range m.Engine.Loops(func(l *loop.Loop) bool { return l.Project == m.chat.Project && l.Scheduled != nil }) {
				instructions[l.ID] = l.Spec.Text
			}
			briefs := make([]loopBrief, len(views))
			for i, v := range views {
				briefs[i] = briefOf(v)
				briefs[i].Instructions = instructions[v.ID]
			}
			return briefs, err
		})

	_ = defineLoopTool("create_loop", "Save a task that runs by itself on a schedule, also after this chat has ended. "+
		"Call list_loops first, and update a loop that already does this job instead of adding another. "+
		"Work that is wanted once and now belongs in this chat, not in a loop. "+standAlone,
		func(m manager, in struct {
			Name         string `json:"name" jsonschema:"a short name"`
			Instructions string `json:"instructions" jsonschema:"what each run is to do"`
			Schedule     string `json:"schedule" jsonschema:"such as: weekdays 9:00, daily 18:30, weekly mon 9:00, every 15m, five-field cron, or manual"`
			loopSettings
		}) (loopBrief, error) {
			spec := loop.Defaults(loop.KindScheduled)
			spec.Name, spec.Text, spec.Schedule, spec.Profile = in.Name, in.Instructions, in.Schedule, m.chat.Profile
			if err := m.lay(in.loopSettings, &spec); err != nil {
				return loopBrief{}, err
			}
			return m.create(spec, "")
		})

	_ = defineLoopTool("update_loop", "Change a scheduled loop. Give only the fields that change; instructions are replaced whole. "+standAlone,
		func(m manager, in struct {
			loopName
			NewName      string  `json:"new_name,omitempty"`
			Instructions *string `json:"instructions,omitempty"`
			Schedule     *string `json:"schedule,omitempty"`
			loopSettings
		}) (loopBrief, error) {
			l, ref, err := m.scheduled(in.Name)
			if err != nil {
				return loopBrief{}, err
			}
			spec := l.Spec
			spec.Name = cmp.Or(in.NewName, spec.Name)
			take(&spec.Text, in.Instructions)
			take(&spec.Schedule, in.Schedule)
			if err := cmp.Or(m.lay(in.loopSettings, &spec), m.chat.MayChange(l, spec)); err != nil {
				return loopBrief{}, err
			}
			made, err := m.Engine.Edit(m, ref, byAgent, spec, &l.Revision)
			return briefOf(made.View, made.Warnings...), err
		})

	_ = defineLoopTool("pause_loop", "Switch a scheduled loop off until it is resumed. For this chat's own /loop, use schedule_wakeup.",
		func(m manager, in loopName) (loopBrief, error) { return m.send(in.Name, loop.Pause{}, nil) })

	_ = defineLoopTool("resume_loop", "Switch a paused loop on again, from its next scheduled time. Tell the person that time.",
		func(m manager, in loopName) (loopBrief, error) {
			return m.send(in.Name, loop.Resume{}, m.chat.MayStart)
		})

	_ = defineLoopTool("run_loop", "Start a run of a scheduled loop now. It returns at once; list_runs shows how the run went.",
		func(m manager, in loopName) (loopBrief, error) { return m.send(in.Name, loop.Start{}, m.chat.MayStart) })

	_ = defineLoopTool("delete_loop", "Delete a scheduled loop for good, with its memory and history. Do so only when the person asks; pause_loop can be undone.",
		func(m manager, in loopName) (engine.Removed, error) {
			_, ref, err := m.scheduled(in.Name)
			if err != nil {
				return engine.Removed{}, err
			}
			return m.Engine.Remove(ref, false)
		})

	_ = defineLoopTool("list_runs", "List a scheduled loop's recent runs, the newest first, each with its summary or error.",
		func(m manager, in loopName) ([]loop.Run, error) {
			_, ref, err := m.scheduled(in.Name)
			if err != nil {
				return nil, err
			}
			return m.Engine.Runs(m, ref)
		})

	_ = defineLoopTool("read_memory", "Read what a scheduled loop remembers from run to run.",
		func(m manager, in loopName) (engine.Memory, error) {
			_, ref, err := m.scheduled(in.Name)
			if err != nil {
				return engine.Memory{}, err
			}
			return m.Engine.Memory(m, engine.MemoryQuery{Ref: ref})
		})

	_ = defineLoopTool("list_agents", "List the agents that a loop can use, with their models and efforts, and the providers of destinations.",
		func(m manager, _ None) (choices loopChoices, err error) {
			choices.Agents, err = m.Engine.AgentsFor(m, m.chat)
			choices.Destinations = m.providers()
			return choices, err
		})

	_ = defineLoopTool("draft_goal", "Draft a goal loop, which has an agent work in a private checkout until its checks pass. "+
		"Only the person can start it: give them its name, for `rondo run NAME`, or `rondo prepare NAME` if it has no checks yet.",
		func(m manager, in struct {
			Name  string         `json:"name,omitempty"`
			Goal  string         `json:"goal" jsonschema:"what to build, written for an agent that cannot see this chat"`
			Check []loop.Command `json:"check,omitempty" jsonschema:"commands that fail now, and exit 0 once the goal is met"`
			Judge []string       `json:"judge,omitempty" jsonschema:"sentences for what no command can decide"`
		}) (loopBrief, error) {
			spec := loop.Defaults(loop.KindGoal)
			spec.Name, spec.Text, spec.Check, spec.Judge, spec.Profile = in.Name, in.Goal, in.Check, in.Judge, m.chat.Profile
			return m.create(spec, engine.ThenDraft)
		})
)
