package registry

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/proc"
)

// login describes an OAuth login whose refresh token works only once. An agent that is
// ended after it has sent that token, and before it has saved the next, signs the person out.
// An agent has either lockRenewals or neverRenews to prevent that.
type login struct {
	// file returns where the tokens are, unless a keychain has them.
	file func(env []string) string
	// renew starts the agent for nothing but a renewal, and returns once that is saved.
	renew func(context.Context, agent.Options) error
	// lockRenewals is as agent.Options.LockRenewals.
	lockRenewals func(env []string) (unlock func())
	// neverRenews says that the driver keeps the agent from renewing during a session.
	neverRenews bool
	// due reports whether the token should be renewed before a session starts.
	due func(env []string) bool
}

// lockFile lies beside the login, so that servers with different homes find the same one.
const lockFile = ".rondo-renewal.lock"

// withLogins returns those of the named agents that have such a login.
func (a Agent) withLogins() []Agent {
	var agents []Agent
	for _, b := range a.named() {
		if b.login != nil {
			agents = append(agents, b)
		}
	}
	return agents
}

// LoginFiles returns the files that hold the logins which Renew renews.
func (a Agent) LoginFiles(env []string) []string {
	var files []string
	for _, b := range a.withLogins() {
		files = append(files, b.login.file(env))
	}
	return files
}

// NeverRenews reports whether the agent depends on Renew even when it can write its state folder.
func (a Agent) NeverRenews() bool { return a.login != nil && a.login.neverRenews }

// Renew starts the agent in its real state folder, with no prompt, to renew its login.
// Only one process on the machine does so at a time. Needed is asked when it is this one's
// turn, since another may have renewed the login meanwhile. The context ends the wait
// for that turn, and never a renewal that has begun.
func (a Agent) Renew(ctx context.Context, env []string, launch agent.Launch, needed func() bool) error {
	var errs []error
	for _, b := range a.withLogins() {
		errs = append(errs, b.renewLocked(ctx, env, launch, needed))
	}
	return errors.Join(errs...)
}

func (a Agent) renewLocked(ctx context.Context, env []string, launch agent.Launch, needed func() bool) error {
	dir := filepath.Dir(a.login.file(env))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock, err := proc.Hold(ctx, filepath.Join(dir, lockFile))
	if err != nil {
		return err
	}
	defer lock.Close()
	if ctx.Err() != nil || !needed() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), agent.RenewalTime)
	defer cancel()
	return a.login.renew(ctx, agent.Options{
		Dir: "/", Env: env, Launch: launch, Unattended: true, Ephemeral: true, LockRenewals: a.renewalLock(env),
	})
}

// RenewIfDue spares a turn the restart that it would need if its token ran out. A failure
// is left for the turn to meet, since the token may still be good.
func (a Agent) RenewIfDue(ctx context.Context, env []string, launch agent.Launch) {
	for _, b := range a.withLogins() {
		if due := func() bool { return b.login.due(env) }; due() {
			_ = b.renewLocked(ctx, env, launch, due)
		}
	}
}

// renewalLock returns the agent's agent.Options.LockRenewals, or nil.
func (a Agent) renewalLock(env []string) func() (unlock func()) {
	for _, b := range a.withLogins() {
		if b.login.lockRenewals != nil {
			return func() func() { return b.login.lockRenewals(env) }
		}
	}
	return nil
}
