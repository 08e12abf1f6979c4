package state

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"sync"

	"github.com/rondo/rondo/internal/home"
)

// Tokens is a stand-in's copy of the file in which an agent keeps the OAuth tokens of MCP servers.
// The agent renews them in the copy. A refresh token works once, so each new one must get back to the real file.
type Tokens struct {
	Actual, Copy string
	// Key names the object that has an entry for each server. Default: the whole file.
	Key string
	// Lock, if set, keeps the agent from saving the real file meanwhile.
	Lock func() (unlock func())

	mu   sync.Mutex
	seen object
}

type object map[string]json.RawMessage

// CopyIn makes the copy anew. No agent may be using it.
func (t *Tokens) CopyIn() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := Read(t.Actual)
	_, t.seen = t.decode(text)
	return Replace(t.Copy, text)
}

// CopyBack saves the entries that the agent has changed. It adds no server, and removes none.
func (t *Tokens) CopyBack() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, now := t.decode(Read(t.Copy))
	changed := object{}
	for server, was := range t.seen {
		if entry, ok := now[server]; ok && !bytes.Equal(entry, was) {
			changed[server] = entry
		}
	}
	if len(changed) == 0 {
		return nil
	}
	if t.Lock != nil {
		defer t.Lock()()
	}
	file, servers := t.decode(Read(t.Actual))
	if servers == nil {
		return nil // The person has signed out.
	}
	for server, entry := range changed {
		if servers[server] != nil {
			servers[server] = entry
		}
	}
	text, _ := json.Marshal(servers) // It was decoded from JSON.
	if t.Key != "" {
		file[t.Key] = text
		text, _ = json.Marshal(file)
	}
	err := home.Save(t.Actual, text)
	if err == nil {
		maps.Copy(t.seen, changed)
	}
	return err
}

// decode returns each server's entry in one spelling, so that saving the file again changes none.
func (t *Tokens) decode(text []byte) (file, servers object) {
	_ = json.Unmarshal(text, &file) // A file that is half written is read again later.
	if t.Key != "" {
		text = file[t.Key]
	}
	var entries map[string]map[string]json.RawMessage
	if json.Unmarshal(text, &entries) != nil || entries == nil {
		return file, nil
	}
	servers = object{}
	for server, entry := range entries {
		servers[server], _ = json.Marshal(entry)
	}
	return file, servers
}

// Replace writes a file of a stand-in, and never through a link to the person's.
func Replace(path string, text []byte) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
