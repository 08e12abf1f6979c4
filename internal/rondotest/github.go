package rondotest

import (
	"path/filepath"

	"github.com/rondo/rondo/internal/github/githubtest"
)

// GitHub puts the project on a stand-in for GitHub as me/shop, where all CI is green, and has the real gh talk to that.
// The branch "feature" is a commit ahead of main there. No server may be running yet.
func (f Fixture) GitHub() *githubtest.Server {
	f.T.Helper()
	gh, s := githubtest.Program(f.T), githubtest.Start(filepath.Join(f.Root, "forge"))
	f.T.Cleanup(s.Close)
	s.With(func(st *githubtest.State) { st.Jobs[""] = []githubtest.Job{{Name: "test", Conclusion: "SUCCESS"}} })
	f.Env = append(f.Env, s.Env()...)
	f.Sh("root=" + f.Root + " && mkdir -p $root/bin && ln -sf " + gh + " $root/bin/gh && " +
		"git clone -q --bare . $root/forge/me/shop.git && git remote add -f origin http://" + githubtest.Host + "/me/shop.git && " +
		"git push -q origin $(git commit-tree -p HEAD -m Feature HEAD^{tree}):refs/heads/feature")
	return s
}
