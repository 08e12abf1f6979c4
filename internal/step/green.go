package step

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// greenLife is how long a result is reused. The machine's tools and services change too, and nothing shows when.
const greenLife = 24 * time.Hour

// greenFile keeps the result of a round that passed whole on a clean checkout, so that a later
// baseline on the same files need not run. It is "" for a round whose result says nothing of another.
type greenFile string

// greenFile is named after all that the round's result depends on.
func (l *Local) greenFile(ctx context.Context, s Step) greenFile {
	r := s.Round
	// Copied files are in no commit, and can change at any time.
	if r == nil || !r.Clean || r.Originals || r.WithoutChange || r.Gate || len(r.Checks) == 0 || len(s.Copy) > 0 || s.Rejoin {
		return ""
	}
	tree := objectID(ctx, s.Project, s.Commit+"^{tree}")
	if tree == "" {
		return ""
	}
	inputs := struct {
		Tree, Folder                               string
		Permission                                 spec.Permission
		Checks                                     []check.Check
		Installs                                   []loop.Install
		Setup, Writable, With, Hidden, Locked, Env []string
	}{
		Tree: tree, Folder: s.Folder, Permission: s.Permission, Installs: s.Installs,
		Setup: s.Setup, Writable: s.Writable, With: s.With, Hidden: s.Seal.Hidden, Locked: s.Seal.Locked,
		Env: slices.DeleteFunc(slices.Sorted(slices.Values(slices.Concat(s.Env, s.Vars))), describesTerminal),
	}
	for _, c := range r.Checks {
		// These two differ between loops that run the same command.
		c.ID = 0
		c.PassedBefore = false
		inputs.Checks = append(inputs.Checks, c)
	}
	name := fmt.Sprintf("%x.json", sha256.Sum256(fmt.Appendf(nil, "%#v", inputs)))
	return greenFile(filepath.Join(l.home.GreenRounds(s.Project), name))
}

// terminalVariables are the starts of the variables that only say where a command was typed.
var terminalVariables = []string{
	"_=", "PWD=", "OLDPWD=", "SHLVL=", "PS1=", "COLUMNS=", "LINES=", "WINDOWID=", "GPG_TTY=", "TERM_SESSION_ID=", "ITERM_", "TMUX", "SSH_",
}

func describesTerminal(pair string) bool {
	return slices.ContainsFunc(terminalVariables, func(start string) bool { return strings.HasPrefix(pair, start) })
}

// read returns the kept result as that of a round with these checks. A file that is old or torn holds none.
func (f greenFile) read(checks []check.Check) (loop.Result, bool) {
	var kept []loop.CheckResult
	content, _ := os.ReadFile(string(f))
	if f.expired() || json.Unmarshal(content, &kept) != nil || len(kept) != len(checks) {
		return loop.Result{}, false
	}
	for i, c := range checks {
		kept[i].ID = c.ID
	}
	return loop.Result{End: loop.EndFinished, Checks: kept, Reused: true}, true
}

func (f greenFile) expired() bool {
	info, err := os.Stat(string(f))
	return err != nil || time.Since(info.ModTime()).Abs() > greenLife
}

// record keeps a result if it is wholly green, and otherwise forgets the one that it contradicts.
// A failure here only costs a later loop its baseline's time.
func (f greenFile) record(r loop.Result) {
	if f == "" || r.End != loop.EndFinished || r.MayServe {
		return
	}
	if !r.PassedAtOnce() || len(r.Altered) > 0 {
		_ = os.Remove(string(f))
		return
	}
	dir := filepath.Dir(string(f))
	others, _ := os.ReadDir(dir)
	for _, entry := range others {
		if other := filepath.Join(dir, entry.Name()); greenFile(other).expired() {
			_ = os.Remove(other)
		}
	}
	if content, err := json.Marshal(r.Checks); err == nil && os.MkdirAll(dir, 0o700) == nil {
		_ = os.WriteFile(string(f), content, 0o600)
	}
}
