//go:build !linux

package workspace

// events is never opened here: no other system has a queue that is sure to be
// complete when it is read, so every survey is a scan.
type events struct{}

func openEvents() *events { return nil }

func (*events) close() {}

func (*events) watch(string) (id int, ok bool) { return 0, false }

func (*events) read(func(id int, name string, ended bool)) bool { return false }
