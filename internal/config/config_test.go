package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rondo/rondo/internal/spec"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func same[T any](t *testing.T, got T, err error, want T) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func refused(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80q: got error %v, want one with %q", input, err, want)
	}
}

func TestNoSettingsGiveTheDefaults(t *testing.T) {
	got, err := Load(filepath.Join(t.TempDir(), "missing.yaml"))
	same(t, got, err, Default())
	for _, text := range []string{"", "# nothing\n", "---\n", "queue:\n  # slots: 9\n"} {
		got, err := parse("config.yaml", text)
		same(t, got, err, Default())
	}
}

func TestSettings(t *testing.T) {
	got, err := parse("/etc/rondo/config.yaml", `
agent: Mine
effort: HIGH
agents: {Mine: "CMD:./Run"}
env_file: env
queue: {auto: Off, slots: 010}
daily_budget: 2.50
limit_patterns: out of tokens
notices:
  webhook: {url: "https://example.com/x", shape: Slack}
telegram: {token: "1:a", allowed_users: 7}
temporal: {address: "example.com:7233", api_key: k}
`)
	want := Default()
	want.Profile = spec.Profile{Agent: "mine", Effort: "high"}
	want.Agents = map[string]string{"mine": "cmd:./Run"}
	want.EnvFile = "/etc/rondo/env"
	want.Queue.Auto, want.Queue.Slots = false, 10
	want.DailyBudget = new(2.5)
	want.LimitPatterns = []string{"out of tokens"}
	want.Notices.Webhook = Webhook{URL: "https://example.com/x", Shape: ShapeSlack}
	want.Telegram.Token, want.Telegram.AllowedUsers = "1:a", []int64{7}
	want.Temporal.Address, want.Temporal.APIKey, want.Temporal.TLS = "example.com:7233", "k", true
	same(t, got, err, want)
}

func TestWrongSettings(t *testing.T) {
	for text, want := range map[string]string{
		"\nqueue:\n  slot: 2":                   `line 3: queue: unknown key "slot"; the nearest valid one is "slots"`,
		"\nqueue:\n  slots: 0":                  "line 3: queue.slots: must be 1 or more",
		"daily_budget:":                         "has no value",
		"daily_budget: 0":                       "above zero",
		"daily_budget: .inf":                    "not an amount",
		"daily_budget: 1,50":                    "not an amount",
		"agent: clod":                           "choose from claude, codex",
		"agents: {claude: 'cmd:x'}":             "built-in",
		"agents: {a: x}":                        "acp:COMMAND or cmd:COMMAND",
		"agents: {a: 'cmd:x', A: 'cmd:y'}":      "twice",
		"limit_patterns: ['(']":                 "missing closing )",
		"limit_patterns: ['a|']":                "matches every error",
		"telegram: {token: x}":                  "allowed_users",
		"temporal: {tls: true}":                 "needs an address",
		"temporal: {address: a, cert_file: c}":  "both cert_file and key_file",
		"notices: {webhook: {url: example}}":    "https://",
		"destinations: {db: {create: x}}":       "both create and remove",
		"run_slots: 1\nrun_slots: 2":            "give each key once",
		"run_slots: 1\n---\nrun_slots: 2":       "second YAML document",
		"queue:\n\tslots: 2":                    "not tabs",
		"agent: " + strings.Repeat("[", 1000):   "nested too deeply",
		strings.Repeat("a: 1\n", maxTokens/3+1): "too many settings",
	} {
		_, err := parse("config.yaml", text)
		refused(t, text, err, want)
	}
}

func TestAProjectOnlyChoosesByName(t *testing.T) {
	c, root := Default(), t.TempDir()
	c.Agents = map[string]string{"mine": "cmd:true"}
	path := write(t, filepath.Join(root, ".rondo", "config.yaml"), "agent: mine")
	got, err := c.Project(root)
	same(t, got.Agent, err, "mine")
	for text, want := range map[string]string{
		"agent: cmd:true":                        "cannot name a command",
		"profiles: {judge: {agent: 'ACP:true'}}": "cannot name a command",
		"agents: {a: 'cmd:true'}":                "unknown key",
		"notices: {command: 'true'}":             "unknown key",
		"model: --help":                          "one word",
		"effort: $(true)":                        "one word",
	} {
		write(t, path, text)
		_, err := c.Project(root)
		refused(t, text, err, want)
	}
}

