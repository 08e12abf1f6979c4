package server

import (
	"crypto/tls"
	"net"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
)

// listenOnNetwork opens the TCP address, where a token must not travel in the clear.
func (o Options) listenOnNetwork() (net.Listener, error) {
	host, _, err := net.SplitHostPort(o.Listen)
	switch {
	case err != nil:
		return nil, fault.Invalid("listen", "%q is not an address like 127.0.0.1:7433", o.Listen)
	case o.CertFile != "":
		pair, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fault.Invalid("tls-cert", "%v", err)
		}
		return tls.Listen("tcp", o.Listen, &tls.Config{Certificates: []tls.Certificate{pair}})
	case !api.PlainAllowed(host):
		return nil, fault.Invalid("listen", "plain HTTP on %s would show tokens and code to the network; "+
			"add --tls-cert and --tls-key, or behind a proxy or on a private network set RONDO_ALLOW_HTTP=1", o.Listen)
	}
	return net.Listen("tcp", o.Listen)
}
