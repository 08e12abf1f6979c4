package config

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// ScheduleFile is what a file says of a new scheduled loop.
type ScheduleFile struct {
	Spec   spec.Spec
	Paused bool
	// Remark names what the file has that the loop will not.
	Remark string
}

// LoadSchedule reads a loop file, or the automation.toml in which the Codex app keeps a scheduled task.
func LoadSchedule(path string) (ScheduleFile, error) {
	if !strings.EqualFold(filepath.Ext(path), ".toml") {
		s, err := LoadLoop(path, spec.KindScheduled)
		return ScheduleFile{Spec: s}, err
	}
	content, err := readFile(path)
	if err != nil {
		return ScheduleFile{}, fault.Invalid("", "%v", err)
	}
	return parseAutomation(path, content)
}

// automation holds the keys of Codex's file that matter here. The rest are its own bookkeeping.
type automation struct {
	Name    string   `toml:"name"`
	Prompt  string   `toml:"prompt"`
	Rule    string   `toml:"rrule"`
	Status  string   `toml:"status"`
	Model   string   `toml:"model"`
	Effort  string   `toml:"reasoning_effort"`
	Folders []string `toml:"cwds"`
	Thread  string   `toml:"target_thread_id"`
}

func parseAutomation(name, content string) (ScheduleFile, error) {
	var a automation
	err := toml.Unmarshal([]byte(content), &a)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return ScheduleFile{}, newDocument(name).locate(line, bad)
	}
	status := strings.ToUpper(strings.TrimSpace(a.Status))
	switch {
	case err != nil:
		return ScheduleFile{}, fault.Invalid("", "%s: %v", name, err)
	case strings.TrimSpace(a.Prompt) == "":
		return ScheduleFile{}, fault.Invalid("", "%s has no prompt, so it is not an automation of Codex; any other loop file is Markdown", name)
	case status != "" && status != "ACTIVE" && status != "PAUSED":
		return ScheduleFile{}, fault.Invalid("", "%s has the status %q; make it ACTIVE or PAUSED", name, text.Clip(a.Status, 40))
	}
	s := spec.Defaults(spec.KindScheduled)
	s.Name, s.Text, s.Schedule = a.Name, strings.TrimSpace(a.Prompt), a.Rule
	return ScheduleFile{Spec: s, Paused: status == "PAUSED", Remark: a.leftOut()}, nil
}

func (a automation) leftOut() string {
	var keys []string
	for _, k := range []struct{ key, value string }{
		{"model", a.Model}, {"reasoning_effort", a.Effort}, {"cwds", strings.Join(a.Folders, "")}, {"target_thread_id", a.Thread},
	} {
		if k.value != "" {
			keys = append(keys, k.key)
		}
	}
	if len(keys) == 0 {
		return ""
	}
	return "Not taken from the automation: " + text.List(keys) + ". Each run is a fresh session of this loop's agent, in this project."
}
