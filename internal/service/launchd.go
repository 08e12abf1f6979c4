package service

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

const label = "dev.rondo.server"

func launchd(home string) manager {
	path := filepath.Join(home, "Library", "LaunchAgents", label+".plist")
	domain := fmt.Sprintf("gui/%d", os.Getuid())
	target := domain + "/" + label
	return manager{
		path:    path,
		render:  plist,
		start:   [][]string{{"launchctl", "enable", target}, {"launchctl", "bootstrap", domain, path}},
		stop:    []string{"launchctl", "bootout", target},
		query:   []string{"launchctl", "print", target},
		running: "state = running",
		reload:  true,
	}
}

// The server is restarted only after a failure, so that a stop stays a stop.
// As an Interactive process its builds are not throttled.
const plistFormat = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array><string>%s</string><string>serve</string></array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ProcessType</key><string>Interactive</string>
	<key>ExitTimeOut</key><integer>90</integer>
	<key>StandardOutPath</key><string>%s</string>
	<key>StandardErrorPath</key><string>%[4]s</string>
</dict>
</plist>
`

func plist(program, log string, vars []variable) (string, error) {
	var env strings.Builder
	for _, v := range vars {
		fmt.Fprintf(&env, "\t\t<key>%s</key><string>%s</string>\n", v.name, html.EscapeString(v.value))
	}
	return fmt.Sprintf(plistFormat, label, html.EscapeString(program), env.String(), html.EscapeString(log)), nil
}
