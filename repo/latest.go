package repo

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/cairnrepo/cairn/repo/lineage"
	"github.com/cairnrepo/cairn/repo/object"
)

// The walks that are remembered cover this many entries together.
const rememberedEntries = 200_000

type latestKey struct {
	repo   string // its id, so that no handle is kept alive
	commit ObjectID
	folder string
}

type askedKey struct {
	repo, ref, folder string
}

// latestWalk goes back through history until it has the last commit of each of
// a folder's entries. It can be taken up again, and a later commit's builds on it.
type latestWalk struct {
	sync.Mutex
	ref   string
	size  int64
	found map[string]*Revision
	leads trails
	// earlier is where the folder was last asked about on this ref. No shortcut passes it, so that its walk can be borrowed.
	earlier ObjectID
	err     error // of a step, which may have left the leads half changed
}

var (
	latestEntries  atomic.Int64
	lastAsked, _   = lru.New[askedKey, ObjectID](20_000)
	latestWalks, _ = lru.NewWithEvict(20_000, func(_ latestKey, w *latestWalk) { latestEntries.Add(-w.size) }) // fails only for a size below one
)

// Latest returns, by name, the last commit that changed each entry of a folder or, if any are
// named, each of those. When ctx ends it returns those that it has, and the next call goes on from there.
func (v View) Latest(ctx context.Context, path string, names ...string) (found map[string]*Revision, complete bool, err error) {
	folder, stored, err := findPath(v.repo.objects, v.Commit, path)
	if err == nil && !folder.IsDir() {
		err = Errorf(ErrWrongType, "%.200q is not a folder. Ask for its history instead.", path)
	}
	if err != nil || v.Commit.IsZero() {
		return nil, true, err
	}
	key := latestKey{v.repo.Latest().ID(), v.Commit, showPath(stored)}
	w, known := latestWalks.Get(key)
	if !known {
		if w, err = v.startLatest(folder.ID); err != nil {
			return nil, false, err
		}
		asked := askedKey{key.repo, v.Ref, key.folder}
		w.earlier, _ = lastAsked.Get(asked)
		lastAsked.Add(asked, v.Commit)
		if other, raced, _ := latestWalks.PeekOrAdd(key, w); raced {
			w = other
		} else {
			for latestEntries.Add(w.size); latestEntries.Load() > rememberedEntries && latestWalks.Len() > 1; {
				latestWalks.RemoveOldest()
			}
		}
	}
	w.Lock()
	defer w.Unlock()
	for s, wanted := (&shortcuts{repo: v.repo}), names; w.err == nil; {
		for len(wanted) > 0 && w.found[wanted[0]] != nil {
			wanted = wanted[1:]
		}
		if complete = len(w.leads) == 0 || len(names) > 0 && len(wanted) == 0; complete || ctx.Err() != nil {
			return w.known(names), complete, nil
		}
		if !w.borrow(key) {
			w.err = w.step(s, stored)
		}
		w.Unlock() // for callers who want less, or have less time
		w.Lock()
	}
	latestWalks.Remove(key)
	return nil, false, w.err
}

// known returns what has been found of some names or of all, in a map that does not change.
func (w *latestWalk) known(names []string) map[string]*Revision {
	switch {
	case len(names) > 0:
		found := make(map[string]*Revision, len(names))
		for _, name := range names {
			if revision := w.found[name]; revision != nil {
				found[name] = revision
			}
		}
		return found
	case len(w.leads) > 0:
		return maps.Clone(w.found)
	}
	return w.found
}

func (v View) startLatest(id ObjectID) (*latestWalk, error) {
	commit, err := v.repo.objects.Commit(v.Commit)
	if err != nil {
		return nil, err
	}
	tree, err := v.repo.objects.Tree(id)
	if err != nil {
		return nil, err
	}
	names := make(map[string]bool, tree.Len())
	for i := range tree.Len() {
		if e := tree.At(i); !isKeeper(e) {
			names[object.Show(e.Name)] = true
		}
	}
	w := &latestWalk{ref: v.Ref, size: int64(len(names)) + 10, found: make(map[string]*Revision, len(names))}
	w.leads.follow(trail{commit: commit, tree: id, names: names})
	return w, nil
}

// borrow takes what another walk knows of the first lead's commit, if there is one.
func (w *latestWalk) borrow(key latestKey) bool {
	first := w.leads[0]
	key.commit = first.commit.ID
	other, known := latestWalks.Peek(key)
	if !known || !other.TryLock() {
		return false
	}
	defer other.Unlock()
	if other.err != nil || len(other.leads) > 0 && other.leads[0].commit.ID == first.commit.ID {
		return false
	}
	w.leads = w.leads[1:]
	for name := range first.names {
		if revision := other.found[name]; revision != nil {
			w.found[name] = revision
		}
	}
	for _, l := range other.leads {
		l.names, l.cursor = maps.Clone(l.names), lineage.Cursor{}
		maps.DeleteFunc(l.names, func(name string, _ bool) bool { return !first.names[name] })
		w.leads.follow(l)
	}
	if other.ref == w.ref {
		latestWalks.Remove(key) // its branch has moved on
	}
	return true
}

// step moves the first lead on.
func (w *latestWalk) step(s *shortcuts, folder []string) error {
	commit, changed, err := w.leads.step(s, folder, changedEntries, w.earlier)
	if len(changed) > 0 {
		revision := revisionOf(commit)
		for name := range changed {
			w.found[name] = &revision
		}
	}
	return err
}

func changedEntries(objects object.Source, from, to ObjectID, visit func(name string)) error {
	return compareTrees(objects, from, to, func(_, is object.Entry) error {
		visit(object.Show(is.Name))
		return nil
	})
}
