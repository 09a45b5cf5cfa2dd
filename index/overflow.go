package index

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bloom/v3"
	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveapi "github.com/blevesearch/bleve_index_api"
)

const (
	// maxFileTerms bounds the memory that one file takes to index: bleve needs
	// some 600 bytes for each term. A file with more, such as a large table or
	// log, gets overflowTerm and a summary, and is read by the searches that
	// its summary lets through.
	maxFileTerms = 100_000
	overflowTerm = "\x00"

	summaryBitsPerByte = 4
	maxSummaryBits     = 32 << 20
	summaryHashes      = 3
)

// summarize returns a Bloom filter of all the terms of a text.
func summarize(text string) []byte {
	filter := bloom.New(uint(min(len(text)*summaryBitsPerByte, maxSummaryBits)), summaryHashes)
	for word := range words(text) {
		eachTerm(word, func(term string, _ termKind) { filter.AddString(term) })
	}
	encoded, _ := filter.MarshalBinary() // It writes to memory, which does not fail.
	return encoded
}

// A summary tells which terms a file does not have.
type summary struct{ bloom.BloomFilter }

func loadSummary(view *scorch.IndexSnapshot, id docID) (*summary, error) {
	doc, err := view.Document(string(id))
	if err != nil {
		return nil, err
	}
	var encoded []byte
	doc.VisitFields(func(f bleveapi.Field) {
		if f.Name() == summaryField {
			encoded = f.Value()
		}
	})
	var s summary
	if err := s.UnmarshalBinary(encoded); err != nil {
		return nil, fmt.Errorf("read the summary of %q: %w", id.path(), err)
	}
	return &s, nil
}

func (s *summary) mayHave(c clause) bool {
	lacks := func(term string) bool { return !s.TestString(term) }
	return !slices.ContainsFunc(c.words, func(w wordTerms) bool {
		return (w.whole == "" || lacks(w.whole)) && (w.pieces == nil || slices.ContainsFunc(w.pieces, lacks))
	})
}
