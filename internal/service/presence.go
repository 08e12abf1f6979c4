package service

import (
	"os"

	"github.com/rondo/rondo/internal/proc"
)

// Installed reports whether the service's file is there. Unlike Status, it runs no program.
func (s Service) Installed() bool {
	_, err := os.Stat(s.manager.path)
	return err == nil
}

// Possible reports whether this machine has the manager's program.
func (s Service) Possible() bool {
	_, err := proc.LookPath(s.manager.query[0], s.env)
	return err == nil
}
