// Package workspace keeps the folders that steps work in: an agent's Workspace,
// and the Tree in which rounds run. Each is only a cache of a commit in the
// project. It knows nothing of agents, checks or why a step runs.
//
// Whatever is in such a folder, its .git included, may have been written by an
// agent. So git is only ever called with a private directory that lies beside
// the folder, and the .git inside is an output: rewritten, and never obeyed.
//
// The cost follows the change and not the project. The list of files stays in
// memory, a watcher says where to look, and git reads and writes file contents
// through an index that holds only the paths concerned.
//
// Nothing here is safe for concurrent use, but different values may be used at
// once, also on one project.
package workspace
