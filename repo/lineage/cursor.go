package lineage

import (
	"cmp"
	"slices"

	"github.com/cairnrepo/cairn/repo/object"
)

// Cursor remembers where in one run some names change next, so that a walk for
// many names does not look all of them up at each step. It holds while names are
// only taken away, and the walk keeps to first parents. The zero Cursor is ready.
type Cursor struct {
	run *run
	due []due // the nearest last
}

type due struct {
	name     string
	hash     uint32
	position int
}

func farthestFirst(a, b due) int { return cmp.Compare(b.position, a.position) }

// Skip goes back along first parents from a commit, and returns the first one that
// may have changed prefix+name for any of the names, that it does not know, or that is stop.
// It reports whether it knew the commit that it began at.
func (ix *Index) Skip(c *Cursor, commit object.ID, prefix string, names map[string]bool, stop object.ID) (_ object.ID, known bool) {
	for {
		r, from := ix.find(commit)
		if r == nil {
			return commit, known
		}
		if known = true; c.run != r {
			c.enter(r, from, prefix, names)
		}
		to := c.next(from, names)
		if !stop.IsZero() {
			if at, found := r.find(stop); found && at >= from {
				to = min(to, at)
			}
		}
		if commit = r.id(to); to < r.count() {
			return commit, true
		}
	}
}

func (c *Cursor) enter(r *run, from int, prefix string, names map[string]bool) {
	c.run, c.due = r, nil
	for name := range names {
		hash := hashOf(prefix + name)
		if position := r.next(hash, from); position < r.count() {
			c.due = append(c.due, due{name, hash, position})
		}
	}
	slices.SortFunc(c.due, farthestFirst)
}

func (c *Cursor) next(from int, names map[string]bool) int {
	for len(c.due) > 0 {
		d := c.due[len(c.due)-1]
		if d.position >= from && names[d.name] {
			return d.position
		}
		if c.due = c.due[:len(c.due)-1]; names[d.name] {
			d.position = c.run.next(d.hash, from)
			at, _ := slices.BinarySearchFunc(c.due, d, farthestFirst)
			c.due = slices.Insert(c.due, at, d)
		}
	}
	return c.run.count()
}
