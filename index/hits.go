package index

import (
	"context"
	"slices"
	"sync/atomic"
)

// confirm reads the candidates that are in doubt, best first, and keeps those
// that match. What it cannot read before ctx ends is left out.
func (x *Index) confirm(ctx context.Context, clauses []clause, found []candidate) (matches []candidate, complete bool) {
	var doubts []*candidate
	for i := range found {
		if found[i].inDoubt {
			doubts = append(doubts, &found[i])
		}
	}
	var read atomic.Int64
	inParallel(ctx, len(doubts), workers(), func(i int) {
		c := doubts[i]
		path := compose(c.id.path())
		err := x.texts.with(ctx, c.head.repo, c.id, func(text string) {
			c.inDoubt = slices.ContainsFunc(clauses, func(want clause) bool {
				return !want.in(ctx, path) && !want.in(ctx, text)
			})
		})
		if err == nil {
			read.Add(1)
		}
	})
	return slices.DeleteFunc(found, func(c candidate) bool { return c.inDoubt }), int(read.Load()) == len(doubts)
}

// describe makes hits of matches. One whose text cannot be had in time shows its path.
func (x *Index) describe(ctx context.Context, clauses []clause, page []candidate) []Hit {
	ctx, cancel := context.WithTimeout(ctx, x.timing.checking/2)
	defer cancel()
	hits := make([]Hit, len(page))
	inParallel(ctx, len(page), workers(), func(i int) {
		if c := page[i]; c.hasText {
			_ = x.texts.with(ctx, c.head.repo, c.id, func(text string) {
				hits[i].Fragments = fragments(ctx, clauses, text)
			})
		}
	})
	for i, c := range page {
		hit := &hits[i]
		hit.Repo, hit.Ref, hit.Path = c.head.name.String(), c.head.branch, c.id.path()
		if len(hit.Fragments) == 0 {
			path := compose(hit.Path)
			hit.Fragments = []string{highlight(ctx, clauses, path, span{0, len(path)})}
		}
	}
	return hits
}
