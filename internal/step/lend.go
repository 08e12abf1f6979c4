package step

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// Loan is a workspace that a chat is using, as if it were one long turn. No step
// can use it until the chat returns it.
type Loan struct{ *turnRun }

// Lend makes ready the workspace that the turn s would have. With keep, or after
// a loan that was never returned, the files that it holds stay as they are.
func (l *Local) Lend(ctx context.Context, s Step, keep bool, sink transcript.Sink) (*Loan, error) {
	w, err := l.acquire(ctx, s.Loop, s.workdirName())
	if err != nil {
		return nil, err
	}
	w.closePrestarted()
	loan := &Loan{&turnRun{Step: s, local: l, workdir: w, sink: sink}}
	if err := loan.prepare(ctx, keep); err != nil {
		loan.release()
		return nil, err
	}
	return loan, nil
}

func (n *Loan) prepare(ctx context.Context, keep bool) (err error) {
	w := n.workdir
	w.readRecord(startFile, &n.start)
	if !home.Exists(w.dir) || !keep && n.start.Step != n.ID {
		defer n.cleanUp()
		_, err = n.turnRun.prepare(ctx)
		return err
	}
	n.start.Step, n.start.NoNotes = n.ID, ""
	if err := w.openWorkspace(ctx, n.Step); err != nil {
		return err
	}
	return cmp.Or(n.SetNotes(n.Turn.Notes), w.writeRecord(startFile, n.start))
}

// Notes returns the notes file if it has changed since it was last set.
func (n *Loan) Notes() (*string, error) {
	changed, dropped := n.workdir.notes(n.Turn, n.start)
	if dropped != "" {
		return nil, errors.New(strings.TrimSuffix(dropped, "."))
	}
	return changed, nil
}

// SetNotes replaces the notes file.
func (n *Loan) SetNotes(text string) error {
	n.Turn.Notes = text
	return n.workdir.workspace.WriteNotes(n.Turn.NotesFile, text)
}

// Site makes the workspace ready for an agent with the given permission and writable folders.
// With is lent to it besides what the loop has.
func (n *Loan) Site(ctx context.Context, permission spec.Permission, writable, with []string) (*runner.Site, error) {
	s := n.Step
	s.Permission, s.Writable, s.With = permission, writable, slices.Concat(s.With, with)
	return n.workdir.prepareSite(ctx, n.local.host, s)
}

// Snapshot saves the workspace between two turns, and changes nothing in it.
func (n *Loan) Snapshot(ctx context.Context) (loop.Result, error) {
	s := n.Step
	// Saving for the role run would also reset the workspace, which the chat's agent still uses.
	s.Turn = &Turn{Role: spec.RoleChat, Ref: n.Turn.Ref, Subject: n.Turn.Subject}
	return n.workdir.save(ctx, s, n.start, loop.Result{End: loop.EndFinished})
}

// Return saves the workspace as a turn's end would, and frees it. Nothing may be running there.
func (n *Loan) Return(ctx context.Context) (loop.Result, error) {
	defer n.release()
	r, err := n.workdir.save(ctx, n.Step, n.start, loop.Result{End: loop.EndFinished})
	if err == nil {
		n.start.Step = ""
		err = n.workdir.writeRecord(startFile, n.start)
	}
	return n.masker().Result(r), err
}

func (n *Loan) release() {
	n.local.release(n.workdir)
	n.local.closeWorkdirs(func(w *workdir) bool { return w == n.workdir })
}

// PrepareFolder returns the workspace in which a loop is prepared. It need not exist.
func (l *Local) PrepareFolder(loopID string) string {
	return l.folder(loopID, string(spec.RolePrepare))
}
