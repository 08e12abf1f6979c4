package proc

// Listeners cannot tell on macOS, where a server that the command started may by now be a child of launchd.
func (*Process) Listeners() (sockets []string, known bool) { return nil, false }
