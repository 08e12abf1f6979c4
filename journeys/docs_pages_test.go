package journeys

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/github/githubtest"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/pool/temporaltest"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/rondotest"
)

// scene is what a page's commands need. They run in order, for one reader, and so come the cues.
type scene struct {
	setUp func(r *reader, page string)
	cues  []cue
}

var scenes = map[string]scene{
	"README.md": {cues: []cue{
		{start: "go run . demo", says: "Ready for review"},
		{start: "rondo until", says: "(?s)Ready for review.*The judge finds the goal met"},
		{start: "rondo until --tasks", given: "rondo approve keep-completions; echo '- [ ] Print weeks' >PLAN.md", says: "1/1 task"},
	}},
	"guide.md": {withGitHubAndPlan, []cue{
		{start: "rondo doctor", says: "scripted +ready"},
		{start: "rondo until", says: "(?s)Ready for review.*The judge finds the goal met", then: "test ! -e passes"},
		{start: "rondo diff", says: "b/passes"},
		{start: "rondo send-back", says: "Ready for review"},
		{start: "rondo approve", then: "test -e passes"},
		{start: "rondo until --tasks", given: `printf %s "$PLAN" >PLAN.md`},
		{start: "rondo wait", says: "2/2 tasks"},
		{start: "rondo approve", then: `test "$(grep -c '\[x\]' PLAN.md) $(git log --oneline origin/main.. | wc -l)" = "2 3"`},
		{start: "git push", given: "git branch -u origin/main"},
		{start: "rondo schedule", says: "Mon"},
		{start: "rondo run", says: `/pull/\d+`},
		{start: "rondo runs", says: "1 +completed"},
	}},
	"agents.md": {},
	"chat.md": {cues: []cue{
		{start: "rondo chat --agent", typed: "echo Hello | shown", says: "The agent is done"},
		{start: "rondo chat list", says: "closed +Hello"},
		{start: "/loop 5m", typed: inChat, says: "(?s)every 5m.*The agent is done"},
		{start: "/loop 10m", typed: inChat, says: "(?s)every 10m.*The agent is done"},
		{start: "/loop --until", typed: inChat, says: "(?s)18:00.*The agent is done"},
		{start: "/loop list", typed: duringLoop, says: "tick.* so far"},
		{start: "/loop stop", typed: duringLoop, says: "stopped"},
	}},
	"goal-loops.md": {cues: []cue{
		{start: "rondo diff", says: "b/passes"},
		{start: "rondo approve iso-weeks", then: "git rm -q passes && git commit -qm 'Break it again'"},
		{start: "rondo run weeks", says: "Ready for review"},
		{start: "rondo task", exit: 4, says: "plan_approval"},
		{start: "rondo send-back", exit: 4, says: "plan_approval"},
		{start: "rondo approve split", says: "Ready for review"},
		{start: `rondo until "Speed`, given: "echo 100 >cost; touch passes; git add -A; git commit -qm Slow", says: "Kept: 50, from 100"},
	}},
	"pool.md": {withTemporal, []cue{
		{start: "rondo serve", needs: "sqlite3", given: "cp $ROOT/*.pem . && git clone -q --bare . $ROOT/shop.git", stays: true, says: "Serving"},
		{start: "RONDO_SERVER=", on: "linux", stays: true, says: "takes steps"},
		{start: "RONDO_SERVER=", on: "mac", stays: true, says: "takes steps"},
		{start: "rondo until", says: "Ready for review"},
		{start: "rondo workers", says: `macos +\d/4`, then: `rondo workers ios | grep -E 'build-2 +\w\S+ +finished'`},
		{start: "rondo token create", typed: "shown >$ROOT/out/token"},
		{start: "export", on: "ada", given: "TOKEN=$(cat $ROOT/out/token)"},
		{start: "rondo project add", on: "ada", says: "Added shop"},
		{start: "rondo -C shop until", on: "ada", says: "Ready for review"},
		{start: "rondo -C shop approve", on: "ada", says: "pull/1", then: "git -C $ROOT/shop.git show rondo/cart:passes"},
		{start: "sqlite3", given: "mkdir $ROOT/backup"},
		{start: "git clone", given: `rondo server stop; state=$PWD; cd; rm -rf $ROOT/project $state; mkdir -m 700 $state; cp -a ` +
			`$ROOT/backup/{rondo.db,token,logs} $state`},
		{start: "git remote", then: "rondo diff ios | grep b/passes; rondo logs ios | grep 'The agent is done'"},
	}},
	"pull-requests.md": {withGitHub, []cue{
		{start: "rondo approve", says: "so it is ready to merge"},
		{start: "rondo until --pr", says: "so it is ready to merge"},
	}},
	"scheduled-loops.md": {cues: []cue{
		{start: "rondo runs", says: "1 +completed"},
		{start: "rondo run tests", says: "repair"},
		{start: "rondo apply", says: "as their files say"},
	}},
	"scripting.md": {withErrorOfPage, []cue{
		{start: "export RONDO_HOME", given: "TMPDIR=$ROOT/out", then: `cp ~/.config/rondo/config.yaml "$RONDO_HOME"`},
		{start: "rondo show", then: "grep 'Ready for review' summary.md"},
		{start: "if ", then: "git show rondo/ci-fix:passes"},
		{start: "state=", needs: "curl", given: "RONDO_HOME=; " + inReview},
		{start: "curl", says: `"slug":"iso-weeks"`,
			then: `SHOWN=${SHOWN/'"needs_person": true'/'"kind": "gaol"'}; test "$(shown | tr -d ' ')" = "$ERROR"`},
	}},
	"task-lists.md": {withPlanOfPage, []cue{
		{start: "rondo until", given: `printf %s "$PLAN" >PLAN.md; touch passes; git add -A; git commit -qm Plan`, says: "2/2 tasks"},
		{start: "rondo approve", then: `test "$(grep -c '\[x\]' PLAN.md) $(git log --oneline -- PLAN.md | wc -l)" = "3 3"`},
	}},
	"web.md": {withProxy, []cue{
		{start: "rondo web", says: `http://127\S+/sign-in`},
		{start: "rondo serve", stays: true, says: "Serving", then: "rondo token create ada >$ROOT/out/token"},
		{start: "RONDO_SERVER=", needs: "curl", on: "ada", given: "TOKEN=$(cat $ROOT/out/token)",
			typed: `curl -f --cacert $SSL_CERT_FILE "$(shown)"`, says: `name="key"`},
	}},
}

