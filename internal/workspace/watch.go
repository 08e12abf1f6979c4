package workspace

import (
	"maps"
	"slices"
	"sync"
)

// watchFrom is the number of files below which a scan is as quick as a watcher.
const watchFrom = 100

// watcher says where in a folder something happened. It is read only when its
// answer is needed, so it takes no goroutine and cannot lag behind.
type watcher struct {
	// adding is all that a scan does from several goroutines.
	adding sync.Mutex
	root   string
	// events is nil while the watcher is off, and every survey is then a scan.
	events *events
	// dirs holds the watched folders, by the kernel's number and by path.
	dirs    map[int]string
	watched map[string]bool
}

// restart comes before a scan, which adds each folder that it reads.
func (w *watcher) restart(root string, files int) {
	if w.events == nil && files >= watchFrom {
		w.events = openEvents()
	}
	w.root, w.dirs, w.watched = root, map[int]string{}, map[string]bool{}
}

func (w *watcher) add(dir string) {
	w.adding.Lock()
	defer w.adding.Unlock()
	if w.events == nil {
		return
	}
	id, ok := w.events.watch(w.root + "/" + dir)
	if !ok {
		w.close()
		return
	}
	w.dirs[id], w.watched[dir] = dir, true
}

func (w *watcher) close() {
	if w.events != nil {
		w.events.close()
		w.events = nil
	}
}

// drain returns the paths at which something happened since the last call, and
// whether that is surely all.
func (w *watcher) drain() (paths []string, sure bool) {
	if w.events == nil {
		return nil, false
	}
	sure = w.events.read(func(id int, name string, ended bool) {
		switch dir, ok := w.dirs[id]; {
		case !ok:
		case ended:
			delete(w.dirs, id)
			delete(w.watched, dir)
		case dir == "." && name != "":
			paths = append(paths, name)
		case name != "":
			paths = append(paths, dir+"/"+name)
		}
	})
	return paths, sure && w.watched["."]
}

// outermost returns the fewest paths whose walk covers the given ones. Each
// lies in a watched folder that is still a folder, so none leads through a link.
func (w *watcher) outermost(paths []string) []string {
	given := make(map[string]bool, len(paths))
	for _, p := range paths {
		given[p] = true
	}
	tops := map[string]bool{}
	for p := range given {
		top := p
		for dir := range lineage(p) {
			if given[dir] || !w.watched[dir] {
				top = dir
			}
		}
		tops[top] = true
	}
	return slices.Sorted(maps.Keys(tops))
}
