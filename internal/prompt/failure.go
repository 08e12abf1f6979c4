package prompt

import (
	"slices"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// failures is what a builder is shown of a round that failed.
type failures struct {
	Setup  *loop.CheckResult
	Checks []failure
}

// failure is one failed command.
type failure struct {
	About, Cause, Extract string
}

// Failure is what a builder is told of a failed round that it asked for. The next build's prompt would say the same.
func Failure(f loop.Feedback) (string, error) {
	return render("failure", failuresOf(f.Checks, f.Failure))
}

func failuresOf(checks []loop.Check, failed loop.Failure) failures {
	all := failures{Setup: failed.Setup}
	for _, result := range failed.Checks {
		i := slices.IndexFunc(checks, func(c loop.Check) bool { return c.ID == result.ID })
		if i < 0 {
			continue
		}
		f := failure{About: checks[i].About}
		if checks[i].Command.Feedback != spec.FeedbackSentence {
			f.Cause = result.Cause
			if len(all.Checks) < mostFailures {
				f.Extract = result.Extract
			}
		}
		all.Checks = append(all.Checks, f)
	}
	return all
}
