package repo

import (
	"github.com/cairnrepo/cairn/repo/object"
)

// folder is a tree that a save is changing. Only the folders on changed paths are ever opened.
type folder struct {
	id    ObjectID
	tree  *object.Tree
	slots map[string]*slot  // by stored name
	added map[string]string // folded name to stored name, for names that tree lacks
}

// slot is one name in a folder. It may hold nothing.
type slot struct {
	entry   object.Entry
	sub     *folder // if entry is a folder that has been opened
	changed bool
}

func openFolder(objects *object.Batch, id ObjectID) (*folder, error) {
	tree, err := objects.Tree(id)
	return &folder{id: id, tree: tree, slots: map[string]*slot{}}, err
}

// slot returns the slot of a name in any of its spellings.
func (f *folder) slot(name string) *slot {
	e := f.tree.Find(name)
	if !e.Exists() {
		folded := object.Fold(name)
		if f.added == nil {
			f.added = map[string]string{}
		}
		if _, ok := f.added[folded]; !ok {
			f.added[folded] = name
		}
		e.Name = f.added[folded]
	}
	if f.slots[e.Name] == nil {
		f.slots[e.Name] = &slot{entry: e}
	}
	return f.slots[e.Name]
}

// place is a path in a tree that is being changed: the slots from the top down.
type place []*slot

// locate returns the place of a path, with empty slots for what does not
// exist. It stops short at a file that stands where a folder would have to be.
func (f *folder) locate(objects *object.Batch, segments []string) (p place, err error) {
	for i, segment := range segments {
		s := f.slot(segment)
		if p = append(p, s); i == len(segments)-1 || s.entry.Exists() && !s.entry.IsDir() {
			break
		}
		if s.sub == nil {
			if s.sub, err = openFolder(objects, s.entry.ID); err != nil {
				return nil, err
			}
		}
		f = s.sub
	}
	return p, nil
}

func (p place) last() *slot { return p[len(p)-1] }

func (p place) path() string {
	segments := make([]string, len(p))
	for i, s := range p {
		segments[i] = s.entry.Name
	}
	return showPath(segments)
}

// set puts an entry at the place, with the folders above it.
func (p place) set(mode object.Mode, id ObjectID) {
	for _, s := range p {
		s.entry.Mode, s.changed = object.DirMode, true
	}
	p.last().entry.Mode, p.last().entry.ID, p.last().sub = mode, id, nil
}

// clear empties the place. As in git, a folder goes with its last file.
func (p place) clear() {
	p.set(0, ObjectID{})
	for i := len(p) - 2; i >= 0 && p[i].sub.empty(); i-- {
		p[i].entry.Mode, p[i].entry.ID, p[i].sub = 0, ObjectID{}, nil
	}
}

func (f *folder) empty() bool {
	if len(f.slots) < f.tree.Len() {
		return false
	}
	untouched := f.tree.Len()
	for _, s := range f.slots {
		if s.entry.Exists() {
			return false
		}
		if f.tree.Find(s.entry.Name).Exists() {
			untouched--
		}
	}
	return untouched == 0
}

// settle gives a changed folder's slot the id of what it now holds.
func (s *slot) settle(objects *object.Batch) {
	if s.sub != nil && s.changed {
		s.entry.ID, s.sub = s.sub.write(objects), nil
	}
}

// write adds the changed trees to the batch, and returns the id of this one.
func (f *folder) write(objects *object.Batch) ObjectID {
	var entries []object.Entry
	for _, s := range f.slots {
		if s.changed {
			s.settle(objects)
			entries = append(entries, s.entry)
		}
	}
	return objects.AddTree(f.tree.With(entries), f.id)
}
