package repo

import (
	"bytes"
	"cmp"
	"path"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	renameStepsPerByte = 2 // comparisons, for each byte that may be read
	pieceSize          = 64
)

// pieces counts a content's bytes by the line that they are in. As in git, a long line is several, and a text's CRLF is one byte.
func pieces(content []byte, binary bool) map[uint64]int {
	if !binary {
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	counts := map[uint64]int{}
	for line := range bytes.Lines(content) {
		for piece := range slices.Chunk(line, pieceSize) {
			counts[xxh3.Hash(piece)] += len(piece)
		}
	}
	return counts
}

type resemblance struct {
	from, to string
	share    float64
}

// rank is git's: a file that has kept its name and most of its content comes before any other.
func (r resemblance) rank() float64 {
	switch {
	case path.Base(r.from) != path.Base(r.to):
		return r.share
	case r.share >= 0.75:
		return r.share + 1
	}
	return r.share + 1e-9
}

func bestFirst(a, b resemblance) int { return cmp.Compare(b.rank(), a.rank()) }

// alike pairs deleted files with added ones that are at least half the same. It reads about budget bytes.
func alike(gone, added []version, budget int, piecesOf func(version) (size int, counts map[uint64]int, err error)) ([]resemblance, error) {
	if len(gone) == 0 || len(added) == 0 {
		return nil, nil
	}
	const candidates = 4 // for each added file
	var found []resemblance
	type holder struct{ file, bytes int }
	holders, sizes, steps := map[uint64][]holder{}, make([]int, len(gone)), renameStepsPerByte*budget
	for i, left := 0, budget/2; i < len(gone) && left > 0; i++ {
		size, counts, err := piecesOf(gone[i])
		if err != nil {
			return nil, err
		}
		sizes[i], left = size, left-size
		for piece, bytes := range counts {
			holders[piece] = append(holders[piece], holder{i, bytes})
		}
	}
	shared := make([]int, len(gone))
	for i, left := 0, budget/2; i < len(added) && left > 0 && steps > 0; i++ {
		size, counts, err := piecesOf(added[i])
		if err != nil {
			return nil, err
		}
		clear(shared)
		left, steps = left-size, steps-len(gone)
		for piece, bytes := range counts {
			steps -= len(holders[piece])
			for _, h := range holders[piece] {
				shared[h.file] += min(bytes, h.bytes)
			}
		}
		var best []resemblance
		for file, bytes := range shared {
			if larger := max(sizes[file], size); bytes > 0 && 2*bytes >= larger {
				best = append(best, resemblance{gone[file].path, added[i].path, float64(bytes) / float64(larger)})
				slices.SortStableFunc(best, bestFirst)
				best = best[:min(len(best), candidates)]
			}
		}
		found = append(found, best...)
	}
	slices.SortStableFunc(found, bestFirst)
	paired := map[string]bool{}
	return slices.DeleteFunc(found, func(r resemblance) bool {
		if paired[r.from] || paired[r.to] {
			return true
		}
		paired[r.from], paired[r.to] = true, true
		return false
	}), nil
}
