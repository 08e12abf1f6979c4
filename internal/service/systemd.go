package service

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/rondo/rondo/internal/fault"
)

const unitName = "rondo.service"

func systemd(configDir string) manager {
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	return manager{
		path:    filepath.Join(configDir, "systemd", "user", unitName),
		render:  unit,
		start:   [][]string{systemctl("daemon-reload"), systemctl("enable", "--now", unitName)},
		stop:    systemctl("disable", "--now", unitName),
		query:   systemctl("is-active", unitName),
		running: "active",
	}
}

// KillMode=mixed signals only the server, so that it can save its steps' work.
// The colon before the program keeps a $ in its path from being expanded.
const unitFormat = `[Unit]
Description=Rondo: coding agents in loops

[Service]
ExecStart=%s serve
%sRestart=on-failure
RestartSec=10
KillMode=mixed

[Install]
WantedBy=default.target
`

func unit(program, _ string, vars []variable) (string, error) {
	if strings.ContainsAny(program, `"'\`) || strings.ContainsFunc(program, unicode.IsControl) {
		return "", fault.Refused("systemd cannot run %q, as its path holds a quote, a backslash or a control character; move rondo elsewhere",
			program)
	}
	var env strings.Builder
	for _, v := range vars {
		fmt.Fprintf(&env, "Environment=%s\n", unitQuote(v.name+"="+v.value))
	}
	return fmt.Sprintf(unitFormat, unitQuote(":"+program), env.String()), nil
}

func unitQuote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`, "\r", `\r`).Replace(text) + `"`
}
