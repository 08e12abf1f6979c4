package api

import (
	"encoding/json"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
)

type loopName struct {
	Name string `json:"name" jsonschema:"the loop's name, as list_loops gives it"`
}

const defaultAgent = "The agent is by default this chat's; list_agents has the others."

const standAlone = "A run is a fresh session in a clean checkout that cannot see this chat and has nobody to ask, " +
	"so write instructions that stand alone. " +
	"If the time or the zone is not clear, ask; never guess. Afterwards tell the person the loop's name and next run. " +
	"After an error, fix the field that it names and try once more."

var (
	_ = defineLoopTool("list_loops", "List this project's saved loops, with their schedules, next runs and instructions.",
		func(m manager, _ None) ([]loopBrief, error) {
			views, err := m.Ops.List(ops.Filter{Dir: m.chat.Project})
			instructions := map[string]string{}
			for _, l := range m.Ops.Loops(func(l *loop.Loop) bool { return l.Project == m.chat.Project && l.Scheduled != nil }) {
				instructions[l.ID] = l.Spec.Text
			}
			briefs := make([]loopBrief, len(views))
			for i, v := range views {
				briefs[i] = briefOf(v)
				briefs[i].Instructions = instructions[v.ID]
			}
			return briefs, err
		})

	_ = defineChangeTool("create_loop", "Save a task that runs by itself on a schedule, also after this chat has ended. "+
		"Call list_loops first, and update a loop that already does this job instead of adding another. "+
		"Work that is wanted once and now belongs in this chat, not in a loop. "+defaultAgent+" "+standAlone,
		func(m manager, in newTask) (loopBrief, error) {
			s := spec.Defaults(spec.KindScheduled)
			s.Profile = m.chat.Profile
			if err := m.applyToTask(in.arguments(), given(in), &s); err != nil {
				return loopBrief{}, err
			}
			return m.create(s, "")
		})

	_ = defineChangeTool("update_loop",
		"Change a scheduled loop. Give only the fields that change; instructions are replaced whole. "+standAlone,
		func(m manager, in taskChanges) (loopBrief, error) {
			var name string
			if err := json.Unmarshal(in["name"], &name); err != nil {
				return loopBrief{}, fault.Invalid("name", "give the loop's name, as list_loops gives it")
			}
			l, ref, err := m.scheduled(name)
			if err != nil {
				return loopBrief{}, err
			}
			s := l.Spec.WithoutIgnored()
			if err := m.applyToTask(in.arguments(), given(in), &s); err != nil {
				return loopBrief{}, err
			}
			if err := m.chat.MayChange(l, s); err != nil {
				return loopBrief{}, err
			}
			if err := m.consent(rules.Update, l, s); err != nil {
				return loopBrief{}, err
			}
			made, err := m.Ops.Edit(m, ref, byAgent, s, &l.Revision)
			return briefOf(made.View, made.Warnings...), err
		})

	_ = defineChangeTool("pause_loop", "Switch a scheduled loop off until it is resumed. For this chat's own /loop, use schedule_wakeup.",
		func(m manager, in loopName) (loopBrief, error) { return m.send(in.Name, rules.Pause, loop.Pause{}) })

	_ = defineChangeTool("resume_loop", "Switch a paused loop on again, from its next scheduled time. Tell the person that time.",
		func(m manager, in loopName) (loopBrief, error) {
			return m.send(in.Name, rules.Resume, loop.Resume{})
		})

	_ = defineChangeTool("run_loop", "Start a run of a scheduled loop now. It returns at once; list_runs shows how the run went.",
		func(m manager, in loopName) (loopBrief, error) { return m.send(in.Name, rules.Run, loop.Start{}) })

	_ = defineChangeTool("delete_loop",
		"Delete a scheduled loop for good, with its memory and history. Do so only when the person asks; pause_loop can be undone.",
		func(m manager, in loopName) (ops.Removed, error) {
			l, ref, err := m.scheduled(in.Name)
			if err == nil {
				err = m.consent(rules.Delete, l, l.Spec)
			}
			if err != nil {
				return ops.Removed{}, err
			}
			return m.Ops.Remove(ref, false)
		})

	_ = defineLoopTool("list_runs", "List a scheduled loop's recent runs, the newest first, each with its summary or error.",
		func(m manager, in loopName) ([]loop.Run, error) {
			_, ref, err := m.scheduled(in.Name)
			if err != nil {
				return nil, err
			}
			return m.Ops.Runs(m, ref)
		})

	_ = defineLoopTool("read_memory", "Read what a scheduled loop remembers from run to run.",
		func(m manager, in loopName) (ops.Memory, error) {
			_, ref, err := m.scheduled(in.Name)
			if err != nil {
				return ops.Memory{}, err
			}
			return m.Ops.Memory(m, ops.MemoryQuery{Ref: ref})
		})

	_ = defineLoopTool("list_agents", "List the agents that a loop can use, with their models and efforts, and the providers of destinations.",
		func(m manager, _ None) (choices loopChoices, err error) {
			choices.Agents, err = m.Ops.AgentsFor(m, m.chat)
			choices.Destinations = m.providers()
			return choices, err
		})

	_ = defineChangeTool("draft_goal", "Draft a goal loop, which has an agent work in a private checkout until its checks pass. "+
		"Only the person can start it: give them its name. "+
		"Give a goal, or for work of many steps a plan: write it to a file in the project, with one `- [ ]` item for each task "+
		"and its criteria nested under it, and give that file as tasks. "+
		"Good checks are commands that fail now, and exit 0 once the goal is met. "+defaultAgent,
		func(m manager, in newGoal) (loopBrief, error) {
			s := spec.Defaults(spec.KindGoal)
			s.Profile = m.chat.Profile
			if err := in.arguments().apply(given(in), &s); err != nil {
				return loopBrief{}, err
			}
			return m.create(s, ops.ThenDraft)
		})
)
