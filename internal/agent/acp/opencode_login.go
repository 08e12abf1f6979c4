package acp

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/state"
)

// openCodeRenewalTime is shorter than agent.RenewalTime, since all of it is spent on a renewal that failed.
const openCodeRenewalTime = 10 * time.Second

// awaitOpenCodeRenewal waits until the token of the session's provider is no longer expired.
// OpenCode takes no lock for a renewal. It makes one only for a model request, so one can
// be under way only if a turn was cut short while the saved token was expired.
func awaitOpenCodeRenewal(o agent.Options, models []agent.Model) {
	model := o.Profile.Model
	for _, m := range models {
		if model == "" && m.Default {
			model = m.ID
		}
	}
	provider, _, _ := strings.Cut(model, "/")
	expired := func() bool {
		var logins map[string]struct{ Expires int64 }
		file := state.Read(filepath.Join(openCodeData.Path(o.Env), "auth.json"))
		if file != nil && json.Unmarshal(file, &logins) != nil {
			return true // The file is being rewritten in place.
		}
		expires := logins[provider].Expires
		return expires > 0 && expires < time.Now().UnixMilli()
	}
	deadline := time.Now().Add(openCodeRenewalTime)
	for expired() && time.Now().Before(deadline) {
		time.Sleep(20 * time.Millisecond)
	}
}
