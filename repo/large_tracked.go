package repo

import (
	"slices"
	"sync/atomic"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// Parsed attributes take about this many times the memory of their file.
const attributesGrowth = 10

// tracker is a folder in a tree, with the .gitattributes files that apply in it.
type tracker struct {
	objects *object.Batch
	tree    *object.Tree
	path    []string
	files   []*lfs.Attributes // of each folder from the top down, or nil
}

// trackerAt returns the tracker of a folder under a tree. The folder need not exist.
func trackerAt(objects *object.Batch, root ObjectID, folder []string) (tracker, error) {
	t, err := tracker{objects: objects}.open(root)
	for i := 0; i < len(folder) && err == nil; i++ {
		e := t.tree.Find(folder[i])
		if !e.IsDir() {
			e = object.Entry{Name: folder[i]}
		}
		t, err = t.enter(e)
	}
	return t, err
}

func (t tracker) open(tree ObjectID) (_ tracker, err error) {
	if t.tree, err = t.objects.Tree(tree); err != nil {
		return t, err
	}
	var file *lfs.Attributes
	if i, ok := t.tree.Search(lfs.AttributesName, false); ok && typeOf(t.tree.At(i).Mode) == File {
		file, err = object.Derived(t.objects, t.tree.At(i).ID, attributesGrowth, lfs.ParseAttributes)
	}
	t.files = append(t.files, file)
	return t, err
}

// enter returns the tracker of a folder in this one. It lasts until the next call.
func (t tracker) enter(folder object.Entry) (tracker, error) {
	t.path = append(t.path, folder.Name)
	return t.open(folder.ID)
}

func (t tracker) pathOf(name string) []string { return append(slices.Clip(t.path), name) }

func (t tracker) ruled() bool {
	return slices.ContainsFunc(t.files, func(a *lfs.Attributes) bool { return a != nil })
}

// tracks reports whether a file of that name in the folder belongs in LFS. Those that git itself reads never do.
func (t tracker) tracks(name string) bool {
	return t.ruled() && name != lfs.AttributesName && name != ".gitmodules" && lfs.Tracked(t.files, t.pathOf(name))
}

// walk visits an entry of the folder and all that is under it.
func (t tracker) walk(e object.Entry, visit func(in tracker, e object.Entry) error) error {
	err := visit(t, e)
	if err != nil || !e.IsDir() {
		return err
	}
	if len(t.path) > 2*maxPath {
		return errLongPath(showPath(t.path))
	}
	t, err = t.enter(e)
	for i := 0; err == nil && i < t.tree.Len(); i++ {
		err = t.walk(t.tree.At(i), visit)
	}
	return err
}

// pointerIn reads a blob that may be a pointer.
func pointerIn(objects *object.Batch, id ObjectID) (lfs.Pointer, bool, error) {
	p, err := object.Derived(objects, id, 0, func(blob []byte) *lfs.Pointer {
		if p, ok := lfs.ParsePointer(blob); ok {
			return &p
		}
		return nil
	})
	if p == nil {
		return lfs.Pointer{}, false, err
	}
	return *p, true, nil
}

// lazyTracker is the tracker of a view's folder. Most reads never need it.
type lazyTracker struct {
	view   View
	folder []string
	found  tracker
	// unruled, if given, remembers from one request to the next that no attributes apply.
	unruled *atomic.Bool
}

func (v View) in(folder []string) *lazyTracker { return &lazyTracker{view: v, folder: folder} }

func (l *lazyTracker) tracks(name string) (bool, error) {
	if l.unruled != nil && l.unruled.Load() {
		return false, nil
	}
	if l.found.objects == nil {
		root, err := rootOf(l.view.repo.objects, l.view.Commit)
		if err == nil {
			l.found, err = trackerAt(l.view.repo.objects.NewBatch(), root.ID, l.folder)
		}
		if err != nil {
			return false, err
		}
		if l.unruled != nil && !l.found.ruled() {
			l.unruled.Store(true)
		}
	}
	return l.found.tracks(name), nil
}

// pointer returns the pointer that an entry of the folder holds, given its blob's size. Under
// a name that is not tracked, a pointer is a text like any other, as it is in a clone.
func (l *lazyTracker) pointer(e object.Entry, size int64) (lfs.Pointer, bool, error) {
	if size < lfs.MinPointer || size > lfs.MaxPointer || typeOf(e.Mode) != File {
		return lfs.Pointer{}, false, nil
	}
	if tracked, err := l.tracks(e.Name); !tracked {
		return lfs.Pointer{}, false, err
	}
	return pointerIn(l.found.objects, e.ID)
}

func parentOf(path []string) []string { return path[:max(len(path)-1, 0)] }
