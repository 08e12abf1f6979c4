package prompt

import (
	"slices"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// These bound the parts of a prompt that would grow with the loop.
const (
	mostFailures = 8
	mostAttempts = 10
	mostVerdicts = 20
)

// Build is the prompt of the running build.
func Build(l loop.Loop) (string, error) { return BuildFor(l, nil) }

// BuildFor is Build for a loop that may work for a task list.
func BuildFor(l loop.Loop, list *List) (string, error) {
	g := l.Goal
	wantsTests := len(g.Commands()) > 0 && slices.ContainsFunc(g.Checks, func(c loop.Check) bool { return c.Source == loop.ForTheGoal })
	return render("build", struct {
		loop.Loop
		Failure    failures
		MaxAsked   int
		Objections []loop.Verdict
		Attempts   []loop.Attempt
		NotesFile  string
		WantsTests bool
		List       *listSection
	}{
		l, failuresOf(g.Checks, g.Failure), loop.MaxAskedRounds, objections(g), last(g.Metric.Attempts, mostAttempts),
		NotesFile(l), wantsTests, list.section(l, false),
	})
}

// NotesFile is the path of the builder's notes, from the folder where it works.
func NotesFile(l loop.Loop) string { return text.PathToTop(l.Spec.Folder) + ".rondo/PROGRESS.md" }

// objections returns the latest verdict on each sentence, if it was a failure.
func objections(g *loop.Goal) []loop.Verdict {
	var failed []loop.Verdict
	for _, c := range g.Checks {
		for _, v := range slices.Backward(g.Verdicts) {
			if v.Sentence == c.About {
				if !v.Pass && c.Status != loop.Passed {
					failed = append(failed, v)
				}
				break
			}
		}
	}
	return failed
}

// Reading is what a judge is shown beyond the loop's own state. None of it
// holds a hidden file.
type Reading struct {
	Diff, History, Progress string
	// List is set if the loop works for one.
	List *List
}

// Judge is the prompt of the running judge.
func Judge(l loop.Loop, e Reading) (string, error) {
	return render("judge", struct {
		loop.Loop
		Reading
		Evidence  []string
		Sentences []loop.Check
		Earlier   []loop.Verdict
		List      *listSection
	}{l, e, view.EvidenceTexts(l), l.Goal.Where(loop.CheckJudge, loop.Pending), last(l.Goal.Verdicts, mostVerdicts), e.List.section(l, true)})
}

// Plan asks for a pipeline's plan, or for its correction.
func Plan(l loop.Loop) (string, error) { return render("plan", l) }

// Prepare asks for a draft's tests and checks. Together is set when the person
// is there to be asked.
func Prepare(l loop.Loop, together bool) (string, error) {
	return render("prepare", struct {
		loop.Loop
		Together bool
	}{l, together})
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
