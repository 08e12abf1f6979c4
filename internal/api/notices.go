package api

import "github.com/rondo/rondo/internal/notify"

// TestNotice is for the owner alone, since a failure can name the webhook's host.
var TestNotice = define("settings.test_notice", "Send a notice to every target that is on", owner,
	func(c call, _ None) (notify.Deliveries, error) { return c.Ops.TestNotice() })
