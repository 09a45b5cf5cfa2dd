package repo

import (
	"container/heap"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/object"
)

// divergence is how the histories of a source and a target relate.
type divergence struct {
	bases         []ObjectID       // the latest commits that both have, newest first
	ahead, behind int              // the numbers of commits that only the source has, and only the target
	gained        []*object.Commit // those that only the source has, newest first
}

// saves returns the commits that only the source has, but for merges.
func (d divergence) saves() []*object.Commit {
	return slices.DeleteFunc(slices.Clone(d.gained), func(c *object.Commit) bool { return len(c.Parents) > 1 })
}

func (d divergence) committers() (names []string) {
	for _, c := range d.saves() {
		names = append(names, c.Committer.Name)
	}
	return names
}

// reach says from where a commit has been reached.
type reach uint8

const (
	fromTarget reach = 1 << iota
	fromSource
	belowShared // it is an ancestor of a commit that both have
	fromBoth    = fromTarget | fromSource
)

type ancestor struct {
	*object.Commit
	reach   reach
	parents []*ancestor
	visited bool
}

type newestFirst []*ancestor

func (q newestFirst) Len() int           { return len(q) }
func (q newestFirst) Less(i, j int) bool { return q[i].Committer.When.After(q[j].Committer.When) }
func (q newestFirst) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *newestFirst) Push(a any)        { *q = append(*q, a.(*ancestor)) }

func (q *newestFirst) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// ancestry goes back from two commits until their histories are one.
type ancestry struct {
	objects object.Source
	known   map[ObjectID]*ancestor
	waiting newestFirst
	open    int // of those waiting, the ones that are not below a shared commit
}

func (w *ancestry) find(id ObjectID) (*ancestor, error) {
	if w.known[id] == nil {
		commit, err := w.objects.Commit(id)
		if err != nil {
			return nil, err
		}
		w.known[id] = &ancestor{Commit: commit}
		heap.Push(&w.waiting, w.known[id])
		w.open++
	}
	return w.known[id], nil
}

// mark passes a reach on through all that has been visited, since times give no order within a second.
func (w *ancestry) mark(first *ancestor, with reach) {
	first.reach |= with
	for next := []*ancestor{first}; len(next) > 0; {
		a := next[len(next)-1]
		next = next[:len(next)-1]
		passed := a.reach
		if passed&fromBoth == fromBoth {
			passed |= belowShared
		}
		for _, parent := range a.parents {
			if gained := passed &^ parent.reach; gained != 0 {
				if parent.reach |= gained; gained&belowShared != 0 && !parent.visited {
					w.open--
				}
				next = append(next, parent)
			}
		}
	}
}

func (r *Repo) diverge(ctx context.Context, objects object.Source, target, source ObjectID) (d divergence, err error) {
	w := &ancestry{objects: objects, known: map[ObjectID]*ancestor{}}
	for i, id := range []ObjectID{target, source} {
		a, err := w.find(id)
		if err != nil {
			return d, err
		}
		w.mark(a, fromTarget<<i)
	}
	var visited []*ancestor
	var oldest time.Time // of those that seemed to matter; a shared commit that is no older may still lead to one
	for len(w.waiting) > 0 && (w.open > 0 || !w.waiting[0].Committer.When.Before(oldest)) {
		if ctx.Err() != nil {
			return d, context.Cause(ctx)
		}
		a := heap.Pop(&w.waiting).(*ancestor)
		if a.visited, visited = true, append(visited, a); a.reach&belowShared == 0 {
			w.open, oldest = w.open-1, a.Committer.When
		}
		for _, id := range a.Parents {
			if parent, err := w.find(id); err == nil {
				a.parents = append(a.parents, parent)
			} else if !errors.Is(err, object.ErrMissing) || !r.isShallow(a.ID) {
				return d, err
			}
		}
		w.mark(a, 0)
	}
	for _, a := range visited {
		switch a.reach {
		case fromSource:
			d.ahead, d.gained = d.ahead+1, append(d.gained, a.Commit)
		case fromTarget:
			d.behind++
		case fromBoth:
			d.bases = append(d.bases, a.ID)
		}
	}
	// Where clocks were wrong, the walk can have ended before it saw that one has all of the other.
	if slices.Contains(d.bases, source) {
		d.bases, d.ahead, d.gained = []ObjectID{source}, 0, nil
	} else if slices.Contains(d.bases, target) {
		d.bases, d.behind = []ObjectID{target}, 0
	}
	return d, nil
}

// Branches that were merged into each other again and again have bases whose own bases are several, to this depth.
const maxBaseDepth = 50

// jointBase returns a commit to merge from. Several bases are merged into one that is never stored.
func (m *merger) jointBase(bases []ObjectID, depth int) (ObjectID, error) {
	if len(bases) == 0 {
		return ObjectID{}, nil
	} else if depth > maxBaseDepth {
		return ObjectID{}, Errorf(ErrTooLarge, "The two branches were merged into each other crosswise over %d times in a row. Merge them with git.", maxBaseDepth)
	}
	joint := bases[0]
	for _, next := range bases[1:] {
		d, err := m.repo.diverge(m.ctx, m.objects, joint, next)
		if err != nil {
			return joint, err
		}
		base, err := m.jointBase(d.bases, depth+1)
		if err != nil {
			return joint, err
		}
		merged, err := m.mergeTrees(base, joint, next, true)
		if err != nil {
			return joint, err
		}
		nobody := signature(System, "", time.Now())
		commit := &object.Commit{Parents: []ObjectID{joint, next}, Author: nobody, Committer: nobody}
		if commit.Tree, err = merged.write(m.objects); err == nil {
			err = m.objects.AddCommit(commit)
		}
		if joint = commit.ID; err != nil {
			return joint, err
		}
	}
	return joint, nil
}
