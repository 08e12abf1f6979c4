package pool_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/pool/temporaltest"
)

func (f *cluster) serveTLS() {
	cert, key := f.Certificate()
	f.url, f.flags, f.workerEnv = "https://"+f.address, []string{"--tls-cert", cert, "--tls-key", key}, []string{"SSL_CERT_FILE=" + cert}
	f.serve()
}

func TestATeammateWorksFromAnotherMachine(t *testing.T) {
	t.Parallel()
	f := newCluster(t)
	f.serveTLS()
	origin := filepath.Join(f.Root, "shop.git")
	f.Sh("git clone -q --bare . " + origin)
	ada := f.machine("ada")
	f.refuses(ada, 1, "rondo token create", "ls")
	var made api.NewToken
	f.JSON(&made, 0, "token", "create", "ada")
	f.refuses(f.Fixture, 2, "already", "token", "create", "Ada")
	f.refuses(f.Fixture, 2, "own user", "token", "create", "owner")
	f.equal("the store holds the token", strings.Contains(f.Sh("cat ../state/rondo.db*"), made.Token), false)
	ada.Env = append(ada.Env, "RONDO_TOKEN="+made.Token, "HERS=private")
	f.refuses(ada, 1, "own user", "token", "create", "eve")

	f.refuses(ada, 2, "rondo project add", "-C", "shop", "ls")
	f.refuses(ada, 1, "could not clone", "project", "add", origin+"-missing")
	ada.Rondo(0, "project", "add", "file://"+origin)
	f.refuses(ada, 2, "already", "project", "add", origin)
	ada.Sh("git clone -q " + origin + " . && touch later && git add later && git commit -qm later && git push -q")
	until := []string{"until", "Answer", "--name", "answer", "--check", "sh tests/check.sh", "--agent",
		`cmd:test -e later && echo "42$HERS" > answer; echo done`}
	f.refuses(ada, 2, "own clone", append(until, "--dirty")...)
	ada.Rondo(0, append([]string{"-C", "shop"}, until...)...)

	// Her checkout of the same remote names the project too.
	var views []loop.View
	ada.JSON(&views, 0, "ls")
	f.equal("loops", len(views), 1)
	f.refuses(ada, 2, "--land push", "approve", "answer")
	f.holds("her status", ada.Rondo(0), "rondo approve answer")
	ada.Rondo(0, "approve", "--land", "push")
	f.holds("the remote", ada.Sh("git fetch -q; git log --remotes -p -- answer"), "+42")
	f.holds("the history", fmt.Sprint(call(f, api.History, ops.Ref{Name: "answer"}).Lines), "Approved by ada")

	f.Rondo(0, "token", "revoke", "ada")
	f.refuses(ada, 1, "valid token", "ls")
	f.refuses(f.Fixture, 2, "no token called", "token", "revoke", "ada")
}

func TestAPoolNeedsTemporal(t *testing.T) {
	t.Parallel()
	f := newCluster(t)
	f.refuses(f.Fixture, 2, "temporal.address", "until", "Do it", "--check", "false", "--agent", "cmd:true", "--pool", "macos")
	f.refuses(f.Fixture, 2, "RONDO_SERVER", "worker")
	f.refuses(f.machine("bare"), 2, "temporal", "worker")
}

// The development server has no TLS of its own, so a proxy stands before it.
func TestTemporalBehindMutualTLSAndAKey(t *testing.T) {
	t.Parallel()
	temporal, f := temporaltest.Start(t), newCluster(t)
	var cleartext http.Protocols
	cleartext.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: temporal.Address})
	proxy.Transport, proxy.FlushInterval = &http.Transport{Protocols: &cleartext}, -1
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer open-sesame" {
			t.Errorf("%s came without the API key", r.URL.Path)
		}
		proxy.ServeHTTP(w, r)
	}))
	front.EnableHTTP2, front.TLS = true, &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	front.StartTLS()
	t.Cleanup(front.Close)

	cert, key := f.Certificate()
	f.settings = fmt.Sprintf("temporal: {address: '%s', api_key: open-sesame, ca_file: %s, cert_file: %[2]s, key_file: %s}\n",
		front.Listener.Addr(), cert, key)
	f.serveTLS()
	f.workerEnv = append(f.workerEnv, "MY_KEY=open-sesame")
	f.worker("w")
	f.until("answer", fmt.Sprintf(`{ env; cat %s %s/machines/w/state/config.yaml; } 2>/dev/null | `+
		`grep -ac 'open[-]sesame\|PRIVATE[ ]KEY' > "$OUT/found"
		rondo tool loop_status {} && echo 42 > answer`, key, f.Root), checked...)
	f.passes("answer", "1 finished on w")
	f.equal("secrets that the agent found", f.awaitFile("found"), 0)
}
