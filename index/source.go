package index

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/repo"
)

// headLookups is how many repositories a search asks for their heads at a time.
const headLookups = 16

// A source is a scope in one search, with what that search has needed to know about it.
type source struct {
	*scope
	authors        *authors
	tagged, locked labels
}

// scopes returns those of a repository's refs that exist, as they are now.
func (ix *indexer) scopes(ctx context.Context, name repo.Name, refs []string) ([]*scope, error) {
	return ix.scopesBy(ctx, ix.dir.Snapshot, name, refs)
}

// An opener is the directory's Snapshot, or its Peek.
type opener func(context.Context, repo.Name) (*repo.Snapshot, error)

func (ix *indexer) scopesBy(ctx context.Context, open opener, name repo.Name, refs []string) (scopes []*scope, err error) {
	snapshot, err := open(ctx, name)
	if errors.Is(err, repo.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		view, err := snapshot.At(ref)
		if errors.Is(err, repo.ErrNotFound) || slices.ContainsFunc(scopes, func(s *scope) bool { return s.Ref == view.Ref }) {
			continue
		} else if err != nil {
			return scopes, err
		}
		s, err := ix.scope(ctx, head{name, snapshot, view})
		if err != nil {
			return scopes, err
		}
		scopes = append(scopes, s)
	}
	return scopes, nil
}

// freshen brings refs of repositories up to the present, for as long as ctx
// lasts, and returns them in the order of their names.
func (ix *indexer) freshen(ctx context.Context, names []repo.Name, refs []string) (sources []*source, behind bool) {
	type outcome struct {
		scopes []*scope
		err    error
	}
	outcomes, done := make([]atomic.Pointer[outcome], len(names)), make(chan struct{})
	// Storage that hangs must not hold the search past its deadline.
	go func() {
		defer close(done)
		inParallel(ctx, len(names), headLookups, func(i int) {
			scopes, err := ix.scopes(ctx, names[i], refs)
			outcomes[i].Store(&outcome{scopes, err})
		})
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	var jobs []*job
	for i := range outcomes {
		o := outcomes[i].Load()
		// A conflict is a repository in a format that is not served. Waiting would not help.
		if behind = behind || o == nil || o.err != nil && !errors.Is(o.err, repo.ErrConflict); o == nil {
			continue
		}
		for _, s := range o.scopes {
			sources, jobs = append(sources, &source{scope: s}), append(jobs, s.jobs...)
			if s.first {
				ix.notices.add(s.name) // The name may have passed to another repository.
			}
		}
	}
	return sources, !ix.await(ctx, jobs) || behind
}

// lastChange returns nil unless the source has its authors.
func (s *source) lastChange(path string) *lastChange {
	if s.authors == nil {
		return nil
	}
	c, _ := s.authors.byPath.Get(path)
	return c
}

// labels are the tags or the lock holders of paths. A folder's count for all that is in it.
type labels map[string][]string

func (l labels) add(path, label string) {
	path = norm.NFC.String(path)
	l[path] = append(l[path], label)
}

func (l labels) of(path string) (found []string) {
	if len(l) == 0 {
		return nil
	}
	for path = norm.NFC.String(path); ; path = parentOf(path) {
		for _, label := range l[path] {
			if !slices.Contains(found, label) {
				found = append(found, label)
			}
		}
		if path == "" {
			return found
		}
	}
}

// parentOf returns "" for what is at the top.
func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

func (l labels) has(path, label string) bool {
	return slices.ContainsFunc(l.of(path), func(other string) bool { return strings.EqualFold(label, other) })
}

func (s *source) tags() labels {
	if s.tagged == nil {
		s.tagged = labels{}
		for _, tag := range s.snapshot.Tags(s.View, "") {
			for _, path := range tag.Paths {
				s.tagged.add(path, tag.Name)
			}
		}
	}
	return s.tagged
}

func (s *source) locks() labels {
	if s.locked == nil {
		s.locked = labels{}
		for _, hold := range s.snapshot.Holds(s.Ref, "") {
			// A shallow hold on a folder is none on its files.
			if _, isFile := s.tree.files.Get(hold.Path); isFile || !hold.Shallow {
				s.locked.add(hold.Path, hold.Owner)
			}
		}
	}
	return s.locked
}
