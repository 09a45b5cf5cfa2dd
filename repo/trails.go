package repo

import (
	"errors"
	"maps"
	"slices"

	"github.com/cairnrepo/cairn/repo/lineage"
	"github.com/cairnrepo/cairn/repo/object"
)

// trails go back through history to the last changes of many names at once.
// The newest commit comes first, which lets trails meet.
type trails []trail

// A trail is at a commit that has some names as the walk's first commit has them.
type trail struct {
	commit *object.Commit
	tree   ObjectID // that the names are under
	names  map[string]bool
	cursor lineage.Cursor
}

// A differ visits the names that differ between two trees.
type differ func(objects object.Source, from, to ObjectID, visit func(name string)) error

func (ts *trails) follow(t trail) {
	at := slices.IndexFunc(*ts, func(other trail) bool { return other.commit.ID == t.commit.ID })
	switch {
	case len(t.names) == 0:
	case at >= 0:
		other := &(*ts)[at]
		if len(t.names) > len(other.names) {
			t.names, other.names = other.names, t.names
		}
		maps.Copy(other.names, t.names)
		other.cursor = lineage.Cursor{}
	default:
		at, _ = slices.BinarySearchFunc(*ts, t, func(a, b trail) int { return b.commit.Committer.When.Compare(a.commit.Committer.When) })
		*ts = slices.Insert(*ts, at, t)
	}
}

// step moves the first trail, whose names are under a folder, past the commits that leave
// them alone, but not past stop. If there are none, it takes the names through one commit.
// It returns that commit, and the names that changed there.
func (ts *trails) step(s *shortcuts, folder []string, diff differ, stop ObjectID) (*object.Commit, map[string]bool, error) {
	at, prefix := (*ts)[0], ""
	if len(folder) > 0 {
		prefix = showPath(folder) + "/"
	}
	reached, err := s.skip(&at.cursor, at.commit, prefix, at.names, stop)
	if err != nil {
		return nil, nil, err
	}
	if *ts = slices.Delete(*ts, 0, 1); reached == at.commit {
		changed, err := ts.pass(s.repo, at, folder, diff)
		return at.commit, changed, err
	}
	there, _, err := descend(s.repo.objects, reached.ID, folder)
	at.commit, at.tree = reached, there.ID
	ts.follow(at)
	return reached, nil, err
}

// pass hands each of a trail's names to a parent that has it unchanged, and returns the others.
func (ts *trails) pass(r *Repo, at trail, folder []string, diff differ) (map[string]bool, error) {
	parents, err := r.parents(at.commit)
	if err != nil {
		return nil, err
	}
	var next []trail
	changed := at.names
	for i, parent := range parents {
		if i > 0 {
			at.cursor = lineage.Cursor{}
		}
		before, _, err := descend(r.objects, parent.ID, folder)
		if err != nil {
			return nil, err
		}
		if !before.IsDir() || len(changed) == 0 {
			continue
		}
		same := changed
		next, changed = append(next, trail{parent, before.ID, same, at.cursor}), map[string]bool{}
		if before.ID == at.tree {
			continue
		}
		err = diff(r.objects, before.ID, at.tree, func(name string) {
			if same[name] {
				changed[name] = true
				delete(same, name)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	for _, t := range next {
		ts.follow(t)
	}
	return changed, nil
}

// parents returns a commit's parents, of which it has none where a shallow clone has cut history off.
func (r *Repo) parents(c *object.Commit) ([]*object.Commit, error) {
	parents := make([]*object.Commit, len(c.Parents))
	for i, id := range c.Parents {
		var err error
		if parents[i], err = r.objects.Commit(id); errors.Is(err, object.ErrMissing) && r.isShallow(c.ID) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	return parents, nil
}
