package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSetKeepsTheRestOfTheFile(t *testing.T) {
	for _, tc := range []struct{ before, key, value, after string }{
		{"", "queue.auto", "false", "queue:\n  auto: false\n"},
		{"# mine", "run_slots", "4", "# mine\nrun_slots: 4\n"},
		{"# a\nqueue:\n    # b\n    auto: true # c\n\n# d\nrun_slots:   4\n", "queue.auto", "false",
			"# a\nqueue:\n    # b\n    auto: false # c\n\n# d\nrun_slots:   4\n"},
		{"queue:\n    slots: 2\n\n# d\nrun_slots: 4\n", "queue.auto", "false", "queue:\n    slots: 2\n    auto: false\n\n# d\nrun_slots: 4\n"},
		{"queue:\nrun_slots: 4\n", "queue.slots", "1", "queue:\n  slots: 1\nrun_slots: 4\n"},
		{"queue: {slots: 2} # c\n", "queue.auto", "false", "queue: # c\n  slots: 2\n  auto: false\n"},
		{"profiles: {judge: {agent: codex}, build: {model: 'a'}}\n", "profiles.judge.model", "o",
			"profiles:\n  judge:\n    agent: codex\n    model: o\n  build: {model: 'a'}\n"},
		{"notices:\n  command: |\n    a\n    b\n  desktop: no\n", "notices.command", "c #\nagent: x",
			"notices:\n  command: \"c #\\nagent: x\"\n  desktop: no\n"},
		{"limit_patterns:\n- a\n- b\ndaily_budget: 5\n", "limit_patterns", "", "daily_budget: 5\n"},
		{"daily_budget: 5 # c\n", "daily_budget", "", "# c\n"},
		{"run_slots: 4\n", "queue.slots", "", "run_slots: 4\n"},
	} {
		path := write(t, filepath.Join(t.TempDir(), "config.yaml"), tc.before)
		err := Open(path).Set(map[string]string{tc.key: tc.value})
		got, _ := os.ReadFile(path)
		same(t, string(got), err, tc.after)
	}
}

func TestSetSavesAllOrNothingThroughALink(t *testing.T) {
	dir := t.TempDir()
	target, link := write(t, filepath.Join(dir, "dotfiles", "rondo.yaml"), "run_slots: 4\n"), filepath.Join(dir, "config.yaml")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	f := Open(link)
	for key, want := range map[string]string{
		"queue.slots": "1 or more", "queue.slot": "nearest", "a\nb": "not a setting", "run_slots.x": "each line",
	} {
		refused(t, key, f.Set(map[string]string{"daily_budget": "5", key: "0"}), want)
	}
	err := f.Set(map[string]string{"telegram.token": "1:a", "telegram.allowed_users": "7"})
	got, _ := os.ReadFile(target)
	same(t, string(got), err, "run_slots: 4\ntelegram:\n  allowed_users: 7\n  token: 1:a\n")
	c, err := f.Current()
	same(t, c.Telegram.Token, err, "1:a")
}

func TestSetCitesOnlyLinesThatAreInTheFile(t *testing.T) {
	for _, tc := range []struct{ file, key, value, want string }{
		{"run_slots: 4\n", "daily_budget", "lots", `daily_budget: "lots" is not an amount; write plain digits, like 5 or 2.50`},
		{"run_slots: 4\n", "queue.max_attention", "0", "queue.max_attention: must be 1 or more"},
		{"run_slots: 0\n", "run_slots", "-1", "run_slots: must be 1 or more"},
		{"queue:\n  auto: true\nrun_slots: 0\n", "queue.slots", "2", "config.yaml, line 3: run_slots: must be 1 or more"},
	} {
		dir := t.TempDir()
		err := Open(write(t, filepath.Join(dir, "config.yaml"), tc.file)).Set(map[string]string{tc.key: tc.value})
		if got := strings.TrimPrefix(fmt.Sprint(err), dir+"/"); got != tc.want {
			t.Errorf("setting %s to %s gives %q, want %q", tc.key, tc.value, got, tc.want)
		}
	}
}
