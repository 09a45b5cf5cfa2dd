package index

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bits-and-blooms/bitset"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/blevesearch/vellum/levenshtein"
)

const (
	maxCorrections = 4 // words in one query
	// A word of shortestTypo letters may have one mistake, and one of twoTypos may have two.
	shortestTypo, twoTypos, longestTypo = 3, 6, 32
)

// suggest returns a query that differs from one with no hits by a few typos, and has some.
func (ix *indexer) suggest(ctx context.Context, q *query, sources []*source) string {
	ctx, cancel := context.WithTimeout(ctx, ix.timing.checking/4)
	defer cancel()
	text, corrections := q.text, 0
	_ = ix.look(ctx, func(l *lookup) { // The store keeps its own failures.
		s := speller{lookup: l, sources: sources}
		for _, c := range slices.Backward(q.wanted()) {
			written := q.text[c.written.start:c.written.end]
			var corrected strings.Builder
			for word := range words(written) {
				before, after, _ := strings.Cut(written, word)
				if corrections < maxCorrections {
					if better := s.correct(word, c.prefix && after == ""); better != "" {
						word = better
						corrections++
					}
				}
				corrected.WriteString(before + word)
				written = after
			}
			text = text[:c.written.start] + corrected.String() + written + text[c.written.end:]
		}
	})
	if corrections == 0 || ctx.Err() != nil {
		return ""
	}
	if found, _, _ := ix.matches(ctx, parse(text, q.typing), sources); len(found) == 0 {
		return ""
	}
	return text
}

// A speller knows only the words of its sources.
type speller struct {
	*lookup
	sources []*source
}

// correct returns the nearest and then commonest word, or "" if a file has the word itself or none is near.
func (s *speller) correct(word string, prefix bool) string {
	folded := fold(word)
	length := utf8.RuneCountInString(folded)
	if first, _ := classAt(word, 0); !first.letter() || length < shortestTypo || length > longestTypo || !s.live() {
		return ""
	}
	c := newClause(word, prefix)
	if len(s.candidates(&query{clauses: []*clause{c}, groups: [][]condition{{{clause: c}}}}, s.sources)) > 0 {
		return ""
	}
	for typos := 1; typos == 1 || typos == 2 && length >= twoTypos; typos++ {
		near, err := typoBuilders[typos-1]().BuildDfa(folded, uint8(typos))
		if err != nil {
			return ""
		}
		commonest, counts := "", s.count(near, length, typos)
		for term, count := range counts {
			if cmp.Or(count-counts[commonest], strings.Compare(commonest, term)) > 0 {
				commonest = term
			}
		}
		if commonest != "" {
			return commonest
		}
	}
	return ""
}

// typoBuilders count two letters that have changed places as one typo.
var typoBuilders = [2]func() *levenshtein.LevenshteinAutomatonBuilder{typoBuilder(1), typoBuilder(2)}

func typoBuilder(typos uint8) func() *levenshtein.LevenshteinAutomatonBuilder {
	return sync.OnceValue(func() *levenshtein.LevenshteinAutomatonBuilder {
		builder, _ := levenshtein.NewLevenshteinAutomatonBuilder(typos, true) // It fails only for more typos.
		return builder
	})
}

// count returns, for each near word, how many contents and paths have it.
func (s *speller) count(near *levenshtein.DFA, length, typos int) map[string]int {
	counts, previous := map[string]int{}, ""
	visible := bitset.New(s.size)
	for _, source := range s.sources {
		source.tree.files.Scan(func(path string, f file) bool {
			visible.Set(uint(f.serial))
			// A folder counts once.
			folder := path[:strings.LastIndexByte(path, '/')+1]
			if folder == previous {
				path = path[len(folder):]
			}
			previous = folder
			for word := range words(path) {
				if len(word) >= length-typos {
					eachTerm(word, func(term string, _ termKind) {
						if ok, _ := near.MatchAndDistance(term); ok {
							counts[term]++
						}
					})
				}
			}
			return s.live()
		})
	}
	for _, segment := range s.segments {
		s.eachTerm(segment, near, nil, nil, func(term string) {
			s.eachPosting(segment, term, false, func(serial uint32, _ segmentapi.Posting) {
				if visible.Test(uint(serial)) {
					counts[term]++
				}
			})
		})
	}
	return counts
}
