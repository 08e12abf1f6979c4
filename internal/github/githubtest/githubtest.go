// Package githubtest is a stand-in for GitHub's API, on loopback, for the real gh
// to talk to. Its repositories are bare ones in a folder, so what it says of a
// pull request's head and conflicts follows from what was really pushed.
package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/machinetest"
)

const (
	// Host is the one host that gh speaks plain HTTP to. The stand-in is reached as its proxy.
	Host = "github.localhost"
	// Viewer is the login of the person whose token gh has.
	Viewer = "me"
	token  = "dummy-token"
)

// Server is the stand-in.
type Server struct {
	// Dir holds the repositories, each as OWNER/NAME.git.
	Dir  string
	http *httptest.Server

	mu    sync.Mutex
	state State
}

// State is all that the stand-in knows beside the repositories.
type State struct {
	Requests []*Request `json:"requests"`
	// Jobs holds the jobs of each commit. Those under "" are for every commit that has none of its own.
	Jobs map[string][]Job `json:"jobs"`
	// Access holds what each login may do in the repositories that it does not own. The default is "read".
	Access map[string]string `json:"access"`
	// Failure, if set, is how every call fails: "limit", "secondary", or a status such as "502".
	Failure string `json:"failure"`
	// Calls counts the calls so far.
	Calls  int `json:"calls"`
	lastID int
}

// Request is a pull request. Its repositories read OWNER/NAME.
type Request struct {
	Repo     string `json:"repo"`
	Base     string `json:"base"`
	HeadRepo string `json:"head_repo"`
	Branch   string `json:"branch"`
	Title    string `json:"title"`
	Body     string `json:"body"`
	// State is OPEN, MERGED or CLOSED.
	State    string     `json:"state"`
	MergedAs string     `json:"merged_as"`
	Comments []*Comment `json:"comments"`
	// Fields overrides what is said of the request, by GraphQL's names.
	Fields map[string]string `json:"fields"`
}

// Comment is on the whole request, unless it has a Thread or is a review.
type Comment struct {
	ID string `json:"id"`
	// Author ends in [bot] for an app.
	Author string `json:"author"`
	Body   string `json:"body"`
	// Thread names the file that it is about. There is one thread for each.
	Thread   string `json:"thread"`
	Resolved bool   `json:"resolved"`
	// Review is the state of a review, such as CHANGES_REQUESTED.
	Review string `json:"review"`
}

// Job is a job of the workflow "CI". One whose name has a slash is another service's commit status.
type Job struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	// Conclusion is GitHub's word, such as FAILURE, or PENDING.
	Conclusion string `json:"conclusion"`
	Log        string `json:"log"`
}

// Program returns the path of the real gh.
func Program(t machinetest.T) string {
	path := os.Getenv("RONDO_TEST_GH")
	if path == "" {
		machinetest.Lacks(t, "RONDO_TEST_GH does not name a gh; .ci/run installs one")
	}
	return path
}

// Start serves the repositories in a folder.
func Start(dir string) *Server {
	s := &Server{Dir: dir, state: State{Jobs: map[string][]Job{}, Access: map[string]string{}}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST api."+Host+"/graphql", s.api(s.graphQL))
	mux.HandleFunc("GET api."+Host+"/repos/{owner}/{name}/collaborators/{login}/permission", s.api(s.permission))
	mux.HandleFunc("GET api."+Host+"/repos/{owner}/{name}/actions/jobs/{id}/logs", s.api(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://logs.localhost/"+r.PathValue("id"), http.StatusFound)
	}))
	mux.HandleFunc("GET logs.localhost/{id}", s.log)
	git, _ := exec.LookPath("git")
	mux.Handle(Host+"/", &cgi.Handler{Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + Viewer}})
	s.http = httptest.NewServer(mux)
	return s
}

// Close stops it.
func (s *Server) Close() { s.http.Close() }

// Env sends all that gh and git ask to the stand-in, with a token that is good nowhere else.
func (s *Server) Env() []string {
	return []string{
		"GH_HOST=" + Host, "GH_TOKEN=" + token, "HTTP_PROXY=" + s.http.URL, "HTTPS_PROXY=" + s.http.URL,
		"http_proxy=" + s.http.URL, "GH_TELEMETRY=false", "GH_NO_UPDATE_NOTIFIER=1",
	}
}

// With lets a test read or change the state.
func (s *Server) With(f func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f(&s.state)
}

// NextID returns a number that nothing else has.
func (st *State) NextID() int {
	st.lastID++
	return st.lastID
}

