package index

import (
	"cmp"
	"slices"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
)

// A lookup is narrowed if its sources have at most one file for this many of the store's contents.
const narrowShare = 32

// A numbering ties a segment's documents to their contents.
type numbering struct {
	serials  []uint32        // by document number
	bySerial func() []uint32 // the document numbers, in the order of their serials
}

func (s *store) numberingOf(segment *scorch.SegmentSnapshot) (*numbering, error) {
	if known, ok := s.numberings.Load(segment.Id()); ok {
		return known.(*numbering), nil
	}
	serials := make([]uint32, segment.FullSize())
	for number := range serials {
		id, err := segment.DocID(uint64(number))
		if err != nil {
			return nil, err
		}
		serials[number] = serialIn(id)
	}
	n := &numbering{serials, sync.OnceValue(func() []uint32 {
		numbers := make([]uint32, len(serials))
		for i := range numbers {
			numbers[i] = uint32(i)
		}
		slices.SortFunc(numbers, func(a, b uint32) int { return cmp.Compare(serials[a], serials[b]) })
		return numbers
	})}
	s.numberings.Store(segment.Id(), n)
	return n, nil
}

// narrow leaves all but the contents of some sources out of the lookup's sets, if those are
// few. A small tenant's search then does not pay for a word that all other tenants have too.
func (l *lookup) narrow(sources []*source) {
	files := 0
	for _, s := range sources {
		files += s.tree.files.Len()
	}
	if uint(files*narrowShare) > l.size {
		return
	}
	serials := make([]uint32, 0, files)
	for _, s := range sources {
		s.tree.files.Scan(func(_ string, f file) bool {
			serials = append(serials, f.serial)
			return true
		})
	}
	l.segments = slices.DeleteFunc(l.segments, func(s *segment) bool {
		s.only = s.numbersOf(serials)
		return len(s.only) == 0
	})
}

// numbersOf returns, in order, the live documents that have one of some serials.
func (s *segment) numbersOf(serials []uint32) (found []uint32) {
	numbers, deleted := s.bySerial(), s.Deleted()
	for _, serial := range serials {
		at, _ := slices.BinarySearchFunc(numbers, serial, func(number, serial uint32) int { return cmp.Compare(s.serials[number], serial) })
		for ; at < len(numbers) && s.serials[numbers[at]] == serial; at++ {
			if deleted == nil || !deleted.Contains(numbers[at]) {
				found = append(found, numbers[at])
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// next returns the next of a term's postings that the lookup wants, or nil. It shortens
// left, which begins as the segment's only.
func (s *segment) next(left *[]uint32) (segmentapi.Posting, error) {
	if s.only == nil {
		return s.postings.Next()
	}
	for len(*left) > 0 {
		posting, err := s.postings.Advance(uint64((*left)[0]))
		if posting == nil || err != nil {
			return nil, err
		}
		at, wanted := slices.BinarySearch(*left, uint32(posting.Number()))
		if *left = (*left)[at:]; wanted {
			*left = (*left)[1:]
			return posting, nil
		}
	}
	return nil, nil
}
