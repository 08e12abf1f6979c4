package api

import (
	"context"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/store"
)

// SignInRequest asks for a way into the web app.
type SignInRequest struct {
	// Dir, if it is a folder of a project, makes the app offer that project.
	Dir string `json:"dir,omitempty"`
}

// Link signs one browser in, as the caller.
type Link struct {
	URL string `json:"url"`
}

// Wait asks to be told of the next change to any loop or chat.
type Wait struct {
	// Mark, from the last answer, makes the call wait until it is out of date.
	Mark string `json:"mark,omitempty"`
	// Loop and Chat are ids. Each line of their transcripts counts as a change too.
	Loop string `json:"loop,omitempty"`
	Chat string `json:"chat,omitempty"`
}

// Wakeup carries no news, only a mark to wait on next.
type Wakeup struct {
	Mark string `json:"mark"`
}

// SpendQuery asks for so many days, up to today.
type SpendQuery struct {
	Days int `json:"days"`
}

// BranchQuery asks for a project's branches.
type BranchQuery struct {
	Dir string `json:"dir"`
	// Fetch asks the remotes first.
	Fetch bool `json:"fetch,omitempty"`
}

// The operations that a face needs to show everything at once.
var (
	SignIn = define("web.sign_in", "Make a one-time link to the web app", people, func(c call, in SignInRequest) (Link, error) {
		var p project.Project
		if in.Dir != "" {
			p, _ = project.Find(c, in.Dir) // The app opens from anywhere.
		}
		url, err := c.Invite(c.Name, p.Root)
		return Link{url}, err
	})
	Await = define("server.await", "Wait for any loop or chat to change", people, func(c call, in Wait) (Wakeup, error) {
		signals := []*broadcast.Signal{c.Ops.Changed(), &c.Chats.Changed, c.Ops.Activity(in.Loop), c.Chats.Activity(in.Chat)}
		signals = slices.DeleteFunc(signals, func(b *broadcast.Signal) bool { return b == nil })
		return Wakeup{c.Ops.Await(c, in.Mark, signals)}, nil
	})
	Spend = define("server.spend", "List what all loops spent on each day", people, func(c call, in SpendQuery) ([]loop.DaySpend, error) {
		return c.Ops.Spend(c, in.Days)
	})
	Branches = define("projects.branches", "List a project's branches, the local ones first", people,
		func(c call, in BranchQuery) ([]string, error) {
			p, err := project.Find(c, in.Dir)
			if err == nil && in.Fetch {
				err = p.FetchBranches(c)
			}
			if err != nil {
				return nil, err
			}
			return p.Branches(c)
		})
	Files = define("goals.files", "List a project's files, and those that settings would hide and lock", people,
		func(c call, in ops.SealQuery) (ops.SealedFiles, error) {
			return c.Ops.SealedFiles(c, in)
		})
)

// TokenStillValid reports whether a person still has the token that they had at a time.
func (s *Service) TokenStillValid(ctx context.Context, name string, at time.Time) bool {
	if name == loop.Owner {
		return true
	}
	holders, _ := s.Store.Holders(ctx)
	return slices.ContainsFunc(holders, func(h store.Holder) bool { return h.Name == name && !h.Created.After(at) })
}
