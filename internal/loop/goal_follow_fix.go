package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// Fix is what the agent is asked to put right in a pull request.
type Fix struct {
	// On is the head that the jobs failed on.
	On      string         `json:"on,omitempty"`
	Jobs    []Job          `json:"jobs,omitempty"`
	Reviews []ReviewThread `json:"reviews,omitempty"`
	// Tried is set once a build has ended well. What comes up after that waits for the next fix.
	Tried bool `json:"tried,omitempty"`
}

// ReviewThread is a thread as the agent is shown it. It holds only comments that may reach the agent.
type ReviewThread struct {
	Thread
	// Number is how the agent names it.
	Number int `json:"number"`
	// Open lists the comments that want an answer.
	Open   []string `json:"open"`
	Answer string   `json:"answer,omitempty"`
}

// These bound a prompt. What is over waits for the next fix.
const (
	maxChased       = 5
	maxReviews      = 20
	maxOpenComments = 10
	// maxContext is how many of a thread's last comments are shown although they want no answer.
	maxContext = 4
	maxComment = 8000
)

func (x Fix) wantsBuild() bool { return !x.Tried && len(x.Jobs)+len(x.Reviews) > 0 }

// wantsBuild reports whether a pull request has trouble that no build has worked on yet.
func (f *Following) wantsBuild() bool { return f != nil && f.Fix.wantsBuild() }

// ToChase returns the failed jobs that the agent is to look into.
func (f *Following) ToChase(r PullRequest) []Job {
	jobs := slices.DeleteFunc(slices.Clone(r.Jobs), func(j Job) bool {
		return j.State != JobFailed || j.FailsOnBase || slices.Contains(f.Chased, j.Name)
	})
	return jobs[:min(len(jobs), maxChased)]
}

// isOpen reports whether a comment wants an answer, whoever wrote it.
func (f *Following) isOpen(t Thread, c Comment) bool {
	return !t.Resolved && !c.ByRondo && !c.Answered && !slices.Contains(f.Answered, c.ID)
}

// authors returns those who wrote the open comments that a test picks.
func (f *Following) authors(r PullRequest, pick func(Comment) bool) (logins []string) {
	for _, t := range r.Threads {
		for _, c := range t.Comments {
			if pick(c) && c.Author != "" && f.isOpen(t, c) {
				logins = append(logins, c.Author)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(logins)))
}

// Unvetted returns the people with open comments of whom it is not known whether they have write access.
func (f *Following) Unvetted(r PullRequest) []string {
	return f.authors(r, func(c Comment) bool { return !c.Bot && !c.Mine && !c.Writer && !slices.Contains(f.Strangers, c.Author) })
}

// trusts reports whether a comment may reach the agent. A bot's name counts only for a bot, since a person can take the same one.
func (m goalTransition) trusts(c Comment) bool {
	return c.Mine || c.Writer || c.Bot && slices.ContainsFunc(m.Spec.TrustBot, func(name string) bool {
		return strings.EqualFold(strings.TrimSuffix(strings.TrimPrefix(name, "@"), "[bot]"), c.Author)
	})
}

// reviewOf returns a thread as the agent would be shown it.
func (m goalTransition) reviewOf(t Thread) ReviewThread {
	review := ReviewThread{Thread: t}
	review.Comments = nil
	for i, c := range t.Comments {
		switch open := m.g.Following.isOpen(t, c); {
		case !m.trusts(c), open && len(review.Open) == maxOpenComments, !open && i < len(t.Comments)-maxContext-1:
			continue
		case open:
			review.Open = append(review.Open, c.ID)
		}
		c.Body = text.Clip(c.Body, maxComment)
		review.Comments = append(review.Comments, c)
	}
	return review
}

// takeTroubles makes the next fix of all that is wrong with the request now.
func (m goalTransition) takeTroubles(r PullRequest) {
	f := m.g.Following
	f.Fix = Fix{On: f.Head.Tip, Jobs: f.ToChase(r)}
	for _, job := range f.Fix.Jobs {
		m.say(Bad, "The job %s failed", job.Name)
	}
	for _, t := range r.Threads {
		if review := m.reviewOf(t); len(review.Open) > 0 && len(f.Fix.Reviews) < maxReviews {
			review.Number = len(f.Fix.Reviews) + 1
			f.Fix.Reviews = append(f.Fix.Reviews, review)
			last := review.Comments[len(review.Comments)-1]
			m.say(Info, "%s commented%s: %s", last.Author, review.Place(), text.Title(last.Body, 80))
		}
	}
	f.Conflicting = r.Conflicts && f.Merge == ""
	if f.Conflicting {
		m.say(Bad, "The pull request conflicts with %s", f.Base.Name)
	}
}

// Place says what a thread is about, to follow a verb.
func (t Thread) Place() string {
	switch {
	case t.Line > 0:
		return fmt.Sprintf(" on %s:%d", t.Path, t.Line)
	case t.Path != "":
		return " on " + t.Path
	}
	return ""
}

// AnswerComment is what a builder has to say to a review thread. It is posted once the fix is pushed.
type AnswerComment struct {
	About
	Number int
	Text   string
}

func (m goalTransition) answerComment(e AnswerComment) error {
	f := m.g.Following
	if f == nil || e.Number < 1 || e.Number > len(f.Fix.Reviews) {
		return fault.Invalid("comment", "your instructions list no comment %d", e.Number)
	}
	f.Fix.Reviews[e.Number-1].Answer = e.Text
	return spec.NeedText("text", e.Text, spec.MaxNote)
}

// AnswerTo returns what is posted for a thread: the agent's words, and then Rondo's own on what became of the branch.
func (g *Goal) AnswerTo(review ReviewThread) (words, outcome string) {
	f := g.Following
	outcome = "No change was pushed."
	if f.Head.Tip != f.Fix.On {
		outcome = "The branch is now at " + f.Head.Tip + "."
	}
	return text.Clip(cmp.Or(review.Answer, g.Reply), spec.MaxNote), outcome
}

func (m goalTransition) answered(e Answered) {
	if _, ok := m.endRequestStep(""); !ok {
		return
	}
	f := m.g.Following
	for _, review := range f.Fix.Reviews {
		f.Answered = slices.Concat(f.Answered, review.Open)
	}
	f.Fix.Reviews = nil
	if e.Posted > 0 {
		m.say(Good, "Answered %s", text.Count(e.Posted, "comment"))
	}
	for _, refusal := range e.Refusals {
		m.say(Warn, "An answer was not posted: %s", refusal)
	}
	m.advance()
}

// endFix closes a fix that is pushed and answered. A job for which nothing was changed is not chased again.
func (m goalTransition) endFix() {
	f := m.g.Following
	if f.Fix.On == f.Head.Tip {
		for _, job := range f.Fix.Jobs {
			f.Chased = append(slices.Clip(f.Chased), job.Name)
		}
	}
	f.Fix, f.Asked = Fix{}, false
	m.g.Streaks.Stalls = 0 // A comment that needed only an answer is no sign of being stuck.
}

// Subject is the first line of the commit of a fix, less any prefix that the project's style has.
func (f *Following) Subject() string {
	switch jobs, reviews := len(f.Fix.Jobs) > 0, len(f.Fix.Reviews) > 0; {
	case f.Merge != "" && !jobs && !reviews:
		return "Merge " + f.Base.Name + " and resolve the conflicts"
	case jobs && reviews:
		return "Fix the failed CI jobs and address the review"
	case jobs:
		return "Fix the failed CI " + text.Agree(len(f.Fix.Jobs), "job", "jobs")
	case reviews:
		return "Address the review"
	}
	return ""
}
