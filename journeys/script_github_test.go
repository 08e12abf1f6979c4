package journeys

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rondo/rondo/internal/github/githubtest"
)

// gitHub acts on a stand-in for GitHub, which the real gh talks to. Its repositories lie in $WORK/forge/OWNER/NAME.git.
//
//	github start OWNER/NAME...      copies the project to each; the first is origin, and the second upstream
//	github open REPO HEAD_REPO BRANCH   opens a request to merge a branch into main
//	github merge|close N
//	github set N FIELD VALUE        overrides what GraphQL says of a request; "" ends that
//	github access LOGIN read|write
//	github job REPO BRANCH NAME CONCLUSION [LOG]   reports a job on the branch's tip
//	github comment N LOGIN TEXT [FILE]
//	github review N LOGIN TEXT STATE
//	github resolve N FILE
//	github fail limit|secondary|STATUS   fails every call; "" ends that
//	github show                     prints the state as JSON, for field
func gitHub(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "start" {
		startGitHub(ts, args[1:])
		return
	}
	s := ts.Value("github").(*gitHubHolder).Server
	args = append(args, "")
	s.With(func(st *githubtest.State) {
		var r *githubtest.Request
		if n, err := strconv.Atoi(args[1]); err == nil && args[0] != "fail" {
			r = st.Requests[n-1]
		}
		switch args[0] {
		case "open":
			st.Requests = append(st.Requests,
				&githubtest.Request{Repo: args[1], Base: "main", HeadRepo: args[2], Branch: args[3], Title: args[3], State: "OPEN"})
		case "merge":
			ts.Check(s.Merge(r))
		case "close":
			r.State = "CLOSED"
		case "set":
			r.Fields = map[string]string{args[2]: args[3]}
			if args[3] == "" {
				r.Fields = nil
			}
		case "access":
			st.Access[args[1]] = args[2]
		case "job":
			tip := s.Tip(args[1], args[2])
			st.Jobs[tip] = append(st.Jobs[tip], githubtest.Job{ID: st.NextID(), Name: args[3], Conclusion: args[4], Log: args[5]})
		case "comment":
			st.Add(r, githubtest.Comment{Author: args[2], Body: args[3], Thread: args[4]})
		case "review":
			st.Add(r, githubtest.Comment{Author: args[2], Body: args[3], Review: args[4]})
		case "resolve":
			for _, c := range r.Comments {
				c.Resolved = c.Resolved || c.Thread == args[2]
			}
		case "fail":
			st.Failure = args[1]
		case "show":
			ts.Check(json.NewEncoder(ts.Stdout()).Encode(st))
		default:
			ts.Fatalf("github has no command %q", args[0])
		}
	})
}

// gitHubHolder is where a script keeps its stand-in, once it has started one.
type gitHubHolder struct{ *githubtest.Server }

func startGitHub(ts *testscript.TestScript, repos []string) {
	gh, work := githubtest.Program(ts.Value("test").(testscript.T)), ts.Getenv("WORK")
	s := githubtest.Start(filepath.Join(work, "forge"))
	ts.Defer(s.Close)
	ts.Value("github").(*gitHubHolder).Server = s
	for _, pair := range s.Env() {
		name, value, _ := strings.Cut(pair, "=")
		ts.Setenv(name, value)
	}
	ts.Check(os.MkdirAll(filepath.Join(work, "bin"), 0o755))
	ts.Check(os.Symlink(gh, filepath.Join(work, "bin", "gh")))
	site := "http://" + githubtest.Host + "/"
	for i, repo := range repos {
		ts.Check(ts.Exec("git", "clone", "-q", "--bare", ".", filepath.Join(s.Dir, repo+".git")))
		if remotes := []string{"origin", "upstream"}; i < len(remotes) {
			ts.Check(ts.Exec("git", "remote", "add", "-f", remotes[i], site+repo+".git"))
		}
	}
}