// Add adds a comment to a request.
func (st *State) Add(r *Request, c Comment) {
	c.ID = fmt.Sprint("C_", st.NextID())
	r.Comments = append(r.Comments, &c)
}

// Git runs git in a repository. It sees the commits of every other one, as a repository sees those of its forks.
func (s *Server) Git(repo string, args ...string) (string, error) {
	others, _ := filepath.Glob(filepath.Join(s.Dir, "*", "*", "objects"))
	cmd := exec.Command("git", append([]string{"-c", "user.name=GitHub", "-c", "user.email=github@example.com"}, args...)...)
	cmd.Env = []string{"GIT_DIR=" + filepath.Join(s.Dir, repo+".git"), "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(others, ":")}
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// Tip returns the commit of a branch, or "" if there is none.
func (s *Server) Tip(repo, branch string) string {
	tip, _ := s.Git(repo, "rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
	return tip
}

// Merge squashes a request onto its base, as a person would with the button.
func (s *Server) Merge(r *Request) error {
	base := s.Tip(r.Repo, r.Base)
	tree, err := s.Git(r.Repo, "merge-tree", "--write-tree", base, s.Tip(r.HeadRepo, r.Branch))
	if err != nil {
		return fmt.Errorf("the request conflicts with its base: %w", err)
	}
	r.State = "MERGED"
	r.MergedAs, _ = s.Git(r.Repo, "commit-tree", "-p", base, "-m", r.Title, tree)
	if _, err := s.Git(r.Repo, "update-ref", "refs/heads/"+r.Base, r.MergedAs); err != nil {
		return err
	}
	_, err = s.Git(r.Repo, "repack", "-adq") // This copies what it needs of a fork's.
	return err
}

// object is a JSON object of an answer.
type object = map[string]any

func reply(w http.ResponseWriter, status int, answer object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer)
}

// api does what GitHub does before any call: it checks the token and the rate limits.
func (s *Server) api(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.state.Calls++
		w.Header().Set("X-Ratelimit-Remaining", "4000")
		w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(time.Now().Add(50*time.Minute).Unix()))
		switch status, _ := strconv.Atoi(s.state.Failure); {
		case !strings.HasSuffix(r.Header.Get("Authorization"), " "+token):
			reply(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
		case s.state.Failure == "limit" && r.URL.Path == "/graphql":
			w.Header().Set("X-Ratelimit-Remaining", "0")
			reply(w, http.StatusOK, failed("RATE_LIMITED", "API rate limit exceeded"))
		case s.state.Failure == "limit":
			w.Header().Set("X-Ratelimit-Remaining", "0")
			reply(w, http.StatusForbidden, object{"message": "API rate limit exceeded"})
		case s.state.Failure == "secondary":
			w.Header().Set("Retry-After", "600")
			reply(w, http.StatusForbidden, object{"message": "You have exceeded a secondary rate limit"})
		case status != 0:
			reply(w, status, object{"message": http.StatusText(status)})
		default:
			handle(w, r)
		}
	}
}

// access returns what a login may do in a repository.
func (s *Server) access(repo, login string) string {
	if strings.HasPrefix(repo, login+"/") {
		return "admin"
	}
	return cmp.Or(s.state.Access[login], "read")
}

func (s *Server) permission(w http.ResponseWriter, r *http.Request) {
	repo := r.PathValue("owner") + "/" + r.PathValue("name")
	if s.access(repo, Viewer) == "read" {
		reply(w, http.StatusForbidden, object{"message": "Must have push access to view collaborator permission."})
		return
	}
	reply(w, http.StatusOK, object{"permission": s.access(repo, r.PathValue("login"))})
}

// log wraps a job's output in the other steps, times and colours that a log of GitHub Actions has.
func (s *Server) log(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, jobs := range s.state.Jobs {
		for _, job := range jobs {
			if strconv.Itoa(job.ID) != r.PathValue("id") || job.Log == "" {
				continue
			}
			log := "##[group]Run actions/checkout\n" + strings.Repeat("Receiving objects\n", 500) +
				"##[group]Run make test\n\x1b[36;1mmake test\x1b[0m\n##[endgroup]\n" + job.Log +
				"\n##[error]Process completed with exit code 1.\nPost job cleanup.\n" + strings.Repeat("Cleaning up\n", 500)
			w.Header().Set("Content-Type", "text/plain")
			fmt.Fprint(w, "\ufeff")
			for line := range strings.Lines(log) {
				fmt.Fprint(w, "2026-01-02T03:04:05.6789012Z ", line)
			}
			return
		}
	}
	http.NotFound(w, r)
}
