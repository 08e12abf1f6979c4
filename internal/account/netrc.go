package account

import (
	"cmp"
	"regexp"
	"strings"
)

// Netrc is the account of ~/.netrc, which mixes the logins of package registries with those of git hosts and others.
const Netrc = "~/.netrc"

// These are where a person names the registries of the tools that read a netrc file.
var (
	registryFiles = []string{
		"$XDG_CONFIG_HOME/pip/pip.conf", "~/.pip/pip.conf", "/etc/pip.conf", "$XDG_CONFIG_HOME/uv/uv.toml", "$XDG_CONFIG_HOME/go/env",
	}
	registryVariable = regexp.MustCompile(`^(GOPROXY=|PIP_|UV_|POETRY_)`)
)

var (
	urlHost   = regexp.MustCompile(`https?://(?:[^\s/@]*@)?([\w.-]+)`)
	netrcWord = regexp.MustCompile(`(?m)^\s*#.*|"[^"]*"|\S+`)
)

// RegistryLogins returns the entries of the person's netrc file that are for their package
// registries. Read returns a file's text, or nothing.
func (p Person) RegistryLogins(read func(path string) []byte) string {
	var settings []string
	for _, file := range p.paths(registryFiles) {
		settings = append(settings, string(read(file)))
	}
	for _, pair := range p.Env {
		if registryVariable.MatchString(pair) {
			settings = append(settings, pair)
		}
	}
	registries := map[string]bool{}
	for _, found := range urlHost.FindAllStringSubmatch(strings.Join(settings, "\n"), -1) {
		registries[found[1]] = true
	}
	var kept strings.Builder
	for _, file := range p.paths([]string{cmp.Or(getenv(p.Env, "NETRC"), Netrc)}) {
		words, wanted := netrcWord.FindAllString(string(read(file)), -1), false
		for i := 0; i+1 < len(words); i++ {
			switch key, value := words[i], words[i+1]; key {
			case "default", "macdef":
				wanted = false
			case "machine", "login", "password", "account":
				wanted = key == "machine" && registries[value] || key != "machine" && wanted
				if wanted {
					kept.WriteString(key + " " + value + "\n")
				}
				i++
			}
		}
	}
	return kept.String()
}
