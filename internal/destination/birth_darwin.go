package destination

import (
	"time"

	"golang.org/x/sys/unix"
)

// birthTime returns when a file was made, or the zero time if there is none.
func birthTime(path string) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Btim.Unix())
}
