// Package repo keeps assets in bare git repositories in a shared Directory.
//
// A Snapshot is a repository at one moment, and a View one commit of it. A Save
// is a set of Changes that becomes one commit. A Hold is an edit lock. An Event
// tells of one change.
//
// Every change goes through one queue, in turns taken under a mutex, a file
// lock and a fence. These promises follow, for any number of processes:
//
//   - A change that has answered is on disk, where stock git reads it.
//   - A Snapshot shows every change that had answered when it was asked for.
//   - Holds and base versions are checked in the same turn that commits.
//   - Events are numbered without gaps, alike on every node.
//   - Content, names and modes are never converted.
package repo
