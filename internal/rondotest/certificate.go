package rondotest

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
)

// Certificate writes the standard library's self-signed pair for 127.0.0.1.
func (f Fixture) Certificate() (cert, key string) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	secret, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		f.T.Fatal(err)
	}
	write := func(name, kind string, content []byte) string {
		return f.Write(name, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	return write("cert.pem", "CERTIFICATE", donor.Certificate().Raw), write("key.pem", "PRIVATE KEY", secret)
}
