package browser

import (
	"errors"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/pool/temporaltest"
	"github.com/rondo/rondo/internal/rondotest"
)

type answer struct {
	status  int
	header  http.Header
	cookies []*http.Cookie
	body    string
}

// send makes a request with headers given as pairs.
func send(t *testing.T, method, address string, headers ...string) answer {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host, req.Close = req.Header.Get("Host"), true
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{res.StatusCode, res.Header, res.Cookies(), string(body)}
}

type session struct{ base, cookie, key string }

func (s session) both(more ...string) []string {
	return append([]string{"Cookie", s.cookie, "Rondo-Key", s.key}, more...)
}

func signIn(t *testing.T, link string) session {
	t.Helper()
	got := send(t, "GET", link)
	key := regexp.MustCompile(`name="key" content="([^"]+)"`).FindStringSubmatch(got.body)
	if got.status != http.StatusOK || len(got.cookies) != 1 || key == nil {
		t.Fatalf("signing in gave %+v", got)
	}
	c := got.cookies[0]
	if !c.HttpOnly || c.SameSite != http.SameSiteStrictMode {
		t.Errorf("the cookie is %s", c)
	}
	return session{baseOf(link), c.Name + "=" + c.Value, html.UnescapeString(key[1])}
}

func TestOnlyASignedInPageOfThisSiteGetsIn(t *testing.T) {
	f := rondotest.New(t, nil)
	f.Rondo(0, "until", "Private plans", "--draft", "--agent", "cmd:true")
	link := signInLink(f)
	send(t, "HEAD", link)
	s := signIn(t, link)
	if again := send(t, "GET", link); again.status != http.StatusUnauthorized || len(again.cookies) > 0 {
		t.Errorf("the link worked twice: %+v", again)
	}
	remove := "/loops/" + show(f, "private-plans").ID + "/remove"

	for _, c := range []struct {
		name, method, path string
		headers            []string
		status             int
	}{
		{"nothing", "GET", "/", nil, 401},
		{"the cookie alone, which gets an empty shell", "GET", "/", []string{"Cookie", s.cookie}, 200},
		{"the cookie and a guess", "GET", "/", []string{"Cookie", s.cookie, "Rondo-Key", "guess"}, 401},
		{"the cookie alone, acting", "POST", remove, []string{"Cookie", s.cookie}, 401},
		{"the key alone", "GET", "/", []string{"Rondo-Key", s.key}, 401},
		{"another name for this host", "GET", "/", s.both("Host", "rebound.example"), 403},
		{"another port of this host", "POST", remove, s.both("Origin", "http://127.0.0.1:3000"), 403},
		{"a session in place of a token", "POST", api.Prefix + "loops.list", s.both(), 401},
		{"no token, for the document", "GET", api.Prefix + "openapi.json", nil, 401},
		{"no token, for the metrics", "GET", "/metrics", nil, 401},
	} {
		if got := send(t, c.method, s.base+c.path, c.headers...); got.status != c.status || strings.Contains(got.body, "Private plans") {
			t.Errorf("%s: status %d, want %d and no loop in %.200q", c.name, got.status, c.status, got.body)
		}
	}
	got := send(t, "GET", s.base+"/", s.both("Origin", s.base)...)
	if policy := got.header.Get("Content-Security-Policy"); !strings.Contains(got.body, "Private plans") ||
		!strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("with both halves: status %d, policy %q", got.status, policy)
	}

	bearer := []string{"Authorization", "Bearer " + f.Sh(`cat "$RONDO_HOME/token"`)}
	got = send(t, "GET", s.base+"/metrics", bearer...)
	if !strings.Contains(got.body, "\n"+`rondo_loops{kind="goal",state="planning",reason=""} 1`+"\n") {
		t.Errorf("the metrics are\n%s", got.body)
	}
	if got := send(t, "GET", s.base+api.Prefix+"openapi.json", bearer...); !strings.Contains(got.body, `"operationId":"server.await"`) {
		t.Errorf("the document is %.300s", got.body)
	}
}

