// Package crash tests the real server under faults: it kills it at
// random moments, fills its disk, and starts it twenty times at once. Then it
// looks for anything lost or left behind. The tests read /proc, so they are
// for Linux.
package crash
