package project

import "testing"

func TestLocate(t *testing.T) {
	for _, remote := range []string{
		"https://example.com/acme/shop", "https://ada:secret@example.com/acme/shop.git/",
		"git@example.com:acme/shop.git", "ssh://git@example.com:2222/acme/shop.git",
	} {
		if got := Locate(remote); got != "example.com/acme/shop" {
			t.Errorf("Locate(%q) = %q", remote, got)
		}
	}
	if got := withoutLogin("https://secret@example.com/shop"); got != "https://example.com/shop" {
		t.Errorf("the login is still in %q", got)
	}
}