func TestSessionsEndWithTheirToken(t *testing.T) {
	f := rondotest.New(t, nil)
	base := signIn(t, signInLink(f)).base
	var made api.NewToken
	f.JSON(&made, 0, "token", "create", "reviewer")
	s := signIn(t, f.Sh("RONDO_SERVER="+base+" RONDO_TOKEN="+made.Token+" rondo web 2>/dev/null"))
	if got := send(t, "POST", base+"/settings?run_slots=9", s.both()...); !strings.Contains(got.body, "own user") {
		t.Errorf("a named token changed the settings: %+v", got)
	}
	f.Rondo(0, "token", "revoke", "reviewer")
	f.Rondo(0, "token", "create", "reviewer")
	if got := send(t, "GET", base+"/", s.both()...); got.status != http.StatusUnauthorized {
		t.Errorf("after its token was revoked, a session gets %d", got.status)
	}
}

func TestSessionsEndWhenThePortIsLost(t *testing.T) {
	f := rondotest.New(t, nil)
	s := signIn(t, signInLink(f))
	f.Rondo(0, "server", "stop")
	other, err := net.Listen("tcp", strings.TrimPrefix(s.base, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	if got := send(t, "GET", signIn(t, signInLink(f)).base+"/", s.both()...); got.status != http.StatusUnauthorized {
		t.Errorf("a session that the port's new owner could have seen gets %d", got.status)
	}
}

func TestServingBehindAProxy(t *testing.T) {
	const public = "https://rondo.example"
	f, address := rondotest.New(t, nil), temporaltest.FreeAddress(t)
	f.Rondo(2, "serve", "--url", public+"/under")
	serve := f.Command("rondo", "serve", "--listen", address, "--url", public)
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(f.Close(), serve.Wait()) })
	if !rondotest.Eventually(func() bool { return strings.Contains(f.Rondo(0, "server", "status"), "Running") }) {
		t.Fatal("the server did not start")
	}
	path, named := strings.CutPrefix(signInLink(f), public)
	got := send(t, "GET", "http://"+address+path, "Host", "rondo.example", "Origin", public)
	if !named || len(got.cookies) != 1 || !got.cookies[0].Secure {
		t.Errorf("signing in at %s gave %d and %v", path, got.status, got.cookies)
	}
}

func TestTheLinkIsOnNoCommandLine(t *testing.T) {
	f := rondotest.New(t, nil)
	for _, opener := range []string{"xdg-open", "open"} {
		f.Write("bin/"+opener, "#!/bin/sh\n{ echo \"$@\"; cat \"$1\"; } >"+f.Root+"/out/part && mv "+f.Root+"/out/part "+f.Root+"/out/opened\n")
	}
	link, err := url.Parse(f.Rondo(0, "web"))
	var opened string
	if err != nil || !rondotest.Eventually(func() bool { opened = f.Sh("cat ../out/opened 2>/dev/null; true"); return opened != "" }) {
		t.Fatalf("no browser was opened: %v", err)
	}
	words, page, _ := strings.Cut(opened, "\n")
	if code := link.Query().Get("code"); strings.Contains(words, code) || !strings.Contains(page, code) {
		t.Errorf("the browser was given %q, which holds %q", words, page)
	}
}

func TestWhatAgentsWriteStaysText(t *testing.T) {
	const markup = `<img src=x id=planted> ![a](http://images.example/a.png) [b](javascript:void)`
	f := almanac(t)
	agent := f.Write("marker.sh", "echo '"+markup+"' | tee '<b id=planted>.go' .rondo/PROGRESS.md")
	f.Rondo(0, "until", markup, "--name", "<i id=planted>", "--agent", "cmd:sh "+agent, "--check", "cat '<b id=planted>.go'")
	b, at := open(t, f), "/loops/"+show(f, "<i id=planted>").ID
	for _, path := range []string{"/", "/board", at, at + "/changes", at + "/edit", at + "/steps/build-1", at + "/steps/round-1"} {
		b.goTo(path)
		eval[bool](b, "person.whole()")
		b.see("id=planted>")
		if found := eval[string](b, `document.querySelector("#planted, img, [href^=javascript]")?.outerHTML ?? ""`); found != "" {
			t.Errorf("%s holds %s", path, found)
		}
	}
}
