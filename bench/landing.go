package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/url"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/github/githubtest"
)

// landRuns times the approval of a scheduled loop's runs, each a change with a test. The branch has moved since the
// run, so the baseline is not known. By hand, the person would apply the change, run the tests and commit.
func (l *lab) landRuns(p project, runs int) {
	r := row{measure: "Landing the change that a scheduled run made"}
	for range l.passes {
		w := l.world()
		commits := w.generate(p, runs)
		tests := w.rewindTo(commits[0] + "~")
		var job struct{ ID string }
		agent := w.script("agent.sh", "git apply "+filepath.Join(w.Root, "run.patch"))
		check(json.Unmarshal([]byte(w.rondo(0, "schedule", "manual", goal, "--name", "job", "--agent", "cmd:"+agent, "--json")), &job))
		for i, commit := range commits {
			w.patch(commit, "run")
			w.rondo(0, "run", "job")
			w.sh("echo More >> NOTES; git add NOTES; git commit -qm Note")
			var times pair
			times.ours = l.carryOut(w, order{
				args: []string{"approve", fmt.Sprint("job:", i+1)},
				path: fmt.Sprintf("/loops/%s/runs/%d/approve", job.ID, i+1), form: url.Values{"land": {"merge"}},
			})
			w.git("diff", "--stat", "--exit-code", commit, "HEAD", "--", ":!NOTES")
			w.git("checkout", "-q", "--detach", "HEAD~")
			times.baseline = timed(func() { w.sh(agent + "; " + tests + "; git commit -qam Run") })
			w.git("checkout", "-q", "main")
			r.add(i, times)
		}
	}
	l.print(r)
}

// mendRequests times pull requests whose reviewer asks for a change, from the command until that is pushed, answered
// and seen to be green. By hand, the person would call gh, run the agent and the tests, push, and call gh again.
func (l *lab) mendRequests(p project, requests int) {
	const repo = githubtest.Viewer + "/shop"
	gh := os.Getenv("RONDO_TEST_GH")
	if gh == "" {
		log.Print("pull requests are left out: RONDO_TEST_GH does not name a gh")
		return
	}
	r := row{measure: "Following a pull request, until a comment is dealt with"}
	for range l.passes {
		w := l.world()
		commits := w.generate(p, 2*requests)
		tests := w.rewindTo(commits[0] + "~")
		forge := githubtest.Start(filepath.Join(w.Root, "forge"))
		l.cleanUps = append(l.cleanUps, func() error { forge.Close(); return nil })
		w.Env = append(w.Env, forge.Env()...)
		w.sh(fmt.Sprintf(`mkdir ../bin; ln -s %s ../bin/gh; git clone -q --bare . ../forge/%s.git; git remote add -f origin http://%s/%[2]s.git`,
			gh, repo, githubtest.Host))

		for i := range requests {
			head, fix, branch := commits[2*i], commits[2*i+1], fmt.Sprint("feature-", i)
			w.git("push", "-q", "origin", head+":refs/heads/"+branch)
			forge.With(func(st *githubtest.State) {
				st.Requests = append(st.Requests, &githubtest.Request{Repo: repo, Base: "main", HeadRepo: repo, Branch: branch, State: "OPEN"})
				st.Jobs[""] = []githubtest.Job{{Name: "test", Conclusion: "SUCCESS"}}
				st.Add(st.Requests[i], githubtest.Comment{Author: githubtest.Viewer, Body: "Extend the next part too"})
			})
			agent := w.applyingAgent(w.patch(fix, branch), tests, 0)
			var times pair
			times.ours = l.carryOut(w, w.newLoop(map[string]string{"pr": fmt.Sprint(i + 1), "name": branch, "agent": "cmd:" + agent}))
			w.sh("git fetch -q; git diff --stat --exit-code " + fix + " origin/" + branch)

			w.git("checkout", "-q", "--detach", head)
			times.baseline = timed(func() {
				w.sh(fmt.Sprintf("%s; %s; %s; git commit -qam Fix; git push -q origin HEAD:refs/heads/by-hand-%d; %[1]s",
					"gh pr list --json url --head "+branch, agent, tests, i))
			})
			w.git("checkout", "-q", "main")
			r.add(i, times)
		}
	}
	l.print(r)
}
