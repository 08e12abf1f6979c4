package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/text"
)

// mac names the folders that macOS keeps for a user under /var/folders. Its own
// programs use them whatever TMPDIR says: mktemp, xcrun, clang and the Keychain's client.
type mac struct {
	temp, cache string
	// system holds /tmp and /var/tmp.
	system []string
}

func (m mac) shared() []string { return append(slices.Clip(m.system), m.temp) }

// xcodeFolders are those of the home folder that simulators need, and that no setting moves.
var xcodeFolders = []string{
	"Library/Developer/CoreSimulator", "Library/Developer/XCTestDevices", "Library/Logs/CoreSimulator", "Library/Caches/com.apple.dt.Xcode",
}

// systemNames start the names of what mktemp, bash's here-documents, xcrun, SwiftPM and Foundation put in a shared folder.
var systemNames = []string{"tmp.", "sh-thd", "Temporary", xcrunCache}

// xcrunCache is rewritten by every use of git, make or cc. It holds the paths of programs.
const xcrunCache = "xcrun_db"

// maxNames bounds the bytes of the names in one list of paths. Seatbelt refuses a compiled
// rule of 64 KiB, and a profile has one list for the hidden files and up to three for shared folders.
const maxNames = 10 << 10

// policy is Default on macOS. Seatbelt can deny a path inside an open folder, so the
// shared folders are always open, less what they already hold when files are hidden.
func (m mac) policy(l Layout) (Policy, error) {
	links := resolver{}
	l.Hidden = fewerPaths(links.resolveAll(withoutLinks(l.Hidden)), links.resolveAll(l.Project))
	if len(l.Scratch) > 0 {
		l.Scratch = append(slices.Clip(l.Scratch), m.temp)
	}
	p, err := l.policy()
	if err != nil {
		return Policy{}, err
	}
	p.WriteOnly = nil
	p.Private = nil
	for _, dir := range links.resolveAll(m.shared()) {
		if slices.Contains(p.Unreadable, dir) {
			p.Unreadable = slices.DeleteFunc(p.Unreadable, func(path string) bool { return path == dir })
			p.hideEntries(dir, links)
		}
		p.Writable = append(p.Writable, dir)
	}
	p.Writable = append(p.Writable, m.cache)
	if l.UserHome != "" {
		for _, dir := range xcodeFolders {
			p.Writable = append(p.Writable, filepath.Join(l.UserHome, dir))
		}
	}
	return p, nil
}

// hideEntries denies what a shared folder holds now, except what the policy already opens.
// If the names are too many, it denies their beginnings.
func (p *Policy) hideEntries(dir string, links resolver) {
	open := links.resolveAll(slices.Concat(p.Readable, p.Writable))
	kept := slices.Clone(systemNames)
	for _, path := range open {
		if rest, ok := strings.CutPrefix(path, dir+"/"); ok {
			kept = append(kept, names(rest)[0])
		}
	}
	entries, _ := os.ReadDir(dir)
	var hidden []string
	for _, entry := range entries {
		// To deny a link would deny its target.
		if name := entry.Name(); name != xcrunCache && entry.Type()&os.ModeSymlink == 0 && !slices.Contains(open, filepath.Join(dir, name)) {
			hidden = append(hidden, name)
		}
	}
	var whole, beginnings []string
	for length := 255; length > 0; length = length * 3 / 4 {
		whole, beginnings = shorten(hidden, length, kept)
		if weigh(whole)+weigh(beginnings) <= maxNames {
			break
		}
	}
	for _, name := range whole {
		p.Unreadable = append(p.Unreadable, filepath.Join(dir, name))
	}
	for _, beginning := range beginnings {
		p.unreadablePrefixes = append(p.unreadablePrefixes, dir+"/"+beginning)
	}
}

// shorten cuts sorted names to a number of characters. One stays whole if its beginning could be that of a kept name.
func shorten(sorted []string, length int, kept []string) (whole, beginnings []string) {
	for _, name := range sorted {
		letters := []rune(name)
		cut := string(letters[:min(length, len(letters))])
		clashes := func(kept string) bool {
			return strings.HasPrefix(kept, cut) || strings.HasPrefix(cut, kept) && len(cut) < len(kept)+4
		}
		if cut == name || slices.ContainsFunc(kept, clashes) {
			whole = append(whole, name)
		} else {
			beginnings = append(beginnings, cut)
		}
	}
	return whole, slices.Compact(beginnings)
}

// fewerPaths replaces the paths inside the checkouts by folders above them, as far up as
// is needed for them to fit in a profile. That denies more, and agents work elsewhere.
func fewerPaths(paths, checkouts []string) []string {
	var outside []string
	type inCheckout struct {
		root  string
		names []string
	}
	var inside []inCheckout
	deepest := 0
	for _, path := range paths {
		if i := slices.IndexFunc(checkouts, func(root string) bool { return text.Within(path, root) }); i >= 0 {
			inside = append(inside, inCheckout{checkouts[i], names(strings.TrimPrefix(path, checkouts[i]))})
			deepest = max(deepest, len(inside[len(inside)-1].names))
		} else {
			outside = append(outside, path)
		}
	}
	for depth := deepest; ; depth-- {
		var cut []string
		for _, path := range inside {
			cut = append(cut, filepath.Join(path.root, filepath.Join(path.names[:min(depth, len(path.names))]...)))
		}
		slices.Sort(cut)
		cut = slices.Compact(cut)
		if depth == 0 || weigh(cut) <= maxNames {
			return append(outside, cut...)
		}
	}
}

// weigh estimates the room that sorted paths take in a compiled profile, which holds a shared beginning once.
func weigh(sorted []string) (bytes int) {
	const overhead = 8
	previous := ""
	for _, path := range sorted {
		shared := 0
		for shared < min(len(path), len(previous)) && path[shared] == previous[shared] {
			shared++
		}
		bytes += len(path) - shared + overhead
		previous = path
	}
	return bytes
}

func (r resolver) resolveAll(paths []string) []string {
	paths = given(paths...)
	for i, path := range paths {
		paths[i] = r.resolve(path)
	}
	return paths
}
