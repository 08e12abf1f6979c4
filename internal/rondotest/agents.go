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
func (d Desk) ScriptModel() *agenttest.Model {
	d.T.Helper()
	agents := agenttest.Bin(d.T)
	model := agenttest.Start()
	d.T.Cleanup(model.Close)
	env, err := model.Env(agents, proc.Getenv(d.Env, "HOME"))
	if err != nil {
		d.T.Fatal(err)
	}
	env = slices.DeleteFunc(env, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") })
	d.Env = slices.Concat(d.Env, env, []string{"PATH=" + agents + ":" + proc.Getenv(d.Env, "PATH")})
	return model
}

const nobody = 65534

// BecomeOrdinary hands the world to an ordinary user, if the tests run as root.
func (d Desk) BecomeOrdinary() {
	d.T.Helper()
	if os.Getuid() != 0 {
		return
	}
	d.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	err := filepath.WalkDir(filepath.Dir(d.Root), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, nobody, nobody)
	})
	if err != nil {
		d.T.Fatal(err)
	}
}
