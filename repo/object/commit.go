package object

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// Signature is who made a commit, and when.
type Signature = gitobject.Signature

// Commit is one version of a repository's whole tree.
type Commit struct {
	ID, Tree          ID
	Parents           []ID
	Author, Committer Signature
	Message           string
	// OnlyFile is the path of the one file that it updates, if this process made it and nothing else changed.
	OnlyFile string
}

// encoded presents bytes with a known id to go-git's decoders, which would hash them again.
type encoded struct {
	plumbing.MemoryObject
	id   ID
	data []byte
}

func (e *encoded) Hash() ID                       { return e.id }
func (e *encoded) Reader() (io.ReadCloser, error) { return heldBlob{bytes.NewReader(e.data)}, nil }

func newEncoded(kind Kind, id ID, data []byte) *encoded {
	e := &encoded{id: id, data: data}
	e.SetType(kind)
	return e
}

func (c *Commit) encode() ([]byte, error) {
	return bytesOf(&gitobject.Commit{TreeHash: c.Tree, ParentHashes: c.Parents, Author: c.Author, Committer: c.Committer, Message: c.Message})
}

// Commit returns a commit.
func (s *Store) Commit(id ID) (*Commit, error) {
	if c, ok := s.cache.get(s.key(id)).(*Commit); ok {
		return c, nil
	}
	data, err := s.readKind(id, CommitKind)
	if err != nil {
		return nil, err
	}
	var decoded gitobject.Commit
	if err := decoded.Decode(newEncoded(CommitKind, id, data)); err != nil {
		return nil, asDamage(err, id.String())
	}
	c := &Commit{ID: id, Tree: decoded.TreeHash, Parents: decoded.ParentHashes, Author: decoded.Author, Committer: decoded.Committer, Message: decoded.Message}
	s.cache.put(s.key(id), c, len(data)+entryOverhead)
	return c, nil
}

// Peel returns the commit that id names, directly or through annotated tags.
func (s *Store) Peel(id ID) (*Commit, error) {
	if c, ok := s.cache.get(s.key(id)).(*Commit); ok {
		return c, nil
	}
	target, err := s.Target(id)
	if err != nil {
		return nil, err
	}
	if target.Kind != CommitKind {
		return nil, fmt.Errorf("%s names no commit: %w", id, ErrMissing)
	}
	return s.Commit(target.ID)
}

// Target is what an id leads to in the end: the object itself, unless that is an annotated tag.
type Target struct {
	ID   ID
	Kind Kind
}

// Target follows annotated tags.
func (s *Store) Target(id ID) (Target, error) {
	key := cacheKey{owner: s.owner, offset: targetOnly, id: id}
	if target, ok := s.cache.get(key).(Target); ok {
		return target, nil
	}
	for range maxDeltaDepth {
		// The size comes first, so that naming a huge blob does not load it.
		size, err := s.Size(id)
		kind, data := BlobKind, []byte(nil)
		if err == nil && size <= MaxParsed {
			kind, data, err = s.Read(id)
		}
		if err != nil {
			return Target{}, err
		}
		if kind != TagKind {
			s.cache.put(key, Target{id, kind}, 0)
			return Target{id, kind}, nil
		}
		var tag gitobject.Tag
		if err := tag.Decode(newEncoded(TagKind, id, data)); err != nil {
			return Target{}, asDamage(err, id.String())
		}
		id = tag.Target
	}
	return Target{}, fmt.Errorf("%s is behind too many tags: %w", id, ErrMissing)
}

// MaxParsed is the size of the largest commit, tree or tag that Cairn takes in.
const MaxParsed = 64 << 20
