package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/text"
)

// PrivateFolder is a shared folder, such as /tmp, that a command sees replaced by a writable one
// of its own. Of the real folder it still sees what the policy names as readable or writable.
type PrivateFolder struct {
	// Path must be real, and so must Backing.
	Path string `json:"path"`
	// Backing is the folder that takes its place. Default: an empty one in memory, which ends with the command.
	Backing string `json:"backing,omitempty"`
}

// A View shows the folder Source, read-only, at Path too. Both must be real.
type View struct {
	Path   string `json:"path"`
	Source string `json:"source"`
}

// addMounts adds the layout's own mounts. The rules for a folder do not apply
// to a view of it, so a folder with anything unreadable in it is not shown.
func (p *Policy) addMounts(l Layout, links resolver) {
	for _, f := range l.Replaced {
		for _, cache := range given(l.Caches...) {
			// Only the cache is resolved, since a command could have left a link in it.
			if rest := below(f.Backing, cache); rest != "" {
				p.Private = append(p.Private, PrivateFolder{Path: links.resolve(f.Path), Backing: filepath.Join(links.resolve(cache), rest)})
			}
		}
	}
	for _, v := range l.Shown {
		source := links.resolve(v.Source)
		inSource := func(path string) bool { return text.Within(links.resolve(path), source) }
		if p.CanRead(source) && !slices.ContainsFunc(p.Unreadable, inSource) {
			p.Shown = append(p.Shown, View{Path: links.resolve(v.Path), Source: source})
		}
	}
	if len(p.Shown) > 0 {
		p.Readable = append(p.Readable, l.Home.Mounts())
	}
}

// replaceUserCache puts one of Rondo's caches in the place of ~/.cache, for the tools that
// ignore XDG_CACHE_HOME. An entry stays if it is lent, or if a variable leads there, as to a program.
func (p *Policy) replaceUserCache(l Layout, links resolver) {
	if l.UserHome == "" || l.UserCache == "" {
		return
	}
	spelled := filepath.Join(l.UserHome, ".cache")
	dir := links.resolve(spelled)
	isDir := func(path string) bool { return links.resolve(path) == dir }
	holdsDir := func(path string) bool { return text.Within(dir, links.resolve(path)) }
	if slices.ContainsFunc(p.Readable, isDir) || slices.ContainsFunc(given(append([]string{l.Workspace}, l.Writable...)...), holdsDir) {
		return
	}
	// Only the parent is resolved, since a command could have left a link here.
	backing := filepath.Join(links.resolve(filepath.Dir(l.UserCache)), filepath.Base(l.UserCache))
	p.Private = append(p.Private, PrivateFolder{Path: dir, Backing: backing})
	self, _ := os.Executable()
	for _, path := range slices.Concat(mentioned(l.Mentions), linkedPrograms(l), l.Accounts.Lent, []string{self}) {
		for _, rest := range []string{below(filepath.Clean(path), spelled), below(links.resolve(path), dir)} {
			if rest != "" {
				p.Kept = append(p.Kept, filepath.Join(dir, names(rest)[0]))
			}
		}
	}
}

// linkedPrograms returns the links in the home folder's part of the PATH, such as those in ~/.local/bin.
func linkedPrograms(l Layout) (links []string) {
	for _, mention := range l.Mentions {
		path, ok := strings.CutPrefix(mention, "PATH=")
		if !ok {
			continue
		}
		for _, dir := range filepath.SplitList(path) {
			if !text.Within(dir, l.UserHome) {
				continue
			}
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if entry.Type()&os.ModeSymlink != 0 {
					links = append(links, filepath.Join(dir, entry.Name()))
				}
			}
		}
	}
	return links
}

// below returns what follows dir in path, or "" if path does not lie beneath it.
func below(path, dir string) string {
	if rest, ok := strings.CutPrefix(path, dir+"/"); ok {
		return rest
	}
	return ""
}

// InPrivateFolder reports whether path is the command's own wherever it has its private folders.
func (p Policy) InPrivateFolder(path string) bool {
	links := resolver{}
	path = links.resolve(path)
	return slices.ContainsFunc(p.Private, func(f PrivateFolder) bool {
		rest := below(path, f.Path)
		if rest == "" {
			return path == f.Path
		}
		entry := filepath.Join(f.Path, names(rest)[0])
		return !slices.ContainsFunc(slices.Concat(p.Readable, p.Writable, p.Kept), func(named string) bool {
			return text.Within(links.resolve(named), entry)
		})
	})
}
