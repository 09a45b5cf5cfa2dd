package object

import (
	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// Annotation is who made a tag, and what they said.
type Annotation struct {
	Tagger  Signature
	Message string
}

// AddTag adds an annotated tag of a commit.
func (b *Batch) AddTag(name string, commit ID, a Annotation) (ID, error) {
	data, err := bytesOf(&gitobject.Tag{Name: name, Tagger: a.Tagger, Message: a.Message, TargetType: CommitKind, Target: commit})
	if err != nil {
		return ID{}, err
	}
	return b.add(&pending{id: Hash(TagKind, data), kind: TagKind, data: data, parsed: &a}), nil
}

// Annotation reads an annotated tag.
func (s *Store) Annotation(id ID) (*Annotation, error) {
	if a, ok := s.cache.get(s.key(id)).(*Annotation); ok {
		return a, nil
	}
	data, err := s.readKind(id, TagKind)
	if err != nil {
		return nil, err
	}
	var tag gitobject.Tag
	if err := tag.Decode(newEncoded(TagKind, id, data)); err != nil {
		return nil, asDamage(err, id.String())
	}
	a := &Annotation{tag.Tagger, tag.Message}
	s.cache.put(s.key(id), a, len(data)+entryOverhead)
	return a, nil
}

func bytesOf(o gitobject.Object) ([]byte, error) {
	var out plumbing.MemoryObject
	if err := o.Encode(&out); err != nil {
		return nil, err
	}
	r, err := out.Reader()
	if err != nil {
		return nil, err
	}
	return readExactly(r, out.Size())
}
