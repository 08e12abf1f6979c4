package pool

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// registeredBuild is a build with a hidden file that waits for a worker, whom the test plays.
func registeredBuild(t *testing.T) (*Executor, *remoteStep, *gittest.Repo, func(token string) serverClient) {
	x, url := serve(t, "")
	repo := gittest.New(t, gittest.Files{"open": "plain", "hidden": "the walrus"})
	f := &remoteStep{sink: func(transcript.Entry) {}, path: x.recordPath("l", "l.1"), Step: step.Step{
		ID: "l.1", Loop: "l", Project: repo.Dir, Commit: repo.Head(), Root: repo.Head(), Token: "agent's", Env: []string{"KEY=private"},
		Seal: loop.Seal{Hidden: []string{"hidden"}, Originals: repo.Head()}, Copy: []string{"hidden", "open"},
		Turn: &step.Turn{Role: spec.RoleBuild, Ref: "refs/rondo/l/1", Subject: "build", NextToken: "next"},
	}}
	if err := x.register(t.Context(), f); err != nil {
		t.Fatal(err)
	}
	return x, f, repo, func(token string) serverClient {
		c := newServerClient(url+prefix+"steps/l/l.1", 1)
		c.url, c.token = c.url+"/", token
		return c
	}
}

func TestOnlyTheFirstClaimHoldsAStep(t *testing.T) {
	x, f, _, as := registeredBuild(t)
	code, passed := f.record.Code, delivery{Final: true, Result: loop.Result{End: loop.EndFinished}}
	expect := func(token, name string, message any, want error) {
		t.Helper()
		if err := as(token).post(t.Context(), name, message, nil, nil); !errors.Is(err, want) {
			t.Errorf("%s with the token %q: got %v, want %v", name, token, err, want)
		}
	}
	others := func() {
		t.Helper()
		for _, token := range []string{"", f.Token, code, x.workerToken(), string(x.Key), "rival"} {
			expect(token, "code", packRequest{}, errNotHolder)
			expect(token, "log", batch{}, errNotHolder)
			expect(token, "deliver", passed, errNotHolder)
		}
	}
	others()
	expect("rival", "claim", claim{Code: "guess"}, errNotHolder)
	expect("first", "claim", claim{Code: code}, nil)
	expect("first", "claim", claim{Code: code}, nil)
	expect("rival", "claim", claim{Code: code}, errNotHolder)
	others()

	// The claim outlasts the server, and not the step.
	x.unregister(f)
	expect("first", "log", batch{}, errRetryLater)
	f = &remoteStep{Step: f.Step, sink: f.sink, path: f.path}
	f.Rejoin = true
	if err := x.register(t.Context(), f); err != nil {
		t.Fatal(err)
	}
	expect("rival", "claim", claim{Code: code}, errNotHolder)
	spent := transcript.Entry{Kind: transcript.Spent, Usage: spec.Usage{Tokens: 7}}
	expect("first", "log", batch{1, []transcript.Entry{spent}}, nil)
	if r := f.end(loop.EndLost, "gone"); r.Usage.Tokens != 7 {
		t.Errorf("a lost step's spending is forgotten: %+v", r)
	}
	expect("first", "deliver", passed, errNotHolder)
}

func TestABuildIsSentNothingHidden(t *testing.T) {
	_, f, repo, as := registeredBuild(t)
	var (
		raw bytes.Buffer
		o   assignment
	)
	err := as("w").post(t.Context(), "claim", claim{Code: f.record.Code}, nil,
		func(r io.Reader) error { return decodeInto(&o)(io.TeeReader(r, &raw)) })
	if err != nil {
		t.Fatal(err)
	}
	for _, unwanted := range []string{repo.Head(), "private", "next"} {
		if strings.Contains(raw.String(), unwanted+`"`) {
			t.Errorf("the order holds %q: %s", unwanted, &raw)
		}
	}
	if len(o.Copies) != 1 || o.Copies[0].Path != "open" {
		t.Errorf("copies: %+v", o.Copies)
	}

	m := mirrorAt(filepath.Join(t.TempDir(), "mirror"))
	err = errors.Join(m.prepare(t.Context(), o), m.receive(t.Context(), o, func(w packRequest, take func(io.Reader) error) error {
		w.Have = append(w.Have, "--not", repo.Head()+"\n"+repo.Head())
		return as("w").post(t.Context(), "code", w, nil, take)
	}))
	objects, _ := m.repo.Run(t.Context(), "cat-file", "--batch-all-objects", "--batch")
	if err != nil || !strings.Contains(objects, "plain") || strings.Contains(objects, "walrus") {
		t.Errorf("%v; the mirror holds:\n%s", err, objects)
	}
}

