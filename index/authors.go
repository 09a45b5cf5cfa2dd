package index

import (
	"context"
	"sync/atomic"

	"github.com/tidwall/btree"

	"github.com/cairnrepo/cairn/repo"
)

// authors holds the last change of every file in a commit. Like a tree, it
// never changes, and shares memory with the one that it was made from.
type authors struct {
	commit repo.ObjectID
	byPath *btree.Map[string, *lastChange]
}

type lastChange struct {
	repo.Authorship
	name, email string // folded
}

// learnAuthors gives authors to the sources, and reports whether all have
// them. A walk of history that outlasts ctx goes on, for the next search.
func (ix *indexer) learnAuthors(ctx context.Context, sources []*source) bool {
	var wanting []*source
	for _, s := range sources {
		if known := s.ref.authors.Load(); s.authors == nil && known != nil && known.commit == s.Commit {
			s.authors = known
		} else if s.authors == nil && s.tree.files.Len() > 0 {
			wanting = append(wanting, s)
		}
	}
	if len(wanting) == 0 {
		return true
	}
	learnt, done := make([]atomic.Pointer[authors], len(wanting)), make(chan struct{})
	ix.spawn(func() {
		defer close(done)
		inParallel(ctx, len(wanting), workers(), func(i int) {
			a, err := wanting[i].findAuthors(ctx)
			if learnt[i].Store(a); err != nil && ctx.Err() == nil {
				ix.log.Warn("cannot read the history of a repository", "repo", wanting[i].name.String(), "error", err)
			}
		})
	})
	select {
	case <-done:
	case <-ctx.Done():
	}
	all := true
	for i, s := range wanting {
		s.authors = learnt[i].Load()
		all = all && s.authors != nil
	}
	return all
}

func (s *scope) findAuthors(waiting context.Context) (found *authors, err error) {
	shelf := s.shelf
	if err := shelf.history.enter(waiting); err != nil {
		return nil, err
	}
	defer shelf.history.leave()
	if err := shelf.ix.historyLanes.Acquire(waiting, 1); err != nil {
		return nil, err
	}
	defer shelf.ix.historyLanes.Release(1)
	for _, base := range []*authors{s.ref.authors.Load(), shelf.lastAuthors.Load(), {byPath: new(btree.Map[string, *lastChange])}} {
		if base == nil {
			continue
		}
		// The base's commit may have been pruned since a force-push.
		if found, err = s.deriveAuthors(shelf.ix.ctx, base); err == nil {
			s.ref.authors.Store(found)
			shelf.lastAuthors.Store(found)
			break
		}
	}
	return found, err
}

func (s *scope) deriveAuthors(ctx context.Context, base *authors) (_ *authors, err error) {
	next, wanted := &authors{s.Commit, base.byPath.Copy()}, repo.PathSet{}
	if base.commit.IsZero() {
		s.tree.files.Scan(func(path string, _ file) bool {
			wanted[path] = true
			return true
		})
	} else if wanted, err = s.repo().Touched(ctx, base.commit, s.Commit); err != nil {
		return nil, err
	}
	for path := range wanted {
		if _, exists := s.tree.files.Get(path); !exists {
			next.byPath.Delete(path)
			delete(wanted, path)
		}
	}
	err = s.repo().LastChanges(ctx, s.Commit, wanted, func(paths repo.PathSet, by repo.Authorship) {
		change := &lastChange{by, foldText(by.Author), foldText(by.Email)}
		for path := range paths {
			next.byPath.Set(path, change)
		}
	})
	if err != nil {
		return nil, err
	}
	return next, nil
}
