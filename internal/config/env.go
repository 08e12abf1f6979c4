package config

import (
	"regexp"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/fault"
)

var (
	envLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:export\s+)?([A-Za-z_]\w*)\s*=(?:\s*'([^']*)'|\s*"([^"]*)"|\s*([^\s'"#].*?)|(#.*?))?(?:\s+#.*)?$`)
	})
	envExpansion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\$[A-Za-z_{(]|`") })
)

// Env reads the env_file as NAME=value pairs. Its errors never quote a value.
func (c Config) Env() ([]string, error) {
	if c.EnvFile == "" {
		return nil, nil
	}
	text, err := readFile(c.EnvFile)
	if err != nil {
		return nil, fault.Invalid("env_file", "%v", err)
	}
	var env []string
	doc := newDocument(c.EnvFile)
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		m := envLine().FindStringSubmatch(line)
		if m == nil {
			return nil, doc.invalidAt(i+1, "", "expected NAME=value on one line, with any quotes closed")
		}
		name, literal, value := m[1], m[2], m[3]+m[4]+m[5]
		// A shell would expand it and systemd would not: either guess can be wrong.
		if envExpansion().MatchString(value) {
			return nil, doc.invalidAt(i+1, name,
				"nothing is expanded here; write the value out, or put it in single quotes to keep it as it is")
		}
		env = append(env, name+"="+literal+value)
	}
	return env, nil
}
