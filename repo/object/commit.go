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
	var out plumbing.MemoryObject
	commit := gitobject.Commit{TreeHash: c.Tree, ParentHashes: c.Parents, Author: c.Author, Committer: c.Committer, Message: c.Message}
	if err := commit.Encode(&out); err != nil {
		return nil, err
	}
	r, err := out.Reader()
	if err != nil {
		return nil, err
	}
	return readExactly(r, out.Size())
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
	c := &Commit{id, decoded.TreeHash, decoded.ParentHashes, decoded.Author, decoded.Committer, decoded.Message}
	s.cache.put(s.key(id), c, len(data)+entryOverhead)
	return c, nil
}

// Peel returns the commit that id names, directly or through annotated tags.
func (s *Store) Peel(id ID) (*Commit, error) {
	if c, ok := s.cache.get(s.key(id)).(*Commit); ok {
		return c, nil
	}
	for range maxDeltaDepth {
		// The size comes first, so that naming a huge blob does not load it.
		size, err := s.Size(id)
		if err != nil {
			return nil, err
		}
		if size > 64*SmallBlob {
			break
		}
		kind, data, err := s.Read(id)
		if err != nil {
			return nil, err
		}
		if kind != TagKind {
			return s.Commit(id)
		}
		var tag gitobject.Tag
		if err := tag.Decode(newEncoded(TagKind, id, data)); err != nil {
			return nil, asDamage(err, id.String())
		}
		id = tag.Target
	}
	return nil, fmt.Errorf("%s names no commit: %w", id, ErrMissing)
}
