package index

import (
	"cmp"
	"context"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveapi "github.com/blevesearch/bleve_index_api"
)

// What a clause adds to a file's rank, by where in the path it matches.
const (
	inFolder   = 1
	inFileName = 2
	isFileName = 4
)

// A candidate is a file that matches a query, as far as the index can tell.
type candidate struct {
	id        docID
	head      *head
	nameRank  int
	textScore float32
	hasText   bool // its text may match a clause
	inDoubt   bool // only its text can tell whether it matches them all
}

// byRank depends on nothing but the two files, so every node gives the same
// order, and one tenant's files have no bearing on another's.
func byRank(a, b candidate) int {
	if order := cmp.Or(cmp.Compare(b.nameRank, a.nameRank), cmp.Compare(b.textScore, a.textScore)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.id.path(), b.id.path()), strings.Compare(a.id.repo(), b.id.repo()))
}

// A lookup evaluates one query against one view of the store. Bleve's own
// searchers are not used: they cannot tell a certain match from a possible one.
type lookup struct {
	view   *scorch.IndexSnapshot
	seen   map[[2]string]*roaring.Bitmap // by field and term
	scores []float32                     // by document number
	err    error
}

// evidence is what the index knows of one clause, as sets of document numbers.
type evidence struct{ mayBeInName, mayBeInText, isInText *roaring.Bitmap }

// candidates returns the files of the given repositories that may match, best
// first. If ctx ends it returns some of them.
func (s *store) candidates(ctx context.Context, clauses []clause, heads map[string]*head) (found []candidate, err error) {
	err = s.read(func(view *scorch.IndexSnapshot) error {
		var size int64
		for _, segment := range view.Segments() {
			size += segment.FullSize()
		}
		l := lookup{view: view, seen: map[[2]string]*roaring.Bitmap{}, scores: make([]float32, size)}
		found = l.candidates(ctx, clauses, heads)
		return l.err
	})
	slices.SortFunc(found, byRank)
	return found, err
}

func (l *lookup) candidates(ctx context.Context, clauses []clause, heads map[string]*head) []candidate {
	possible := roaring.Flip(roaring.New(), 0, uint64(len(l.scores)))
	known := make([]evidence, len(clauses))
	summarized := l.summarized(ctx, clauses, heads)
	for i, c := range clauses {
		if possible.IsEmpty() || ctx.Err() != nil {
			return nil
		}
		known[i] = l.evidence(c, possible)
		known[i].mayBeInText.Or(roaring.And(possible, &summarized[i]))
		possible = roaring.Or(known[i].mayBeInName, known[i].mayBeInText)
	}
	var found []candidate
	for number, id := range l.readable(ctx, possible, heads) {
		c := candidate{id: id, head: heads[id.repo()], textScore: l.scores[number]}
		if c.weigh(ctx, number, clauses, known) {
			found = append(found, c)
		}
	}
	return found
}

// readable yields those of the documents that belong to the given repositories.
// It is a search's only way from a document's number to its file.
func (l *lookup) readable(ctx context.Context, docs *roaring.Bitmap, heads map[string]*head) iter.Seq2[uint32, docID] {
	return func(yield func(uint32, docID) bool) {
		var internalID bleveapi.IndexInternalID
		for numbers := docs.Iterator(); numbers.HasNext() && l.err == nil && ctx.Err() == nil; {
			number := numbers.Next()
			internalID = bleveapi.NewIndexInternalID(internalID, uint64(number))
			var id string
			id, l.err = l.view.ExternalID(internalID)
			if l.err == nil && heads[docID(id).repo()] != nil && !yield(number, docID(id)) {
				return
			}
		}
	}
}

// summarized returns, for each clause, the files that may have it among the
// terms that the index had no room for.
func (l *lookup) summarized(ctx context.Context, clauses []clause, heads map[string]*head) []roaring.Bitmap {
	docs := make([]roaring.Bitmap, len(clauses))
	for number, id := range l.readable(ctx, l.withTerm(textField, overflowTerm), heads) {
		var s *summary
		if s, l.err = loadSummary(l.view, id); l.err != nil {
			break
		}
		for i, c := range clauses {
			if s.mayHave(c) {
				docs[i].Add(number)
			}
		}
	}
	return docs
}

// weigh ranks a candidate by its path, and reports whether it can still match.
func (c *candidate) weigh(ctx context.Context, number uint32, clauses []clause, known []evidence) bool {
	for i, e := range known {
		rank := 0
		if e.mayBeInName.Contains(number) {
			rank = nameRank(ctx, clauses[i].pattern, compose(c.id.path()))
		}
		mayBeInText := e.mayBeInText.Contains(number)
		if rank == 0 && !mayBeInText {
			return false
		}
		c.nameRank += rank
		c.hasText = c.hasText || mayBeInText
		c.inDoubt = c.inDoubt || rank == 0 && !e.isInText.Contains(number)
	}
	return true
}

func nameRank(ctx context.Context, p pattern, filePath string) int {
	if !p.in(ctx, filePath) {
		return 0
	}
	name := path.Base(filePath)
	switch folded := fold(name); {
	case string(p) == folded, string(p) == strings.TrimSuffix(folded, path.Ext(folded)), string(p) == fold(filePath):
		return isFileName
	case p.in(ctx, name):
		return inFileName
	}
	return inFolder
}

// evidence looks a clause up among the documents that are still possible.
func (l *lookup) evidence(c clause, possible *roaring.Bitmap) evidence {
	e := evidence{l.withWords(nameField, c.words, possible), l.withWords(textField, c.words, possible), roaring.New()}
	if c.plain {
		e.isInText = l.withTerm(textField, c.words[0].whole)
	}
	return e
}

func (l *lookup) withWords(field string, words []wordTerms, among *roaring.Bitmap) *roaring.Bitmap {
	for _, w := range words {
		either := roaring.New()
		if w.whole != "" {
			either.Or(l.withTerms(field, []string{w.whole}, among))
		}
		if w.pieces != nil {
			either.Or(l.withTerms(field, w.pieces, among))
		}
		among = either
	}
	return among.Clone()
}

func (l *lookup) withTerms(field string, terms []string, among *roaring.Bitmap) *roaring.Bitmap {
	for _, term := range terms {
		if among.IsEmpty() {
			break
		}
		among = roaring.And(among, l.withTerm(field, term))
	}
	return among
}

// withTerm returns the documents that have a term, and scores them for it once.
func (l *lookup) withTerm(field, term string) *roaring.Bitmap {
	key := [2]string{field, term}
	if docs, ok := l.seen[key]; ok {
		return docs
	}
	docs := roaring.New()
	l.seen[key] = docs
	if l.err == nil {
		l.err = eachPosting(l.view, field, term, func(posting *bleveapi.TermFieldDoc) error {
			docs.Add(uint32(posting.ID.Value()))
			if field == textField && term != overflowTerm {
				l.scores[posting.ID.Value()] += termScore(posting)
			}
			return nil
		})
	}
	return docs
}

// termScore is BM25's weight for a term's frequency, with its usual constants
// and a fixed length in place of the average one.
func termScore(posting *bleveapi.TermFieldDoc) float32 {
	const k1, b, usualLength = 1.2, 0.75, 500
	frequency, length := float64(posting.Freq), 1/(posting.Norm*posting.Norm)
	return float32(frequency / (frequency + k1*(1-b+b*length/usualLength)))
}
