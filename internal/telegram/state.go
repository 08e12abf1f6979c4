package telegram

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/rondo/rondo/internal/home"
)

// botState is what the bot remembers across restarts. Losing it loses no chat:
// the next message only starts a new one.
type botState struct {
	path string

	mu      sync.Mutex
	Places  map[int64]chatPosition `json:"places"`
	Notices []sentNotice           `json:"notices"`
}

// chatPosition is the chat that one user's messages go to.
type chatPosition struct {
	Project string `json:"project"`
	Chat    string `json:"chat,omitempty"`
	// Cursor is how far the chat's transcript has been relayed.
	Cursor int64 `json:"cursor,omitempty"`
}

// sentNotice ties the messages of a notice to its loop, for a reply to find it.
type sentNotice struct {
	User     int64  `json:"user"`
	Messages []int  `json:"messages"`
	Loop     string `json:"loop"`
	Question string `json:"question,omitempty"`
}

const maxNotices = 500

func (l *botState) load() {
	l.mu.Lock()
	defer l.mu.Unlock()
	data, err := os.ReadFile(l.path)
	if err == nil {
		err = json.Unmarshal(data, l)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Error("read "+l.path, "error", err)
	}
	if l.Places == nil {
		l.Places = map[int64]chatPosition{}
	}
}

func (l *botState) change(edit func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
	data, err := json.Marshal(l)
	if err == nil {
		err = home.Save(l.path, data)
	}
	if err != nil {
		slog.Error("write "+l.path, "error", err)
	}
}

func (l *botState) positions() map[int64]chatPosition {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.Places)
}

func (l *botState) move(user int64, p chatPosition) { l.change(func() { l.Places[user] = p }) }

func (l *botState) addNotice(n sentNotice) {
	l.change(func() { l.Notices = append(l.Notices[max(len(l.Notices)-maxNotices+1, 0):], n) })
}

func (l *botState) notice(user int64, message int) (sentNotice, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, n := range slices.Backward(l.Notices) {
		if n.User == user && slices.Contains(n.Messages, message) {
			return n, true
		}
	}
	return sentNotice{}, false
}
