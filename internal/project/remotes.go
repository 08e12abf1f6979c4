package project

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// Remotes returns the project's remotes as git would reach them, without any password.
func (p Project) Remotes(ctx context.Context) ([]git.Remote, error) {
	names, err := p.remoteNames(ctx)
	if err != nil {
		return nil, err
	}
	var all []git.Remote
	for _, name := range names {
		address, err := p.Repo().Run(ctx, "remote", "get-url", "--", name)
		if err != nil {
			continue // It has settings, but no address.
		}
		chosen, _ := p.config(ctx, "remote."+name+".gh-resolved")
		all = append(all, git.Remote{Name: name, URL: p.shareable(address), ChosenForGH: chosen})
	}
	return all, ctx.Err()
}

// shareable returns an address that holds in any folder, and has no secret.
func (p Project) shareable(address string) string {
	u, err := url.Parse(address)
	switch {
	case !strings.Contains(address, ":") && !filepath.IsAbs(address):
		return filepath.Join(p.Dir, address)
	case !strings.Contains(address, "://"):
		return address
	case err != nil:
		scheme, _, _ := strings.Cut(address, "://")
		return scheme + "://" + address[max(len(scheme)+3, strings.LastIndexByte(address, '@')+1):]
	case u.User != nil && strings.Contains(u.Scheme, "ssh"):
		u.User = url.User(u.User.Username())
	default:
		u.User = nil
	}
	u.RawQuery = ""
	return u.String()
}
