package journal

import "time"

// Note is one entry of what people have said about assets. Its key tells which
// fields it uses: it ties a path to an asset, describes an asset, or is a comment.
type Note struct {
	Path  string `json:"path,omitempty"`
	Asset string `json:"asset,omitempty"`

	Tags    []string `json:"tags,omitempty"`
	Text    string   `json:"text,omitempty"`
	Version int      `json:"version,omitempty"` // of a description
	// Properties are those that WebDAV clients have set.
	Properties map[string]string `json:"properties,omitempty"`

	Author string    `json:"author,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	Edited time.Time `json:"edited,omitzero"`
}

// Size is about what the note costs in memory.
func (n Note) Size() int {
	size := 256 + 2*len(n.Path) + len(n.Text)
	for _, tag := range n.Tags {
		size += 16 + len(tag)
	}
	for name, value := range n.Properties {
		size += 64 + len(name) + len(value)
	}
	return size
}

// SetNote sets the note with a key. Nil removes it.
func (s *State) SetNote(key string, n *Note) {
	if old, ok := s.Notes.Delete(key); ok {
		s.NoteBytes -= old.Size()
	}
	if n != nil {
		s.Notes.Set(key, *n)
		s.NoteBytes += n.Size()
	}
}

// AllNotes returns the notes as a Record holds them.
func (s *State) AllNotes() map[string]*Note {
	notes := make(map[string]*Note, s.Notes.Len())
	s.Notes.Scan(func(key string, n Note) bool { notes[key] = &n; return true })
	return notes
}
