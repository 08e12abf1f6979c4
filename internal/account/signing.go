package account

import (
	"regexp"
	"slices"
)

var signingOn = regexp.MustCompile(`(?im)^\s*gpgsign\s*(=\s*"?(true|yes|on|1)\b|$)`)

// SignsCommits reports whether the person's own settings have git sign in every repository, and
// so also in those that a project's tests make. Read returns a file's text, or nothing.
func (p Person) SignsCommits(read func(path string) []byte) bool {
	files := p.paths([]string{"~/.gitconfig", "$XDG_CONFIG_HOME/git/config", "$GIT_CONFIG_GLOBAL"})
	return slices.ContainsFunc(files, func(file string) bool { return signingOn.Match(read(file)) })
}

func (x *Access) stopSigning() {
	if x.person.StopsSigning && !x.Lends(ssh) && !x.Lends(gnupg) {
		x.setGitConfig("commit.gpgSign", "false")
		x.setGitConfig("tag.gpgSign", "false")
	}
}
