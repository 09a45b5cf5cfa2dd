package index

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bloom/v3"
	"github.com/blevesearch/bleve/v2/index/scorch"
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
	summaryStart       = 4 // bytes of each term, which stand for its prefixes
)

// summarize returns a Bloom filter of all the terms of a text, and of their starts.
func summarize(text string) []byte {
	filter := bloom.New(uint(min(len(text)*summaryBitsPerByte, maxSummaryBits)), summaryHashes)
	for word := range words(text) {
		eachTerm(word, func(term string, _ termKind) {
			if filter.AddString(term); len(term) > summaryStart {
				filter.AddString(term[:summaryStart])
			}
		})
	}
	encoded, _ := filter.MarshalBinary() // It writes to memory, which does not fail.
	return encoded
}

// A summary tells which terms a file does not have.
type summary struct{ bloom.BloomFilter }

func loadSummary(view *scorch.IndexSnapshot, documentID string) (*summary, error) {
	encoded, err := stored(view, documentID, summaryField)
	if err != nil {
		return nil, err
	}
	var s summary
	if err := s.UnmarshalBinary(encoded); err != nil {
		return nil, fmt.Errorf("read a summary: %w", err)
	}
	return &s, nil
}

func (s *summary) mayHave(c *clause) bool {
	lacks := func(t term) bool {
		if t.prefix {
			return len(t.text) >= summaryStart && !s.TestString(t.text[:summaryStart])
		}
		return !s.TestString(t.text)
	}
	for _, w := range c.words {
		if !slices.ContainsFunc(w, func(terms []term) bool { return !slices.ContainsFunc(terms, lacks) }) {
			return false
		}
	}
	return true
}
