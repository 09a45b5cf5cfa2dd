package repo

import (
	"context"
	"errors"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// A few small trees can name each other a billion times. So a study ends after
// this many steps, and some more for each object that was really sent.
const freeSteps, stepsPerObject = 10_000_000, 32

// A walk forgets which folders it has compared once it knows this many.
const maxComparedFolders = 1 << 16

// study reads a history from outside, at a bounded cost. It is an object.Source.
type study struct {
	ctx     context.Context
	store   *object.Store
	steps   int
	shallow map[ObjectID]bool
	// region, if set, has complete visit one change of a folder again at a later time, and at paths that it tells apart.
	region func(path string) string
}

func newStudy(ctx context.Context, store *object.Store, sent int, shallow []string) *study {
	s := &study{ctx: ctx, store: store, steps: freeSteps + stepsPerObject*sent, shallow: map[ObjectID]bool{}}
	for _, hex := range shallow {
		id, _ := ParseObjectID(hex)
		s.shallow[id] = true
	}
	return s
}

func (s *study) step() error {
	if s.steps--; s.steps < 0 {
		return Errorf(ErrTooLarge, "The history changes too many files to check at once. Send older commits first.")
	}
	return s.ctx.Err()
}

// admit takes a step, and refuses an object that is too large to hold.
func (s *study) admit(id ObjectID) error {
	if err := s.step(); err != nil || id.IsZero() || id == object.EmptyTree {
		return err
	}
	size, err := s.store.For(id).Size(id)
	if err == nil && size > object.MaxParsed {
		return Errorf(ErrTooLarge, "A commit or folder listing can have at most %d MiB, and %s has more.", object.MaxParsed>>20, id)
	}
	return err
}

func (s *study) Tree(id ObjectID) (*object.Tree, error) {
	if err := s.admit(id); err != nil {
		return nil, err
	}
	return s.store.For(id).Tree(id)
}

func (s *study) Commit(id ObjectID) (*object.Commit, error) {
	if err := s.admit(id); err != nil {
		return nil, err
	}
	commit, err := s.store.For(id).Commit(id)
	if err == nil && s.shallow[id] {
		cut := *commit
		cut.Parents = nil
		return &cut, nil
	}
	return commit, err
}

// parentTree returns the tree of a commit's nth parent, or none.
func (s *study) parentTree(v *vertex, n int) (ObjectID, error) {
	if n >= len(v.parents) {
		return ObjectID{}, nil
	}
	root, err := rootOf(s, v.parents[n])
	return root.ID, err
}

// pointed is an LFS pointer at a path under a commit's tree.
type pointed struct {
	lfs.Pointer
	root ObjectID
	path string
	time int64 // the commit's
}

// tracked tells a pointer from a text that only looks like one.
func (s *study) tracked(p pointed) (bool, error) {
	segments := strings.Split(p.path, "/")
	in, err := trackerAt(s.store.NewBatch(), p.root, parentOf(segments))
	return err == nil && in.tracks(segments[len(segments)-1]), err
}

// complete fails unless every object that the tips lead to is there. It calls visit
// with each LFS pointer that is new beyond the known commits, perhaps more than once.
func (s *study) complete(tips, known []ObjectID, visit func(pointed) error) error {
	var in *vertex
	blobs := s.store.NewBatch()
	type change struct {
		was, is ObjectID
		region  string
	}
	checked := map[change]int64{} // the time of the commit
	var check func(path string, was, is object.Entry) error
	check = func(path string, was, is object.Entry) error {
		pair := change{was: was.ID, is: is.ID}
		if s.region != nil && is.IsDir() {
			pair.region = s.region(path)
		}
		switch at, met := checked[pair]; {
		case !is.Exists() || is.Mode == object.SubmoduleMode || met && (s.region == nil || at >= in.time):
			return nil
		case len(path) > maxPath:
			return errLongPath(object.Show(path))
		case is.IsDir():
			checked[pair] = in.time
			before, beforeErr := s.Tree(was.ID)
			after, err := s.Tree(is.ID)
			if err = errors.Join(beforeErr, err); err != nil {
				return err
			}
			if path != "" {
				path += "/"
			}
			return before.Changes(after, func(was, is object.Entry) error { return check(path+is.Name, was, is) })
		}
		size, err := s.store.Size(is.ID)
		if err = errors.Join(err, s.step(), CheckSize(size)); err != nil {
			return err
		}
		if size < lfs.MinPointer || size > lfs.MaxPointer || typeOf(is.Mode) != File {
			return nil
		}
		p, isPointer, err := pointerIn(blobs, is.ID)
		if !isPointer {
			return err
		}
		return visit(pointed{p, in.tree, path, in.time})
	}
	// Each commit's first parent is known or checked too, so only what differs from it can be missing.
	checkCommit := func(v *vertex) error {
		if in = v; len(checked) > maxComparedFolders {
			clear(checked)
		}
		base, err := s.parentTree(v, 0)
		if err != nil {
			return err
		}
		return check("", object.Entry{ID: base}, object.Entry{Mode: object.DirMode, ID: v.tree})
	}
	var commits []ObjectID
	for _, id := range tips {
		target, err := s.store.For(id).Target(id)
		switch target.Kind {
		case object.CommitKind:
			commits = append(commits, target.ID)
		case object.TreeKind:
			err = checkCommit(&vertex{tree: target.ID})
		}
		if err != nil {
			return err
		}
	}
	for v, err := range s.added(commits, known) {
		if err == nil {
			err = checkCommit(v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changed calls visit with the path of each file that differs between two trees.
func (s *study) changed(from, to ObjectID, visit func(path string) error) error {
	return walkChanges(s, "", from, to, func(d Difference) error {
		if err := s.step(); err != nil {
			return err
		}
		return visit(d.Path)
	})
}

// countChanged returns the number of files that differ between two trees, unless that is more than a branch can take in at once.
func (s *study) countChanged(from, to ObjectID) (files int, err error) {
	err = s.changed(from, to, func(string) error {
		if files++; files > maxPushedFiles {
			return errTooManyPushed()
		}
		return nil
	})
	return files, err
}

// refuseTwins fails if, between two commits, a name has appeared beside another spelling of it.
func (s *study) refuseTwins(from, to ObjectID) error {
	var compare func(folder string, was, is object.Entry) error
	compare = func(folder string, was, is object.Entry) error {
		before, beforeErr := s.Tree(was.ID)
		after, err := s.Tree(is.ID)
		if err = errors.Join(beforeErr, err); err != nil {
			return err
		}
		return before.Changes(after, func(was, is object.Entry) error {
			if was.IsDir() && is.IsDir() {
				return compare(folder+is.Name+"/", was, is)
			}
			if was.Exists() {
				return nil
			}
			if old := before.Find(is.Name); old.Exists() && old.Name != is.Name && after.Find(old.Name).Name == old.Name {
				return Errorf(ErrExists, "The push adds %+.200q beside %+.200q, which is the same name in another spelling. Use the stored one, or move it with git mv.", folder+is.Name, folder+old.Name)
			}
			return nil
		})
	}
	before, beforeErr := rootOf(s, from)
	after, err := rootOf(s, to)
	if err = errors.Join(beforeErr, err); err != nil || from.IsZero() {
		return err
	}
	return compare("", before, after)
}

// touched calls visit with each path that a commit changes. A merge changes only what differs from all its parents.
func (s *study) touched(v *vertex, visit func(path string) error) error {
	differs, parents := map[string]int{}, max(1, len(v.parents))
	for n := range parents {
		base, err := s.parentTree(v, n)
		if err != nil {
			return err
		}
		err = s.changed(base, v.tree, func(path string) error {
			switch {
			case differs[path] != n:
			case n == parents-1:
				return visit(path)
			case len(differs) > maxPushedFiles:
				return errTooManyPushed()
			default:
				differs[path]++
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
