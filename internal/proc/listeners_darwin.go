package proc

// Sockets cannot tell on macOS, where a server that the command started may by now be a child of launchd.
func (*Process) Sockets() (sockets []string, known bool) { return nil, false }

// AnyListens cannot rule it out for any socket.
func AnyListens(sockets []string) bool { return len(sockets) > 0 }
