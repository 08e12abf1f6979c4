package sandbox

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rondo/rondo/internal/home"
)

// rulesetLife is short because a ruleset keeps the files that it names from
// being freed, even once they are deleted.
const rulesetLife = 30 * time.Second

// rulesets keeps the latest rulesets. Making one opens every entry of each folder
// above a protected path, which takes longer than a short command does.
type rulesets struct {
	mu   sync.Mutex
	kept []*keptRuleset
}

var recent rulesets

// keptRuleset is what its policy would give now, as long as no entry has come to
// or gone from any folder that was consulted for it.
type keptRuleset struct {
	policy  Policy
	file    *os.File
	folders map[string]stamp
}

// ruleset returns a file for the caller to close.
func (r *rulesets) ruleset(p Policy, abi int) (*os.File, error) {
	if k := r.find(p); k != nil {
		if k.current() {
			// It may have just expired.
			if file, err := duplicate(k.file); err == nil {
				return file, nil
			}
		}
		r.drop(k)
	}
	began, links := time.Now(), resolver{}
	file, err := p.ruleset(abi, links)
	if err != nil {
		return nil, err
	}
	if folders, settled := consulted(links, began); settled {
		if kept, err := duplicate(file); err == nil {
			r.keep(&keptRuleset{Policy{slices.Clone(p.Writable), slices.Clone(p.Unreadable), slices.Clone(p.Readable), slices.Clone(p.WriteOnly)}, kept, folders})
		}
	}
	return file, nil
}

func (r *rulesets) find(p Policy) *keptRuleset {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, k := range r.kept {
		if reflect.DeepEqual(k.policy, p) {
			return k
		}
	}
	return nil
}

func (r *rulesets) keep(k *keptRuleset) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = append(r.kept, k)
	time.AfterFunc(rulesetLife, func() { r.drop(k) })
}

func (r *rulesets) drop(k *keptRuleset) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = slices.DeleteFunc(r.kept, func(other *keptRuleset) bool { return other == k })
	k.file.Close()
}

func (k *keptRuleset) current() bool {
	for dir, was := range k.folders {
		if stampOf(dir) != was {
			return false
		}
	}
	return true
}

// stamp changes with a folder's entries. It is zero for one that is not there.
type stamp struct {
	device, inode uint64
	changed       unix.Timespec
}

func stampOf(dir string) stamp {
	var st unix.Stat_t
	if unix.Lstat(dir, &st) != nil {
		return stamp{}
	}
	return stamp{st.Dev, st.Ino, st.Ctim}
}

// consulted stamps the folders in which names were looked up. They are settled
// if none has changed since well before the looking began.
func consulted(links resolver, began time.Time) (folders map[string]stamp, settled bool) {
	folders = map[string]stamp{}
	for path := range links {
		dir := links.resolve(filepath.Dir(path))
		if _, ok := folders[dir]; ok {
			continue
		}
		s := stampOf(dir)
		if folders[dir] = s; !home.Settled(time.Unix(s.changed.Unix()), began) {
			return nil, false
		}
	}
	return folders, true
}

// duplicate fails if the file has been closed.
func duplicate(file *os.File) (twin *os.File, err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	var fd int
	if closed := raw.Control(func(from uintptr) { fd, err = unix.FcntlInt(from, unix.F_DUPFD_CLOEXEC, 0) }); closed != nil {
		return nil, closed
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}
