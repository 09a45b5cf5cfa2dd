// Package object reads and writes git's objects: packs with their indexes and
// deltas, loose objects, trees and commits. Unlike go-git's own storage, a
// Store is safe to share, sees the packs of other processes, survives a repack,
// and never takes a failed read for a missing object.
package object

import (
	"errors"

	"github.com/go-git/go-git/v5/plumbing"
)

// ID names an object by the hash of its content.
type ID = plumbing.Hash

// Kind is the type of an object.
type Kind = plumbing.ObjectType

// The kinds of object.
const (
	CommitKind = plumbing.CommitObject
	TreeKind   = plumbing.TreeObject
	BlobKind   = plumbing.BlobObject
	TagKind    = plumbing.TagObject
)

var (
	// ErrMissing means that the repository has no object of that id and kind.
	ErrMissing = errors.New("object is missing")
	// ErrDamaged means that stored bytes are not in git's format.
	ErrDamaged = errors.New("stored data is damaged")
)

// EmptyBlob and EmptyTree are the ids of the objects with no content.
var (
	EmptyBlob = Hash(BlobKind, nil)
	EmptyTree = Hash(TreeKind, nil)
)

// Hash returns the id that an object with this content has.
func Hash(kind Kind, data []byte) ID { return plumbing.ComputeHash(kind, data) }

// ParseID reads an id from its forty hex digits.
func ParseID(s string) (ID, bool) {
	if !plumbing.IsHash(s) {
		return ID{}, false
	}
	return plumbing.NewHash(s), true
}
