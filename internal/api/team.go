package api

import (
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
)

// TokenName names a person's token.
type TokenName struct {
	Name string `json:"name"`
}

// NewToken is shown once: the server keeps only its digest.
type NewToken struct {
	store.Holder
	Token string `json:"token"`
}

// The operations of a server that a team shares.
var (
	Workers = define("workers.list", "List the pool's workers, with the steps that they are running", people,
		func(c call, _ None) ([]step.Worker, error) {
			return c.Ops.Workers(), nil
		})
	AddProject = define("projects.add", "Clone a project onto the server, from its git URL", people,
		func(c call, in ops.Addition) (ops.Clone, error) {
			return c.Ops.AddProject(c, in)
		})
	AddedProjects = define("projects.added", "List the projects that were added by URL", people, func(c call, _ None) ([]ops.Clone, error) {
		return c.Ops.Clones(c)
	})
	CreateToken = define("tokens.create", "Make a named token", owner, createToken)
	ListTokens  = define("tokens.list", "List the named tokens", owner, func(c call, _ None) ([]store.Holder, error) {
		return c.Store.Holders(c)
	})
	RevokeToken = define("tokens.revoke", "Revoke a named token", owner, func(c call, in TokenName) (TokenName, error) {
		names, err := c.holders()
		if err != nil {
			return in, err
		}
		if !slices.Contains(names, in.Name) {
			return in, fault.NotFound("there is no token called %q", in.Name).Among(names...)
		}
		return in, c.Store.Write(func(tx *store.Tx) { tx.DeleteToken(in.Name) })
	})
)

func createToken(c call, in TokenName) (NewToken, error) {
	if err := loop.ValidateLabel("name", in.Name); err != nil {
		return NewToken{}, err
	}
	names, err := c.holders()
	switch taken := func(name string) bool { return strings.EqualFold(name, in.Name) }; {
	case err != nil:
		return NewToken{}, err
	case taken(loop.Owner):
		return NewToken{}, fault.Invalid("name", "the history calls the server's own user %s; choose another name", loop.Owner)
	case slices.ContainsFunc(names, taken):
		return NewToken{}, fault.Invalid("name", "there is a token called %s already; revoke it first, or choose another name", in.Name)
	}
	made := NewToken{store.Holder{Name: in.Name, Created: time.Now().Truncate(time.Millisecond)}, token.Fresh()}
	return made, c.Store.Write(func(tx *store.Tx) { tx.AddToken(made.Holder, token.Digest(made.Token)) })
}

func (c call) holders() (names []string, err error) {
	holders, err := c.Store.Holders(c)
	for _, h := range holders {
		names = append(names, h.Name)
	}
	return names, err
}