func TestOnlyWhatIsNewTravels(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": "1", "b": "2"})
	old := repo.Head()
	repo.Commit("Change one file", gittest.Files{"b": "3"})
	var packed bytes.Buffer
	if err := pack(t.Context(), mirrorAt(repo.Dir).repo, &packed, []string{repo.Head()}, []string{old}); err != nil {
		t.Fatal(err)
	}
	if count := packed.Bytes()[11]; count != 3 {
		t.Errorf("the pack has %d objects, want a commit, a tree and a file", count)
	}
}

func TestALogKeepsItsEndWhileTheServerIsAway(t *testing.T) {
	var o outbox
	for range 200 {
		o.write(transcript.Entry{Kind: transcript.Output, Text: strings.Repeat("x", 50_000)})
	}
	o.write(transcript.Entry{Kind: transcript.Output, Text: "end"})
	size, entries := o.size, o.empty()
	if size > maxBacklog || entries[0].Kind != transcript.Notice || entries[len(entries)-1].Text != "end" {
		t.Errorf("%d bytes held, from %.80q to %.80q", size, entries[0].Text, entries[len(entries)-1].Text)
	}
}

func TestAWorkerClearsOnlyItsOwnOldFolders(t *testing.T) {
	h, err := newWorker(WorkerOptions{Home: home.At(t.TempDir()), Pool: "p", Slots: 1})
	if err != nil {
		t.Fatal(err)
	}
	h.local = step.NewLocal(h.Home, "unix:/nowhere")
	tree := func(id string) string { return filepath.Join(h.Home.Trees(), id) }
	old, others, fresh, unused := tree(h.loopPrefix()+"old"), tree("servers"), tree(h.loopPrefix()+"fresh"), filepath.Join(h.dir, "unused")
	for _, dir := range []string{old, others, fresh, unused} {
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, time.Time{}, time.Now().Add(-2*mirrorLife))); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(touch(fresh), h.cleanUp(t.Context())); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]bool{old: false, unused: false, others: true, fresh: true} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: kept is %v, want %v", dir, err == nil, want)
		}
	}
}

func TestAWorkerHoldsItsCachesToTheLimit(t *testing.T) {
	state := home.At(t.TempDir())
	if err := os.WriteFile(state.Config, []byte("cache_limit_gb: 0.0000025\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	h, err := newWorker(WorkerOptions{Home: state, Pool: "p", Slots: 1})
	if err != nil {
		t.Fatal(err)
	}
	h.local = step.NewLocal(h.Home, "unix:/nowhere")
	// Each takes up 1,000 bytes, and each is a day older than the one before.
	dirs := []string{state.Caches("a") + "/work", state.Caches("b") + "/rounds", state.Caches("a") + "/rounds", state.Trash() + "/left"}
	for age, dir := range dirs {
		used := time.Now().AddDate(0, 0, -age)
		err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/package", make([]byte, 1000), 0o600),
			os.Chtimes(dir+"/package", used, used), os.Chtimes(dir, used, used))
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := h.cleanUp(t.Context()); err != nil {
		t.Fatal(err)
	}
	for i, dir := range dirs {
		if kept := home.Exists(dir); kept != (i < 2) {
			t.Errorf("%s: kept is %v", dir, kept)
		}
	}
	if left, _ := os.ReadDir(state.Trash()); len(left) > 0 {
		t.Errorf("the trash holds %v", left)
	}
}
