package journal

import (
	"sync"
	"time"

	"github.com/tidwall/btree"
)

// State is the outcome of the segments up to one. Once shared it never changes.
type State struct {
	Segment, Sequence uint64
	Identity          Identity
	Layout            Layout
	Quota             Quota
	Refs              *btree.Map[string, Ref]
	Holds             *btree.Map[string, Hold]
	Notes             *btree.Map[string, Note]
	NoteBytes         int
	Scratch           *btree.Map[string, Scratch]
	// NextExpiry is no later than the first hold's expiry, and zero only if none expires.
	NextExpiry time.Time
}

// NewState returns the state before the first segment.
func NewState() *State {
	return &State{Refs: &btree.Map[string, Ref]{}, Holds: &btree.Map[string, Hold]{}, Notes: &btree.Map[string, Note]{}, Scratch: &btree.Map[string, Scratch]{}}
}

// Copying a map writes a field of the original that only another copy reads.
var forking sync.Mutex

// Fork returns a state that can be changed, at a cost that does not grow with its size.
func (s *State) Fork() *State {
	forking.Lock()
	defer forking.Unlock()
	fork := *s
	fork.Refs, fork.Holds, fork.Notes, fork.Scratch = s.Refs.Copy(), s.Holds.Copy(), s.Notes.Copy(), s.Scratch.Copy()
	return &fork
}

// SetRef sets a ref. The zero Ref deletes it.
func (s *State) SetRef(name string, ref Ref) {
	if ref == (Ref{}) {
		s.Refs.Delete(name)
	} else {
		s.Refs.Set(name, ref)
	}
}

// SetHold sets the hold with a key. Nil releases it.
func (s *State) SetHold(key string, h *Hold) {
	if h == nil {
		if s.Holds.Delete(key); s.Holds.Len() == 0 {
			s.NextExpiry = time.Time{}
		}
		return
	}
	s.Holds.Set(key, *h)
	s.noteExpiry(h.Expires)
}

func (s *State) noteExpiry(at time.Time) {
	if !at.IsZero() && (s.NextExpiry.IsZero() || at.Before(s.NextExpiry)) {
		s.NextExpiry = at
	}
}

// Expired returns the holds whose time is up, and the next expiry among the others.
func (s *State) Expired(now time.Time) (expired []Hold, next time.Time) {
	if s.NextExpiry.IsZero() || now.Before(s.NextExpiry) {
		return nil, s.NextExpiry
	}
	var live State
	s.Holds.Scan(func(_ string, h Hold) bool {
		if h.LiveAt(now) {
			live.noteExpiry(h.Expires)
		} else {
			expired = append(expired, h)
		}
		return true
	})
	return expired, live.NextExpiry
}

func (s *State) apply(r *Record) {
	s.Sequence = r.Sequence
	if r.Identity != nil {
		s.Identity = *r.Identity
	}
	if r.Layout != nil {
		s.Layout = *r.Layout
	}
	if r.Quota != nil {
		s.Quota = *r.Quota
	}
	for name, ref := range r.Refs {
		s.SetRef(name, ref)
	}
	for key, h := range r.Holds {
		s.SetHold(key, h)
	}
	for key, n := range r.Notes {
		s.SetNote(key, n)
	}
	for key, file := range r.Scratch {
		s.SetScratch(key, file)
	}
}

func (s *State) checkpoint() *Record {
	r := &Record{Sequence: s.Sequence, Identity: &s.Identity, Layout: &s.Layout, Quota: &s.Quota, Refs: map[string]Ref{}, Holds: map[string]*Hold{}, Notes: s.AllNotes()}
	s.Refs.Scan(func(name string, ref Ref) bool { r.Refs[name] = ref; return true })
	s.Holds.Scan(func(key string, h Hold) bool { r.Holds[key] = &h; return true })
	r.Scratch = map[string]*Scratch{}
	s.Scratch.Scan(func(key string, file Scratch) bool { r.Scratch[key] = &file; return true })
	return r
}
