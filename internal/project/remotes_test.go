package project

import "testing"

func TestASharedAddressHasNoSecret(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:token@host/a.git":    "https://host/a.git",
		"https://token@host/a.git?key=x": "https://host/a.git",
		"https://me:to%zz/ken@host/a":    "https://host/a",
		"ssh://git:secret@host:22/a.git": "ssh://git@host:22/a.git",
		"git@host:a.git":                 "git@host:a.git",
		"../a.git":                       "/work/a.git",
	} {
		if got := (Project{Dir: "/work/project"}).shareable(address); got != want {
			t.Errorf("%s is shared as %s, want %s", address, got, want)
		}
	}
}
