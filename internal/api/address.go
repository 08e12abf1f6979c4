package api

import (
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// CheckAddress refuses a server's address that is none, or to which tokens and
// code would travel in the clear.
func CheckAddress(address string) error {
	if strings.HasPrefix(address, "unix:") {
		return nil
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http":
		return fault.Invalid("RONDO_SERVER", "%q is not a URL like https://rondo.example.com:7433", address)
	case u.Scheme == "http" && !PlainAllowed(u.Hostname()):
		return fault.Invalid("RONDO_SERVER",
			"plain HTTP to %s would show tokens and code to the network; use https://, or on a private network set RONDO_ALLOW_HTTP=1", u.Host)
	}
	return nil
}

// PlainAllowed reports whether HTTP without TLS will do for a host: it is on
// loopback, or the person has said so.
func PlainAllowed(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost") || os.Getenv("RONDO_ALLOW_HTTP") == "1"
}
