package codex

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"
)

func TestARenewalIsDueInTheLastTenthOfATokensLife(t *testing.T) {
	const day = 24 * time.Hour
	renewed := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	login := func(access string) string {
		return fmt.Sprintf(`{"last_refresh": "2026-03-01T00:00:00Z", "tokens": {"access_token": %q, "refresh_token": "r"}}`, access)
	}
	lasting := func(life time.Duration) string {
		claims := fmt.Appendf(nil, `{"exp": %d}`, renewed.Add(life).Unix())
		return login("header." + base64.RawURLEncoding.EncodeToString(claims) + ".signature")
	}
	for name, test := range map[string]struct {
		file string
		age  time.Duration
		want bool
	}{
		"fresh":            {lasting(10 * day), 8 * day, false},
		"nearly over":      {lasting(10 * day), 9*day + time.Hour, true},
		"short and fresh":  {lasting(time.Hour), 30 * time.Minute, false},
		"short and over":   {lasting(time.Hour), 2 * time.Hour, true},
		"no expiry, fresh": {login("opaque"), 7 * day, false},
		"no expiry, old":   {login("opaque"), 8 * day, true},
		"a key":            {`{"OPENAI_API_KEY": "k"}`, 100 * day, false},
		"a torn file":      {`{"tok`, 100 * day, false},
	} {
		if got := renewalDue([]byte(test.file), renewed.Add(test.age)); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
