// Package index finds files by their names and their text, on any ref.
//
// Each node keeps one bleve index, the store, on its local disk. A document in
// it stands for a content: one blob of one repository, wherever that lies. It
// holds the content's terms and no path, branch or position. Phrases are
// checked against git and lines are cut from it; only text that is slow to
// extract is kept.
//
// Which file has which content is in memory: a tree for each ref in use, made
// from git by comparing commits. A search takes the tree of the very commit
// that its ref is at, waits for the jobs that index what the store lacks, and
// holds each of the tree's files against the sets of contents that the store
// gives for its words. So it has no hit that is not on the ref, and none from
// a repository that it was not given. If the jobs take too long it answers
// with what there is, and says so.
//
// The store is thus only a cache, and right in any state that a crash leaves.
// When it is missing, damaged or of another schema it is built again.
// Contents that no tree has are swept out.
package index
