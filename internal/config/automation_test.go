package config

import (
	"path/filepath"
	"testing"

	"github.com/rondo/rondo/internal/spec"
)

func TestCodexAutomation(t *testing.T) {
	const file = "\ufeffversion = 1\r\nname = \"Triage\"\r\nprompt = \"\"\"\r\nLook.\r\nThen say.\"\"\"\r\nstatus = \"PAUSED\"\r\n" +
		"rrule = \"RRULE:FREQ=DAILY\"\r\nmodel = \"m\"\r\ncreated_at = 1775741239482\r\n"
	got, err := LoadSchedule(write(t, filepath.Join(t.TempDir(), "automation.toml"), file))
	want := spec.Defaults(spec.KindScheduled)
	want.Name, want.Text, want.Schedule = "Triage", "Look.\nThen say.", "RRULE:FREQ=DAILY"
	same(t, got.Spec, err, want)
	if !got.Paused || got.Remark == "" {
		t.Errorf("got %+v, want it paused, with a remark on the model", got)
	}
	for content, want := range map[string]string{
		"[package]\nname = 'x'":            "has no prompt",
		"prompt = 'x'\nstatus = 'DELETED'": "ACTIVE or PAUSED",
		"prompt = 'x'\nrrule = FREQ=DAILY": "line 2",
	} {
		_, err := parseAutomation("automation.toml", content)
		refused(t, content, err, want)
	}
}

func TestSkillsLoadAndWorkflowsDoNot(t *testing.T) {
	got, err := readLoop("---\nname: triage\ndescription: >\n  Sorts issues.\n  Use it daily.\nmetadata:\n  version: 2\n---\nLook.")
	want := spec.Defaults(spec.KindGoal)
	want.Name, want.Text = "triage", "Look."
	same(t, got, err, want)

	for front, want := range map[string]string{
		"description: x\non:\n  schedule: daily": "GitHub Agentic Workflow",
		"\"on\": daily\nname: *x":                "GitHub Agentic Workflow",
		"safe-outputs:\n  create-issue:":         "GitHub Agentic Workflow",
		"allowed-tools: Read, Grep":              "permission",
	} {
		_, err := readLoop("---\n" + front + "\n---\nLook.")
		refused(t, front, err, want)
	}
}
