package config

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
)

// MachineZone returns the name of this machine's time zone, like Europe/Madrid.
// It is a name that gets stored, since "Local" would change as a laptop travels.
func MachineZone() (string, error) {
	if tz, ok := os.LookupEnv("TZ"); ok {
		return zoneName(strings.TrimPrefix(tz, ":"))
	}
	if _, err := os.Stat("/etc/localtime"); err != nil {
		return zoneName("")
	}
	name, err := zoneName("/etc/localtime")
	if text, readErr := readFile("/etc/timezone"); err != nil && readErr == nil {
		return zoneName(strings.TrimSpace(text))
	}
	return name, err
}

// zoneName reads what TZ may hold: nothing, a name, or the path of a zone file.
func zoneName(tz string) (string, error) {
	name := tz
	if tz == "" {
		return "UTC", nil
	}
	if filepath.IsAbs(tz) {
		if target, err := os.Readlink(tz); err == nil && !strings.Contains(tz, "zoneinfo/") {
			name = target
		}
		_, name, _ = strings.Cut(name, "zoneinfo/")
		name = strings.TrimPrefix(name, "posix/")
	}
	if _, err := time.LoadLocation(name); err != nil || name == "" || name == "Local" {
		return "", fault.Invalid("tz", "this machine's time zone (%s) has no name; give one, like Europe/Madrid", tz)
	}
	return name, nil
}
