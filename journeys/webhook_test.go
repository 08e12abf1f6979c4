package journeys

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/rondotest"
)

func TestAWebhookThatFailsShowsInTheInbox(t *testing.T) {
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
	}))
	defer webhook.Close()
	d := rondotest.New(t, nil)
	d.Write("state/config.yaml", "notices: {webhook: {url: '"+webhook.URL+"'}}\n")
	d.Rondo(0, "until", "Goal", "--check", "test -e new", "--agent", "cmd:touch new")
	d.Await("the failure in the inbox", func() bool {
		inbox := d.Rondo(0, "inbox")
		return strings.Contains(inbox, "A notice was not delivered") && strings.Contains(inbox, "500")
	})
}
