package browser

import (
	"testing"

	"github.com/rondo/rondo/internal/github/githubtest"
)

func TestFollowingAPullRequest(t *testing.T) {
	f := almanac(t)
	forge := f.GitHub()
	forge.With(func(st *githubtest.State) {
		st.Jobs[""] = []githubtest.Job{{Name: "<b>test</b>", Conclusion: "PENDING"}}
	})
	f.Rondo(0, "until", "Greet", "--check", "grep -q Hello README.md", "--agent", "cmd:echo Hello >>README.md; echo Greeted")
	b := open(t, f)
	b.goTo("/loops/" + show(f, "greet").ID)
	b.until(`person.control("Approve")`)
	eval[bool](b, `(document.querySelector("[name=land]").value = "pr-follow", true)`)
	b.press("Approve")
	b.see("Waiting for <b>test</b>")

	forge.With(func(st *githubtest.State) {
		st.Jobs[""][0].Conclusion = "SUCCESS"
		st.Add(st.Requests[0], githubtest.Comment{Author: githubtest.Viewer, Body: "Once more"})
	})
	b.press("Look again now")
	b.see("so it is ready to merge")
	b.see("Push to the pull request")

	forge.With(func(st *githubtest.State) { b.must(forge.Merge(st.Requests[0])) })
	b.press("Look again now")
	b.see("The pull request was merged")
}
