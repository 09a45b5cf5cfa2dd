package index

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cairnrepo/cairn/index/extract"
)

// What a clause adds to a file's rank, by where in the path it matches.
const (
	inFolder   = 1
	inFileName = 2
	isFileName = 4
)

// A verdict is whether a file meets a condition, as far as the index can tell.
type verdict uint8

const (
	no verdict = iota
	maybe
	yes
)

func verdictOf(met bool) verdict {
	if met {
		return yes
	}
	return no
}

// A candidate is a file that may match a query.
type candidate struct {
	source *source
	placed
	order     int32 // by repository, ref and path
	nameRank  int32
	textScore float32
	hasText   bool // its text may have a clause that is wanted
	// doubts are the groups that only its text can decide, less their conditions that are not met.
	doubts [][]condition
}

// byRank depends on nothing but the two files, so every node gives the same
// order, and one tenant's files have no bearing on another's.
func byRank(a, b *candidate) int {
	if a.nameRank != b.nameRank {
		return int(b.nameRank - a.nameRank)
	}
	return cmp.Or(cmp.Compare(b.textScore, a.textScore), int(a.order-b.order))
}

// best returns the first n candidates by rank, without sorting the others.
func best(found []*candidate, n int) (top []*candidate) {
	var bar *candidate
	trim := func() {
		slices.SortFunc(top, byRank)
		top = top[:min(n, len(top))]
	}
	for _, c := range found {
		if bar != nil && byRank(c, bar) > 0 {
			continue
		}
		if top = append(top, c); len(top) >= 2*n {
			trim()
			bar = top[n-1]
		}
	}
	trim()
	return top
}

// A matcher holds files against one query.
type matcher struct {
	*lookup
	*query
	known   []evidence // by clause
	doubted []condition
}

// candidates returns the files that may match, or some of them if the lookup's time runs out.
func (l *lookup) candidates(q *query, sources []*source) (found []*candidate) {
	m := matcher{lookup: l, query: q, known: make([]evidence, len(q.clauses))}
	scores := make([]float32, l.size)
	for _, c := range slices.Concat(q.groups...) {
		if l.scores = scores; c.negated {
			l.scores = nil
		}
		if c.clause != nil {
			m.known[c.clause.number] = l.ix.notebook.recall(c.clause, l.evidence(c.clause))
		}
	}
	if l.scores = nil; !l.live() {
		return nil // With half of its evidence, a negated clause would let files through.
	}
	var spare []candidate
	seen := 0
	for _, s := range sources {
		s.tree.files.Scan(func(path string, f file) bool {
			if seen++; !m.hopeless(f) {
				c := candidate{source: s, placed: placed{path, f.content}, order: int32(len(found)), textScore: scores[f.serial]}
				if m.weigh(&c, f) {
					if len(spare) == 0 {
						spare = make([]candidate, min(16+len(found), 1024))
					}
					spare[0] = c
					found, spare = append(found, &spare[0]), spare[1:]
				}
			}
			return seen%256 != 0 || l.live()
		})
		if !l.live() {
			break
		}
	}
	return found
}

// hopeless is a quick way to pass over most files, which lack a word that is needed.
func (m *matcher) hopeless(f file) bool {
	for _, group := range m.groups {
		if c := &group[0]; len(group) == 1 && c.clause != nil && !c.negated && !f.letters.has(c.clause.letters) {
			if may := m.known[c.clause.number].may; may != nil && !may.Test(uint(f.serial)) {
				return !m.overflow.Test(uint(f.serial))
			}
		}
	}
	return false
}

// weigh ranks a candidate by its path, and reports whether it can match.
func (m *matcher) weigh(c *candidate, f file) bool {
	summary := m.summaryOf(c.source, f)
	for _, group := range m.groups {
		outcome := no
		m.doubted = m.doubted[:0]
		for _, condition := range group {
			var v verdict
			if condition.filter != nil {
				v = verdictOf(condition.filter.met(c.source, c.path, f))
			} else {
				v = m.weighClause(c, f, summary, condition)
			}
			if condition.negated {
				v = yes - v
			}
			if outcome = max(outcome, v); v == maybe {
				m.doubted = append(m.doubted, condition)
			}
		}
		switch outcome {
		case no:
			return false
		case maybe:
			c.doubts = append(c.doubts, slices.Clone(m.doubted))
		}
	}
	return true
}

func (m *matcher) weighClause(c *candidate, f file, summary *summary, condition condition) verdict {
	want, rank, inText := condition.clause, int32(0), no
	switch e := &m.known[want.number]; {
	case e.is.Test(uint(f.serial)):
		inText = yes
	case e.isNot.Test(uint(f.serial)):
	case e.may == nil && f.content != nil && f.content.indexed.Load(),
		e.may != nil && e.may.Test(uint(f.serial)),
		summary != nil && summary.mayHave(want):
		inText = maybe
	}
	if f.letters.has(want.letters) {
		rank = nameRank(m.ctx, want, extract.Compose(c.path))
	}
	if !condition.negated {
		c.nameRank += rank
		c.hasText = c.hasText || inText != no
	}
	return max(inText, verdictOf(rank > 0))
}

func nameRank(ctx context.Context, c *clause, filePath string) int32 {
	if !c.in(ctx, filePath) {
		return 0
	}
	name, p := path.Base(filePath), string(c.pattern)
	switch folded := fold(name); {
	case p == folded, p == strings.TrimSuffix(folded, path.Ext(folded)), p == fold(filePath):
		return isFileName
	case c.in(ctx, name):
		return inFileName
	}
	return inFolder
}

// confirm reads the candidates that are in doubt, best first, and keeps those
// that match. What it cannot read before ctx ends is left out.
func (ix *indexer) confirm(ctx context.Context, found []*candidate) (matches []*candidate, complete bool) {
	var doubted []*candidate
	for _, c := range found {
		if c.doubts != nil {
			doubted = append(doubted, c)
		}
	}
	slices.SortFunc(doubted, byRank)
	var read atomic.Int64
	inParallel(ctx, len(doubted), workers(), func(i int) {
		c := doubted[i]
		_ = ix.withText(ctx, c.source.scope, c.placed, func(text extract.Text) { // A failure shows in the count.
			met := func(want condition) bool {
				has := want.clause.in(ctx, text.Body)
				if ctx.Err() == nil {
					ix.notebook.note(want.clause, c.serial, has)
				}
				return has != want.negated
			}
			unmet := slices.ContainsFunc(c.doubts, func(group []condition) bool { return !slices.ContainsFunc(group, met) })
			if ctx.Err() != nil {
				return
			}
			if read.Add(1); !unmet {
				c.doubts = nil
			}
		})
	})
	return slices.DeleteFunc(found, func(c *candidate) bool { return c.doubts != nil }), int(read.Load()) == len(doubted)
}
