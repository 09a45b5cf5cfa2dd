package repo

import (
	"container/heap"
	"errors"
	"iter"
	"slices"

	"github.com/cairnrepo/cairn/repo/object"
)

// vertex is a commit in a walk.
type vertex struct {
	tree    ObjectID
	parents []ObjectID
	time    int64
	known   bool // it is in the history that the walk leaves out
	queued  bool
}

func vertexOf(c *object.Commit) *vertex {
	return &vertex{tree: c.Tree, parents: c.Parents, time: c.Committer.When.Unix()}
}

// frontier is a heap, newest first. Saves share their second, so known commits win a tie.
type frontier []queuedVertex

type queuedVertex struct {
	*vertex
	rank int64
}

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].rank > f[j].rank }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(v any)        { *f = append(*f, v.(queuedVertex)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

// beyond returns the commits that tips lead to and known ones do not. Like git,
// it goes by their dates, so a wrong clock can add a known commit but never hide a new one.
func (s *study) beyond(tips, known []ObjectID) ([]*vertex, error) {
	var next frontier
	var found []*vertex
	met, open := map[ObjectID]*vertex{}, 0 // the number of queued commits that are not known
	meet := func(id ObjectID, known bool) error {
		v := met[id]
		switch {
		case v == nil:
			commit, err := s.Commit(id)
			if known && errors.Is(err, object.ErrMissing) {
				return nil
			} else if err != nil {
				return err
			}
			v = vertexOf(commit)
			met[id] = v
		case v.known || !known:
			return nil
		case v.queued:
			open--
		}
		rank := 2 * v.time
		if v.known, v.queued = known, !known; known {
			rank++
		} else {
			open++
		}
		heap.Push(&next, queuedVertex{v, rank})
		return nil
	}
	meetAll := func(ids []ObjectID, known bool) error {
		for _, id := range ids {
			if err := meet(id, known); err != nil {
				return err
			}
		}
		return nil
	}
	err := errors.Join(meetAll(known, true), meetAll(tips, false))
	for err == nil && open > 0 {
		v := heap.Pop(&next).(queuedVertex).vertex
		if v.queued {
			v.queued, open, found = false, open-1, append(found, v)
		}
		err = meetAll(v.parents, v.known)
	}
	return slices.DeleteFunc(found, func(v *vertex) bool { return v.known }), err
}

// added is beyond, for those who need each commit at least once and in no order. A whole history can be too long to hold.
func (s *study) added(tips, known []ObjectID) iter.Seq2[*vertex, error] {
	if len(known) == 0 {
		return s.ancestry(tips)
	}
	return func(yield func(*vertex, error) bool) {
		found, err := s.beyond(tips, known)
		if err != nil && !yield(nil, err) {
			return
		}
		for _, v := range found {
			if !yield(v, nil) {
				return
			}
		}
	}
}

// ancestry yields every commit that tips lead to, some more than once, and an error for each that it cannot read.
// Unlike beyond, it remembers only merges and one in so many of the others. So a line that joins
// one which it has walked is followed for at most that many steps.
func (s *study) ancestry(tips []ObjectID) iter.Seq2[*vertex, error] {
	const rememberEvery = 32
	return func(yield func(*vertex, error) bool) {
		met := map[ObjectID]bool{}
		for waiting := slices.Clone(tips); len(waiting) > 0; {
			id := waiting[len(waiting)-1]
			waiting = waiting[:len(waiting)-1]
			for step := 0; !met[id]; step++ {
				v := &vertex{}
				commit, err := s.Commit(id)
				if err == nil {
					v = vertexOf(commit)
				}
				if step%rememberEvery == 0 || len(v.parents) != 1 {
					met[id] = true
				}
				if !yield(v, err) {
					return
				}
				if len(v.parents) > 0 {
					id, waiting = v.parents[0], append(waiting, v.parents[1:]...)
				}
			}
		}
	}
}
