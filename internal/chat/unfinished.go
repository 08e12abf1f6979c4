package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/loop"
)

// unfinished keeps on disk what a chat has going, so that after a crash the next server can say what was lost. Each queued
// message has a file of its own, since a long queue would be slow to write whole at every change.
type unfinished struct {
	dir string
	// The queue's files have the numbers from first up to, but not including, next.
	first, next int
}

// activity is what runs in a chat.
type activity struct {
	Turn bool `json:"turn"`
	Loop bool `json:"loop"`
	// Ticks counts those of the loop.
	Ticks int `json:"ticks"`
}

func activityOf(s rules.State) activity {
	a := activity{Turn: s.Turn != nil, Loop: s.Loop != nil}
	if a.Loop {
		a.Ticks = s.Loop.Ticks
	}
	return a
}

const activityFile = "activity.json"

func (u *unfinished) messagePath(n int) string {
	return filepath.Join(u.dir, fmt.Sprintf("%012d.txt", n))
}

// record follows one event, which adds a message to the end of the queue or takes some from its start.
func (u *unfinished) record(before, after rules.State, mask func(string) string) error {
	now := activityOf(after)
	if now == (activity{}) {
		u.first, u.next = 0, 0
		return os.RemoveAll(u.dir)
	}
	err := os.MkdirAll(u.dir, 0o700)
	if now != activityOf(before) {
		content, _ := json.Marshal(now) // It holds only booleans and a number.
		err = errors.Join(err, os.WriteFile(filepath.Join(u.dir, activityFile), content, 0o600))
	}
	if n := len(after.Queue); n > len(before.Queue) {
		err = errors.Join(err, os.WriteFile(u.messagePath(u.next), []byte(mask(after.Queue[n-1])), 0o600))
		u.next++
	}
	for ; u.next-u.first > len(after.Queue); u.first++ {
		err = errors.Join(err, os.Remove(u.messagePath(u.first)))
	}
	return err
}

// read returns the state that an earlier server left, as far as it was recorded.
func (u *unfinished) read() (rules.State, error) {
	var s rules.State
	files, err := os.ReadDir(u.dir)
	if err != nil {
		return s, err
	}
	var a activity
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(u.dir, file.Name()))
		if err != nil {
			return s, err
		}
		if file.Name() == activityFile {
			_ = json.Unmarshal(content, &a) // A torn file must not cost the messages.
		} else {
			s.Queue = append(s.Queue, string(content))
		}
	}
	if a.Turn {
		s.Turn = &rules.Message{}
	}
	if a.Loop {
		s.Loop = &rules.ChatLoop{Ticks: a.Ticks}
	}
	return s, nil
}

// reportCrash says in the transcript what the chat had going when an earlier server died.
func (cv *conversation) reportCrash() error {
	left, err := cv.unfinished.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, actions, _ := left.Next(time.Now(), rules.Conditions{}, rules.Close{Why: "the server ended unexpectedly"})
	for _, action := range actions {
		if notice, ok := action.(loop.Say); ok {
			cv.say(notice.Tone, notice.Text)
		}
	}
	return os.RemoveAll(cv.unfinished.dir)
}
