package sandbox

import (
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/text"
)

// closeAccounts adds the layout's accounts to a policy that so far hides only what can never be lent.
func (p *Policy) closeAccounts(l Layout, links resolver) error {
	holder := func(path string, folders []string) int {
		return slices.IndexFunc(folders, func(dir string) bool { return text.Within(links.resolve(path), links.resolve(dir)) })
	}
	// Closing a file in the workspace would let nothing be made beside it.
	own := given(slices.Concat([]string{l.Workspace, l.Temp}, l.Caches)...)
	isOwn := func(path string) bool { return holder(path, own) >= 0 }
	files := slices.DeleteFunc(slices.Clone(l.Accounts.Files), isOwn)
	for _, dir := range given(l.Writable...) {
		if i := holder(dir, files); i >= 0 && holder(dir, l.Accounts.Lent) < 0 {
			return fault.Invalid("writable", "%s lies in %s, which holds a login; name another folder, or add %s",
				dir, files[i], fault.Setting("with", files[i]))
		}
	}
	neverLent := func(path string) bool { return holder(path, slices.Concat(p.Unreadable, l.Past)) >= 0 }
	lent := slices.DeleteFunc(slices.Clone(l.Accounts.Lent), neverLent)
	p.Writable = append(p.Writable, slices.DeleteFunc(slices.Clone(l.Accounts.Caches), neverLent)...)
	// The rest is readable already, and naming it could make it unwritable.
	p.Readable = append(p.Readable, slices.DeleteFunc(slices.Clone(lent), func(path string) bool { return holder(path, files) < 0 })...)
	p.Unreadable = append(p.Unreadable, files...)

	p.ClosedSockets = slices.DeleteFunc(slices.Clone(l.Accounts.Sockets), isOwn)
	p.ClosesAbstract = len(p.ClosedSockets) > 0 && !l.Accounts.Abstract
	p.OpenSockets = slices.Concat(lent, own)
	if l.Home.Dir != "" {
		p.OpenSockets = append(p.OpenSockets, l.Home.Dir, filepath.Dir(l.Home.Socket()))
	}
	return nil
}