const (
	inChat     = `rondo chat <<<"$SHOWN"`
	duringLoop = `printf '%s\n' '/loop 1h look' "$SHOWN" | rondo chat`
)

func TestTheManualsCommandsRun(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		s, played := scenes[pageName(path)]
		if !played {
			return
		}
		t.Parallel()
		r, cues := newReader(t), s.cues
		if s.setUp != nil {
			s.setUp(r, text)
		}
		for _, command := range commandsOf(t, text) {
			switch {
			case excuseFor(command) != "":
			case len(cues) > 0 && strings.HasPrefix(command, cues[0].start):
				r.try(command, cues[0])
				cues = cues[1:]
			default:
				r.try(command, cue{})
			}
		}
		if len(cues) > 0 {
			t.Errorf("the page has no %q where its scene expects it", cues[0].start)
		}
	})
}

func withErrorOfPage(r *reader, page string) {
	r.vars = append(r.vars, "ERROR="+regexp.MustCompile(`\s`).ReplaceAllString(firstBlock(page, "json"), ""))
	if dir := r.machine("").Home; !strings.HasPrefix(home.At(dir).Socket(), dir) {
		r.T.Skip("TMPDIR is so long that the socket is not in its usual place")
	}
}

func withPlanOfPage(r *reader, page string) {
	r.vars = append(r.vars, "PLAN="+firstBlock(page, "markdown"))
}

func withGitHubAndPlan(r *reader, page string) {
	withPlanOfPage(r, page)
	rondotest.Fixture{World: r.machine(""), T: r.T}.GitHub()
}

func firstBlock(page, language string) string {
	blocks := blocksOf(page)
	return blocks[slices.IndexFunc(blocks, func(b block) bool { return b.language == language })].text
}

func withGitHub(r *reader, _ string) {
	w := r.machine("")
	rondotest.Fixture{World: w, T: r.T}.GitHub().With(func(st *githubtest.State) {
		for range 12 {
			st.Requests = append(st.Requests, &githubtest.Request{
				Repo: "me/shop", Base: "main", HeadRepo: "me/shop", Branch: "feature", State: "OPEN",
			})
		}
	})
}

func withTemporal(r *reader, _ string) {
	cert, _ := r.Certificate()
	r.config, r.vars = r.config+temporaltest.Start(r.T).Config(), append(r.vars, "SSL_CERT_FILE="+cert)
}

func withProxy(r *reader, _ string) {
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: proc.Getenv(r.vars, "ADDRESS")}))
	r.T.Cleanup(proxy.Close)
	cert, _ := r.Certificate()
	r.vars = append(r.vars, "PROXY="+proxy.URL, "SSL_CERT_FILE="+cert)
}
