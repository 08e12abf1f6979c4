package api

import (
	"encoding/json"
	"strconv"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
)

// answer is what a tool says when it has nothing to return.
type answer struct {
	Result string `json:"result"`
}

// tell passes what an agent said to its loop's rules, which refuse it unless
// the agent's step is still running.
func (c call) tell(event loop.Event, result string) (answer, error) {
	return answer{result}, c.Ops.SendFromAgent(c.Claim, event)
}

func (c call) about() loop.About { return loop.About{Step: c.Claim.Step} }

// loopStatus is what a builder may know of its loop.
type loopStatus struct {
	Goal          string           `json:"goal"`
	Iteration     int              `json:"iteration"`
	MaxIterations int              `json:"max_iterations"`
	Checks        []loop.CheckView `json:"checks"`
	Notes         []loop.Note      `json:"notes,omitempty"`
}

type verdict struct {
	Check  json.Number `json:"check" jsonschema:"the number of the check"`
	Pass   *bool       `json:"pass"`
	Reason string      `json:"reason" jsonschema:"the evidence; for a failure, what to change"`
}

var _ = defineTool("loop_status", "Show the goal, the iteration, each check's last result and the person's notes.", to(spec.RoleBuild),
	func(c call, _ None) (loopStatus, error) {
		l, err := c.Ops.LoopOf(c.Claim)
		if err != nil {
			return loopStatus{}, err
		}
		checks := l.View().Checks
		for i := range checks {
			checks[i].Run = "" // A check with a sentence of its own keeps its command to itself.
		}
		return loopStatus{l.Spec.Text, l.ActiveStep.Number, l.Spec.MaxIterations, checks, l.Goal.Notes}, nil
	})

// CheckTool is the tool behind `rondo check`.
const CheckTool = step.CheckTool

var _ = defineTool(CheckTool, "Run the loop's command checks on a clean copy of your files as they are now, and say what failed. If you "+
	"then end your turn on the same files, they need not run again.", to(spec.RoleBuild),
	func(c call, _ None) (ops.AskedRound, error) { return c.Ops.AskRound(c, c.Claim) })

var _ = defineTool("ask_user", "Ask the person for a decision, or tell them that a check is wrong. The loop halts when your turn "+
	"ends, and the answer reaches the next iteration.", to(spec.RoleBuild),
	func(c call, in struct {
		Question string `json:"question" jsonschema:"a question that stands alone, with the options that you see"`
	}) (answer, error) {
		return c.tell(loop.AskUser{About: c.about(), Question: in.Question},
			"The person will be asked. Update .rondo/PROGRESS.md and end your turn.")
	})

var _ = defineTool("propose_check", "Suggest a further command check. It runs only if the person accepts it.", to(spec.RoleBuild),
	func(c call, in struct {
		About   string `json:"about" jsonschema:"a sentence that says what it proves"`
		Command string `json:"command" jsonschema:"a bash line that passes by exiting 0"`
	}) (answer, error) {
		return c.tell(loop.Propose{About: c.about(), Command: spec.Command{Run: in.Command, About: in.About}}, "Proposed. Go on with your work.")
	})

var _ = defineTool("answer_comment", "Answer a review comment that your instructions list. Rondo posts it on the pull request.",
	to(spec.RoleBuild),
	func(c call, in struct {
		Comment int    `json:"comment" jsonschema:"the number of the comment"`
		Text    string `json:"text" jsonschema:"what you changed, or why you changed nothing"`
	}) (answer, error) {
		return c.tell(loop.AnswerComment{About: c.about(), Number: in.Comment, Text: in.Text}, "It is posted once the checks pass.")
	})

var _ = defineTool("submit_verdict", "Decide each sentence that you were given, with a reason, and write the digest for the person.",
	to(spec.RoleJudge),
	func(c call, in struct {
		Verdicts []verdict `json:"verdicts"`
		Digest   string    `json:"digest,omitempty" jsonschema:"Markdown: what changed, what was decided alone, what to look at"`
	}) (answer, error) {
		event := loop.Submit{About: c.about(), Digest: in.Digest}
		for _, v := range in.Verdicts {
			id, err := strconv.Atoi(v.Check.String())
			if err != nil || v.Pass == nil {
				return answer{}, fault.Invalid("verdicts", "each needs the check's number, and pass as true or false")
			}
			event.Verdicts = append(event.Verdicts, loop.Verdict{Check: id, Pass: *v.Pass, Reason: v.Reason})
		}
		return c.tell(event, "Recorded. End your turn once every sentence has a verdict.")
	})

var _ = defineTool("configure_loop", "Set the checks, setup steps, hidden files and limits of the loop that you are preparing. Each "+
	"list replaces the loop's own.", to(spec.RolePrepare),
	func(c call, in preparation) (answer, error) {
		var event loop.Configure
		if err := in.arguments().apply(given(in), &event.Spec); err != nil {
			return answer{}, err
		}
		for _, f := range in.arguments().fields() {
			if given(in).has(f.Argument()) {
				event.Keys = append(event.Keys, f.Key)
			}
		}
		return c.tell(event, "The loop is configured.")
	})
