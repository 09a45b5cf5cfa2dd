package repo

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/tally"
)

// The pointers that git lfs writes have from lfs.MinPointer to this many bytes.
const maxPlainPointer = 140

// standsForLarge reports whether a blob is a pointer, which is not counted: its object is.
func standsForLarge(blob []byte) bool {
	if len(blob) < lfs.MinPointer || len(blob) > maxPlainPointer {
		return false
	}
	p, ok := lfs.ParsePointer(blob)
	return ok && bytes.Equal(p.Text(), blob)
}

func largeContent(p lfs.Pointer) tally.Content {
	return tally.Content{Size: p.Size, ID: [20]byte(p.OID[:]), Large: true}
}

func isLost(err error) bool { return errors.Is(err, object.ErrMissing) || errors.Is(err, ErrDamaged) }

// contentWalk finds the file contents in a history. It passes over what is missing or damaged.
type contentWalk struct {
	*study
	visit    func(tally.Content) // perhaps more than once for a content
	compared map[[2]ObjectID]bool
	partial  bool // something was passed over
}

func newContentWalk(ctx context.Context, store *object.Store, visit func(tally.Content)) (*contentWalk, error) {
	shallow, err := store.Shallow()
	w := &contentWalk{study: newStudy(ctx, store, 0, strings.Fields(string(shallow))), visit: visit, compared: map[[2]ObjectID]bool{}}
	w.steps = math.MaxInt // the history has been let in
	return w, err
}

func (w *contentWalk) forgive(err error) error {
	if isLost(err) || errors.Is(err, ErrTooLarge) {
		w.partial = true
		return nil
	}
	return err
}

// peel divides tips into commits, and the trees and blobs that tags name.
func (w *contentWalk) peel(tips []ObjectID) (commits []ObjectID, others []object.Entry, err error) {
	for _, id := range tips {
		switch target, err := w.store.For(id).Target(id); {
		case w.forgive(err) != nil:
			return nil, nil, err
		case target.Kind == object.CommitKind:
			commits = append(commits, target.ID)
		case target.Kind == object.TreeKind:
			others = append(others, object.Entry{Mode: object.DirMode, ID: target.ID})
		case target.Kind == object.BlobKind:
			others = append(others, object.Entry{Mode: object.FileMode, ID: target.ID})
		}
	}
	return commits, others, nil
}

// reaches reports whether some commits are sure to lead to all that other tips do.
func (w *contentWalk) reaches(commits, tips []ObjectID) (bool, error) {
	wanted, others, err := w.peel(tips)
	if err != nil || len(wanted) < len(tips) || len(others) > 0 {
		return false, err
	}
	lost, err := w.beyond(wanted, commits)
	return err == nil && len(lost) == 0, w.forgive(err)
}

// history visits all that the tips lead to and the known commits do not, and perhaps some that they do.
func (w *contentWalk) history(tips, known []ObjectID) error {
	commits, others, err := w.peel(tips)
	for _, e := range others {
		err = errors.Join(err, w.compare(object.Entry{}, e))
	}
	if err != nil || len(commits) == 0 {
		return err
	}
	for v, err := range w.added(commits, known) {
		if err == nil {
			err = w.commit(v)
		}
		if w.forgive(err) != nil {
			return err
		}
	}
	return nil
}

// commit visits what a commit has and its first parent has not.
func (w *contentWalk) commit(v *vertex) error {
	if len(w.compared) > maxComparedFolders {
		clear(w.compared)
	}
	base, err := w.parentTree(v, 0)
	return errors.Join(w.forgive(err), w.compare(object.Entry{ID: base}, object.Entry{Mode: object.DirMode, ID: v.tree}))
}

func (w *contentWalk) compare(was, is object.Entry) error {
	pair := [2]ObjectID{was.ID, is.ID}
	switch {
	case !is.Exists() || is.Mode == object.SubmoduleMode || was.ID == is.ID || w.compared[pair]:
		return nil
	case !is.IsDir():
		return w.forgive(w.blob(is.ID))
	}
	w.compared[pair] = true
	before, beforeErr := w.Tree(was.ID)
	after, err := w.Tree(is.ID)
	if err = errors.Join(beforeErr, err); err != nil {
		return w.forgive(err)
	}
	return before.Changes(after, w.compare)
}

func (w *contentWalk) blob(id ObjectID) error {
	size, err := w.store.Size(id)
	if err != nil || size == 0 {
		return err
	}
	if size >= lfs.MinPointer && size <= maxPlainPointer {
		if data, err := w.store.Blob(id); err != nil || standsForLarge(data) {
			return err
		}
	}
	w.visit(tally.Content{Size: size, ID: id})
	return nil
}
