package index

import (
	"cmp"
	"context"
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

// maxQueryRefs is how many ref: filters count.
const maxQueryRefs = 16

// A Page is a part of a list.
type Page struct {
	// Limit is its size, or 0 for DefaultLimit.
	Limit, Offset int
}

// A Query asks for one page of the files that match Text.
type Query struct {
	Text string
	// Repos is exactly what the caller may read. With none there are no hits.
	Repos []repo.Name
	// Ref is searched if Text names none. If empty, it is each default branch.
	Ref string
	// Typing says that the last word may be unfinished.
	Typing bool
	Facets bool
	Page
}

// A Result is one page of hits, best first.
type Result struct {
	Total int   `json:"total"`
	Hits  []Hit `json:"hits"`
	// Facets are by the keys of filters.
	Facets map[string][]FacetValue `json:"facets,omitempty"`
	// Suggestion is a query with fewer typos, if that has hits and this has none.
	Suggestion string `json:"suggestion,omitempty"`
	// Behind says that the answer may be incomplete: a repository is still being
	// indexed or cannot be read, or a phrase had too many files to check.
	Behind bool `json:"behind,omitempty"`
}

func (p *Page) check() error {
	switch {
	case p.Limit < 0 || p.Limit > MaxLimit:
		return repo.Errorf(repo.ErrInvalid, "The limit is %d. Ask for 1 to %d hits.", p.Limit, MaxLimit)
	case p.Offset < 0:
		return repo.Errorf(repo.ErrInvalid, "The offset is %d. Give 0 or more.", p.Offset)
	}
	p.Limit = cmp.Or(p.Limit, DefaultLimit)
	return nil
}

// Search sees every save that answered before it was called, unless the
// result is Behind. It waits at most two seconds for indexing, and spends at
// most two on finding its matches and one on showing them.
func (x *Index) Search(ctx context.Context, q Query) (Result, error) {
	if len(q.Text) > MaxQueryBytes {
		return Result{}, repo.Errorf(repo.ErrInvalid, "The query has %d bytes. Shorten it to %d or fewer.", len(q.Text), MaxQueryBytes)
	}
	if err := q.check(); err != nil {
		return Result{}, err
	}
	parsed := parse(q.Text, q.Typing)
	names, refs := parsed.repositories(q.Repos), parsed.refs
	if len(refs) > maxQueryRefs {
		return Result{}, repo.Errorf(repo.ErrInvalid, "The query names %d refs. Search up to %d at a time.", len(refs), maxQueryRefs)
	} else if len(refs) == 0 {
		refs = []string{q.Ref}
	}
	result := Result{Hits: []Hit{}, Behind: true}
	if q.Facets {
		result.Facets = facets(ctx, parsed, nil, x.dir.Now())
	}
	err := x.consult(ctx, func(ix *indexer, waiting context.Context) error {
		sources, behind := ix.freshen(waiting, names, refs)
		found, err := ix.answer(ctx, waiting, q, parsed, sources, behind)
		if err == nil {
			result = found
		}
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// repositories returns, in order, those that can have a match.
func (q *query) repositories(readable []repo.Name) []repo.Name {
	if len(q.groups) == 0 && len(q.refs) == 0 {
		return nil
	}
	names := slices.Clone(readable)
	for _, group := range q.groups {
		if only(group, "repo") {
			names = slices.DeleteFunc(names, func(name repo.Name) bool {
				return !slices.ContainsFunc(group, func(c condition) bool { return c.filter.names(name) })
			})
		}
	}
	slices.SortFunc(names, func(a, b repo.Name) int { return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Repo, b.Repo)) })
	return slices.Compact(names)
}

// consult calls ask with the present store, and with its successors while ask
// fails and the time to wait for indexing lasts.
func (x *Index) consult(ctx context.Context, ask func(ix *indexer, waiting context.Context) error) error {
	waiting, cancel := context.WithTimeout(ctx, x.timing.patience)
	defer cancel()
	defer context.AfterFunc(x.life, cancel)()
	for t := x.current.Load(); t.indexer == nil || ask(t.indexer, waiting) != nil; t = x.current.Load() {
		select {
		case <-t.over:
		case <-waiting.Done():
		}
		if waiting.Err() != nil {
			break
		}
	}
	if x.life.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}

// answer fails only if the store does.
func (ix *indexer) answer(ctx, waiting context.Context, q Query, parsed *query, sources []*source, behind bool) (r Result, err error) {
	knowsAuthors := !parsed.uses("author", "after", "before", "date") || ix.learnAuthors(waiting, sources)
	matching, cancel := ix.timeToMatch(ctx)
	defer cancel()
	found, complete, err := ix.matches(matching, parsed, sources)
	if err != nil {
		return r, err
	}
	r.Total, r.Behind = len(found), behind || !complete || !knowsAuthors
	if q.Facets {
		var withHits []*source
		for _, c := range found {
			if len(withHits) == 0 || withHits[len(withHits)-1] != c.source {
				withHits = append(withHits, c.source)
			}
		}
		knowsAuthors = ix.learnAuthors(waiting, withHits)
		r.Facets, r.Behind = facets(ctx, parsed, found, ix.dir.Now()), r.Behind || !knowsAuthors
	}
	if len(found) == 0 && !r.Behind && len(sources) > 0 {
		r.Suggestion = ix.suggest(matching, parsed, sources)
	}
	page := best(found, min(q.Offset, len(found))+q.Limit)
	r.Hits = ix.describe(ctx, parsed.wanted(), page[min(q.Offset, len(page)):], q.Facets)
	return r, context.Cause(ix.store.failed)
}

// timeToMatch also ends with the indexer, whose store cannot close while it is being read.
func (ix *indexer) timeToMatch(ctx context.Context) (context.Context, func()) {
	matching, cancel := context.WithTimeout(ctx, ix.timing.checking)
	release := context.AfterFunc(ix.ctx, cancel)
	return matching, func() {
		release()
		cancel()
	}
}

// matches returns the files that match, in the order of their sources and paths.
func (ix *indexer) matches(ctx context.Context, q *query, sources []*source) (found []*candidate, complete bool, err error) {
	if len(sources) == 0 {
		return nil, true, nil
	}
	err = ix.look(ctx, func(l *lookup) {
		l.narrow(sources)
		found = l.candidates(q, sources)
	})
	if err != nil {
		return nil, false, err
	}
	found, complete = ix.confirm(ctx, found)
	return found, complete && ctx.Err() == nil, nil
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
