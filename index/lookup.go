package index

import (
	"context"
	"slices"
	"weak"

	"github.com/bits-and-blooms/bitset"
	"github.com/blevesearch/bleve/v2/index/scorch"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
)

// A lookup reads one view of the store, in sets of serials. Bleve's own
// searchers are not used: they cannot tell a certain match from a possible one.
// The sets may span all repositories, and a search reads them only at the serials
// of the files that it may see.
type lookup struct {
	ctx      context.Context // once it ends, sets are incomplete
	ix       *indexer
	view     *scorch.IndexSnapshot
	segments []*segment
	size     uint
	overflow *bitset.BitSet // the contents that have a summary
	scores   []float32      // by serial; nil if none are wanted
	err      error
}

type segment struct {
	*scorch.SegmentSnapshot
	*numbering
	only     []uint32 // the documents that a narrowed lookup reads, in order
	terms    segmentapi.TermDictionary
	list     segmentapi.PostingsList // reused, like postings
	postings segmentapi.PostingsIterator
}

// look lends a lookup to work. It fails only if the store does.
func (ix *indexer) look(ctx context.Context, work func(*lookup)) error {
	return ix.store.read(func(view *scorch.IndexSnapshot) error {
		l := &lookup{ctx: ctx, ix: ix, view: view, size: ix.serials.limit()}
		for _, snapshot := range view.Segments() {
			s := &segment{SegmentSnapshot: snapshot}
			var err error
			if s.numbering, err = ix.store.numberingOf(snapshot); err != nil {
				return err
			}
			if s.terms, err = snapshot.Segment().Dictionary(textField); err != nil {
				return err
			}
			l.segments = append(l.segments, s)
		}
		ix.store.numberings.Range(func(id, _ any) bool {
			if !slices.ContainsFunc(l.segments, func(s *segment) bool { return s.Id() == id }) {
				ix.store.numberings.Delete(id)
			}
			return true
		})
		l.overflow = l.withTerm(term{text: overflowTerm})
		work(l)
		return l.err
	})
}

func (l *lookup) live() bool { return l.err == nil && l.ctx.Err() == nil }

// evidence is the contents that have a clause, those that may, which is nil
// for all, and those of them that were read and do not.
type evidence struct {
	is, may *bitset.BitSet
	isNot   bitset.BitSet
}

// evidence reads every term even if no content is left, or else what other
// tenants have would bear on the scores.
func (l *lookup) evidence(c *clause) evidence {
	e := evidence{is: new(bitset.BitSet)}
	for _, w := range c.words {
		either := new(bitset.BitSet)
		for i, terms := range w {
			all := l.withTerms(terms)
			if either.InPlaceUnion(all); c.plain && i == 0 {
				e.is = all
			}
		}
		if e.may != nil {
			either.InPlaceIntersection(e.may)
		}
		e.may = either
	}
	return e
}

func (l *lookup) withTerms(terms []term) *bitset.BitSet {
	all := l.withTerm(terms[0])
	for _, t := range terms[1:] {
		all.InPlaceIntersection(l.withTerm(t))
	}
	return all
}

// withTerm returns the contents that have a term, and scores them for it.
func (l *lookup) withTerm(t term) *bitset.BitSet {
	found := bitset.New(l.size)
	for _, s := range l.segments {
		l.eachPosting(s, t.text, l.scores != nil, func(serial uint32, posting segmentapi.Posting) {
			if found.Set(uint(serial)); l.scores != nil {
				l.scores[serial] += termScore(posting)
			}
		})
		if t.prefix {
			// No term has the byte ff, which UTF-8 lacks.
			l.eachTerm(s, nil, []byte(t.text+"\x00"), []byte(t.text+"\xff"), func(longer string) {
				l.eachPosting(s, longer, false, func(serial uint32, _ segmentapi.Posting) { found.Set(uint(serial)) })
			})
		}
	}
	return found
}

// eachTerm visits a segment's terms within a range that an automaton accepts.
func (l *lookup) eachTerm(s *segment, accept segmentapi.Automaton, from, to []byte, visit func(string)) {
	// The lane is given up now and then, so that a long list holds up no short one.
	const termsPerTurn = 2048
	terms := s.terms.AutomatonIterator(accept, from, to)
	for more := true; more && l.live() && l.ix.termLanes.Acquire(l.ctx, 1) == nil; {
		func() {
			defer l.ix.termLanes.Release(1)
			for range termsPerTurn {
				entry, err := terms.Next()
				if more = entry != nil; !more {
					l.fail(err)
					return
				}
				visit(entry.Term)
			}
		}()
	}
}

func (l *lookup) eachPosting(s *segment, term string, scored bool, visit func(serial uint32, posting segmentapi.Posting)) {
	if !l.live() {
		return
	}
	if s.list, l.err = s.terms.PostingsList([]byte(term), s.Deleted(), s.list); l.err != nil {
		return
	}
	s.postings = s.list.Iterator(scored, scored, false, s.postings)
	for left := s.only; ; {
		posting, err := s.next(&left)
		if posting == nil || err != nil {
			l.fail(err)
			return
		}
		visit(s.serials[posting.Number()], posting)
	}
}

func (l *lookup) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

// summaryOf returns nil for a file whose terms are all in the index.
func (l *lookup) summaryOf(s *source, f file) *summary {
	if !l.overflow.Test(uint(f.serial)) || !l.live() {
		return nil
	}
	if last := f.content.summary.Load(); last != nil {
		if found := last.Value(); found != nil {
			return found
		}
	}
	found, err := loadSummary(l.view, f.content.documentID(s.shelf.id))
	l.fail(err)
	f.content.summary.Store(new(weak.Make(found)))
	return found
}

// termScore is BM25's weight for a term's frequency, with its usual constants
// and a fixed length in place of the average one.
func termScore(posting segmentapi.Posting) float32 {
	const k1, b, usualLength = 1.2, 0.75, 500
	norm := posting.Norm()
	frequency, length := float64(posting.Frequency()), 1/(norm*norm)
	return float32(frequency / (frequency + k1*(1-b+b*length/usualLength)))
}
