package server

import (
	"strings"
	"testing"
)

func TestPlainHTTPIsServedOnlyOnLoopback(t *testing.T) {
	t.Setenv("RONDO_ALLOW_HTTP", "")
	// No port has this number, so nothing is bound even if the refusal is gone.
	for host, refused := range map[string]bool{"": true, "0.0.0.0": true, "[::]": true, "127.0.0.1": false, "[::1]": false} {
		_, err := Options{Listen: host + ":99999"}.listenOnNetwork()
		if err == nil || strings.Contains(err.Error(), "--tls-cert") != refused {
			t.Errorf("%q: %v", host, err)
		}
	}
}
