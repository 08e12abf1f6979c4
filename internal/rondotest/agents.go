package rondotest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/proc"
)

// ScriptModel puts the real agents on the PATH, pointed at a model with no
// script yet. The test is skipped if they are not installed.
func (f Fixture) ScriptModel() *agenttest.Model {
	f.T.Helper()
	agents := agenttest.Bin(f.T)
	model := agenttest.Start()
	f.T.Cleanup(model.Close)
	env, err := model.Env(agents, proc.Getenv(f.Env, "HOME"))
	if err != nil {
		f.T.Fatal(err)
	}
	env = slices.DeleteFunc(env, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") })
	f.Env = slices.Concat(f.Env, env, []string{"PATH=" + agents + ":" + proc.Getenv(f.Env, "PATH")})
	return model
}

const nobody = 65534

// BecomeOrdinary hands the world to an ordinary user, if the tests run as root.
func (f Fixture) BecomeOrdinary() {
	f.T.Helper()
	if os.Getuid() != 0 {
		return
	}
	f.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	err := filepath.WalkDir(filepath.Dir(f.Root), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, nobody, nobody)
	})
	if err != nil {
		f.T.Fatal(err)
	}
}
