package index

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cairnrepo/cairn/repo"
)

// The limits of a Query.
const (
	DefaultLimit  = 20
	MaxLimit      = 1000
	MaxQueryBytes = 1024
)

// headLookups is how many repositories a search asks for their heads at a time.
const headLookups = 16

// A Query asks for one page of the files that match Text.
type Query struct {
	Text string
	// Repos is exactly what the caller may read. With none there are no hits.
	Repos []repo.Name
	// Limit is the size of the page, or 0 for DefaultLimit.
	Limit, Offset int
}

// A Result is one page of hits, best first.
type Result struct {
	Total int   `json:"total"`
	Hits  []Hit `json:"hits"`
	// Behind says that the answer may be incomplete or out of date: a repository
	// is still being indexed or cannot be read, or a phrase had too many files
	// to check.
	Behind bool `json:"behind,omitempty"`
}

// A Hit is a file that matches.
type Hit struct {
	Repo string `json:"repo"` // tenant/repo
	Ref  string `json:"ref"`
	Path string `json:"path"`
	// Fragments are matching lines, or else the path, as escaped HTML in which
	// matches are within <mark>. There is at least one.
	Fragments []string `json:"fragments"`
}

func (q Query) check() error {
	switch {
	case len(q.Text) > MaxQueryBytes:
		return repo.Errorf(repo.ErrInvalid, "The query has %d bytes. Shorten it to %d or fewer.", len(q.Text), MaxQueryBytes)
	case q.Limit < 0 || q.Limit > MaxLimit:
		return repo.Errorf(repo.ErrInvalid, "The limit is %d. Ask for 1 to %d hits.", q.Limit, MaxLimit)
	case q.Offset < 0:
		return repo.Errorf(repo.ErrInvalid, "The offset is %d. Give 0 or more.", q.Offset)
	}
	return nil
}

// Search sees every save that answered before it was called, unless the
// result is Behind. It waits at most two seconds for indexing, and spends at
// most two on checking phrases and one on fragments.
func (x *Index) Search(ctx context.Context, q Query) (Result, error) {
	if err := q.check(); err != nil {
		return Result{}, err
	}
	if q.Limit == 0 {
		q.Limit = DefaultLimit
	}
	result := Result{Hits: []Hit{}}
	if clauses := parse(q.Text); len(clauses) > 0 && len(q.Repos) > 0 {
		result = x.search(ctx, q, clauses)
	}
	if x.life.Err() != nil {
		return Result{}, ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	return result, nil
}

// search tries the present store, and its successors if it proves damaged.
func (x *Index) search(ctx context.Context, q Query, clauses []clause) Result {
	waiting, cancel := context.WithTimeout(ctx, x.timing.patience)
	defer cancel()
	defer context.AfterFunc(x.life, cancel)()
	for {
		t := x.current.Load()
		if t.indexer != nil {
			heads, behind := t.indexer.freshen(waiting, q.Repos)
			if result, err := t.indexer.answer(ctx, q, clauses, heads); err == nil {
				result.Behind = result.Behind || behind
				return result
			}
		}
		select {
		case <-t.over:
		case <-waiting.Done():
			return Result{Hits: []Hit{}, Behind: true}
		}
	}
}

// freshen brings repositories up to the present, for as long as ctx lasts,
// and returns their heads by id.
func (ix *indexer) freshen(ctx context.Context, names []repo.Name) (heads map[string]*head, behind bool) {
	type outcome struct {
		head head
		run  *run
		err  error
	}
	names = slices.Clone(names)
	outcomes := make(chan outcome, len(names))
	// Storage that hangs must not hold the search past its deadline.
	go inParallel(ctx, len(names), headLookups, func(i int) {
		var o outcome
		if o.head, o.err = ix.head(ctx, names[i]); o.err == nil {
			o.run = ix.follow(o.head, true)
		}
		outcomes <- o
	})
	heads = make(map[string]*head, len(names))
	var runs []*run
	for range names {
		select {
		case o := <-outcomes:
			if o.err != nil {
				behind = behind || !errors.Is(o.err, repo.ErrNotFound)
				continue
			}
			heads[o.head.id] = &o.head
			if o.run != nil {
				runs = append(runs, o.run)
				ix.Notify(o.head.name) // The name may have passed to another repository.
			}
		case <-ctx.Done():
			return heads, true
		}
	}
	for _, r := range runs {
		select {
		case <-r.done:
			behind = behind || r.err != nil
		case <-ctx.Done():
			return heads, true
		}
	}
	return heads, behind
}

// answer fails only if the store does.
func (ix *indexer) answer(ctx context.Context, q Query, clauses []clause, heads map[string]*head) (Result, error) {
	matching, cancel := context.WithTimeout(ctx, ix.timing.checking)
	defer cancel()
	found, err := ix.store.candidates(matching, clauses, heads)
	if err != nil {
		return Result{}, err
	}
	found, complete := ix.confirm(matching, clauses, found)
	behind := !complete || matching.Err() != nil

	page := found[min(q.Offset, len(found)):]
	page = page[:min(q.Limit, len(page))]
	return Result{Total: len(found), Hits: ix.describe(ctx, clauses, page), Behind: behind}, nil
}

// inParallel calls work for 0 to n-1, in about that order, until ctx ends.
func inParallel(ctx context.Context, n, atOnce int, work func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(n, atOnce) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}