func TestResolve(t *testing.T) {
	const opus = "agent: claude\nmodel: opus\n"
	codex := spec.Spec{Profile: spec.Profile{Agent: "codex"}}
	for _, tc := range []struct {
		user, project string
		spec          spec.Spec
		want          string // prepare, build, judge
	}{
		{opus, "", spec.Spec{}, "claude/opus claude/opus claude/opus"},
		{opus, "agent: codex", spec.Spec{}, "codex/ codex/ codex/"},
		{opus, "", codex, "codex/ codex/ codex/"},
		{opus, "", spec.Spec{JudgeAgent: "codex", PrepareModel: "haiku"}, "claude/haiku claude/opus codex/"},
		{opus, "profiles: {build: {agent: codex, model: o}}", spec.Spec{}, "claude/opus codex/o codex/o"},
		{opus + "profiles: {judge: {model: haiku}}", "", spec.Spec{}, "claude/opus claude/opus claude/haiku"},
		{opus + "profiles: {judge: {model: haiku}}", "", codex, "codex/ codex/ codex/"},
		{opus + "profiles: {judge: {agent: gemini}}", "profiles: {judge: {agent: claude}}", codex, "codex/ codex/ claude/opus"},
	} {
		c, err := parse("config.yaml", tc.user)
		if err != nil {
			t.Fatal(err)
		}
		root := t.TempDir()
		write(t, filepath.Join(root, ".rondo", "config.yaml"), tc.project)
		project, err := c.Project(root)
		var got []string
		for _, role := range []spec.Role{spec.RolePrepare, spec.RoleBuild, spec.RoleJudge} {
			p := c.Resolve(role, tc.spec, project)
			got = append(got, p.Agent+"/"+p.Model)
		}
		same(t, strings.Join(got, " "), err, tc.want)
	}
}

func TestEnv(t *testing.T) {
	c := Config{EnvFile: filepath.Join(t.TempDir(), "env")}
	write(t, c.EnvFile, "\ufeff# keys\r\nexport A=1 # one\r\nB = \"x # y\"\r\n\r\nC='$d'\r\nD=\r\nE=a=b#c\r\nF= # none\r\n")
	got, err := c.Env()
	same(t, got, err, []string{"A=1", "B=x # y", "C=$d", "D=", "E=a=b#c", "F="})
	for text, want := range map[string]string{
		"\nPATH=$PATH:/secret": "line 2: PATH: nothing is expanded", "A='secret": "line 1", "secret": "NAME=value",
	} {
		write(t, c.EnvFile, text)
		_, err := c.Env()
		refused(t, text, err, want)
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error quotes the value: %v", err)
		}
	}
}

func TestCurrentFollowsTheFileAndKeepsTheLastGoodSettings(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "config.yaml"), "run_slots: 4")
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	f := Open(path)
	for _, next := range []struct {
		slots int
		text  string
	}{{4, "run_slots: 5"}, {5, "run_slots: 6"}, {6, "run_slots: x"}} {
		c, err := f.Current()
		same(t, c.RunSlots, err, next.slots)
		write(t, path, next.text)
	}
	if c, err := f.Current(); err == nil || c.RunSlots != 6 {
		t.Errorf("got %d slots and error %v, want 6 and an error", c.RunSlots, err)
	}
}

func TestMachineZone(t *testing.T) {
	link := filepath.Join(t.TempDir(), "localtime")
	if err := os.Symlink("/var/db/timezone/zoneinfo/Asia/Tokyo", link); err != nil {
		t.Fatal(err)
	}
	for tz, want := range map[string]string{"": "UTC", "Europe/Madrid": "Europe/Madrid", ":" + link: "Asia/Tokyo"} {
		t.Setenv("TZ", tz)
		got, err := MachineZone()
		same(t, got, err, want)
	}
	t.Setenv("TZ", "XYZ-3")
	_, err := MachineZone()
	refused(t, "XYZ-3", err, "tz: this machine")
}

func TestAFileThatComesAndGoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	f := Open(path)
	want := func(slots int) {
		t.Helper()
		for range 2 {
			if c, err := f.Current(); c.RunSlots != slots || err != nil {
				t.Fatalf("got %d slots, %v; want %d", c.RunSlots, err, slots)
			}
		}
	}
	want(Default().RunSlots)
	if err := os.WriteFile(path, []byte("run_slots: 17\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	want(17)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	want(Default().RunSlots)
}
