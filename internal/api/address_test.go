package api

import "testing"

func TestCheckAddress(t *testing.T) {
	for _, c := range []struct {
		address    string
		safe, told bool
	}{
		{"unix:/run/rondo.sock", true, true},
		{"https://rondo.example.com", true, true},
		{"http://127.0.0.1:7433", true, true},
		{"http://[::1]:7433/", true, true},
		{"http://LOCALHOST:7433", true, true},
		{"http://rondo.example.com", false, true},
		{"HTTP://rondo.example.com", false, true},
		{"http://localhost.example.com", false, true},
		{"http://127.0.0.1@example.com", false, true},
		{"http://:7433", false, true},
		{"rondo.example.com:7433", false, false},
		{"ftp://localhost", false, false},
	} {
		for allow, want := range map[string]bool{"": c.safe, "0": c.safe, "1": c.told} {
			t.Setenv("RONDO_ALLOW_HTTP", allow)
			if err := CheckAddress(c.address); (err == nil) != want {
				t.Errorf("%s with RONDO_ALLOW_HTTP=%s: %v", c.address, allow, err)
			}
		}
	}
}
