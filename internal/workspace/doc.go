// Package workspace keeps the folders that steps work in: an agent's Workspace,
// and the Tree in which rounds run. Each is only a cache of a commit in the
// project. It knows nothing of agents, checks or why a step runs.
//
// Whatever is in such a folder, its .git included, may have been written by an
// agent. So git is only ever called with a private git directory that lies
// beside the folder. The .git inside is rewritten for each step, and is read
// only as data.
//
// The private index lists the files that the folder should hold. Git status finds
// what differs, update-index stores it, and checkout-index undoes it.
//
// Nothing here is safe for concurrent use, but different values may be used at
// once, also on one project.
package workspace
