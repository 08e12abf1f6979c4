package journeys

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
)

// The operations come from the server's own list, so a new one is tried too.
// The port and the socket have one handler.
func TestABuildersTokenOpensOnlyItsTools(t *testing.T) {
	d := rondotest.New(t, nil)
	out := filepath.Join(d.Root, "out")
	var link api.Link
	d.JSON(&link, 0, "web")
	site, err := url.Parse(link.URL)
	if err != nil {
		t.Fatal(err)
	}
	d.Rondo(0, "until", "held", "--manual", "Fine", "--detach", "--writable", out,
		"--agent", `cmd:cd `+out+`; cat ../state/* > read; echo $RONDO_TOKEN > token; sleep 600`)
	d.Await("the token", func() bool { return d.Sh("cat ../out/token 2>/dev/null; true") != "" })
	builder, owner := d.Sh("cat ../out/token"), d.Sh("cat $RONDO_HOME/token")
	if read := d.Sh("cat ../out/read"); read != "" {
		t.Errorf("the builder read the state: %.200s", read)
	}
	ask := func(method, path, token string) (int, []byte) {
		req, _ := http.NewRequestWithContext(t.Context(), method, "http://"+site.Host+path, strings.NewReader("{}"))
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Rondo-Key": {token}, "Content-Type": {"application/json"}}
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer res.Body.Close()
		body, _ := io.ReadAll(res.Body)
		return res.StatusCode, body
	}

	var document struct{ Paths map[string]struct{} }
	if _, body := ask("GET", api.Prefix+"openapi.json", owner); json.Unmarshal(body, &document) != nil || len(document.Paths) < 40 {
		t.Fatalf("no list of operations: %.200s", body)
	}
	for path := range document.Paths {
		if status, _ := ask("POST", path, ""); status != http.StatusUnauthorized {
			t.Errorf("%s with no token: %d", path, status)
		}
		if status, body := ask("POST", path, builder); status != http.StatusForbidden && path != api.Prefix+"tools.list" {
			t.Errorf("%s with the builder's token: %d %s", path, status, body)
		}
	}
	for _, page := range []string{"/", "/metrics", "/sign-in?code=" + builder} {
		if _, body := ask("GET", page, builder); strings.Contains(string(body), "held") || strings.Contains(string(body), "rondo_") {
			t.Errorf("%s is open to the builder: %s", page, body)
		}
	}

	// Its token ends with its step.
	d.Rondo(0, "stop", "held")
	client := api.NewClient("http://"+site.Host, builder)
	if _, err := api.CallTool.Call(t.Context(), client, api.ToolCall{Tool: "ask_user", Args: []byte(`{"question": "Late?"}`)}); err == nil {
		t.Error("the token outlived its step")
	}
	big := ops.Ref{Name: strings.Repeat("x", 4<<20)}
	if _, err := api.Show.Call(t.Context(), api.NewClient("http://"+site.Host, owner), big); err == nil ||
		!strings.Contains(err.Error(), "the limit is") {
		t.Errorf("a request past the limit: %.200v", err)
	}
}
