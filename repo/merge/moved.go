package merge

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"
)

// run is a number of lines that two texts both have in a row.
type run struct{ from, to, length int }

// reordered returns the runs that two texts share, if no line repeats in either and some have changed places.
func reordered(from, to []rune, letters int) (runs []run) {
	places, seen := make([]int, letters), make([]bool, letters)
	for i, letter := range from {
		if places[letter-firstLetter] != 0 {
			return nil
		}
		places[letter-firstLetter] = i + 1
	}
	for i, letter := range to {
		if seen[letter-firstLetter] {
			return nil
		}
		seen[letter-firstLetter] = true
		at := places[letter-firstLetter] - 1
		if at > 0 && i > 0 && from[at-1] == to[i-1] {
			runs[len(runs)-1].length++
		} else if at >= 0 {
			runs = append(runs, run{at, i, 1})
		}
	}
	if slices.IsSortedFunc(runs, func(a, b run) int { return a.from - b.from }) {
		return nil
	}
	return runs
}

// changesAround decides which of reordered lines have stayed. Several answers are equally
// short, and they lead to different merges, so this gives git's: longer runs stay first.
func changesAround(runs []run, offset, fromLength, toLength int) (changes []change) {
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.length, a.length) })
	var stayed btree.Map[int, run]
	stayed.Set(fromLength, run{fromLength, toLength, 0})
	for _, r := range runs {
		fits := true
		stayed.Ascend(r.from, func(_ int, next run) bool { fits = next.to > r.to; return false })
		stayed.Descend(r.from, func(_ int, previous run) bool { fits = fits && previous.to < r.to; return false })
		if fits {
			stayed.Set(r.from, r)
		}
	}
	from, to := 0, 0
	for _, r := range stayed.Values() {
		if r.from > from || r.to > to {
			changes = append(changes, change{offset + from, offset + r.from, r.to - to})
		}
		from, to = r.from+r.length, r.to+r.length
	}
	return changes
}

// Follow returns a function that tells which number a line of one text has in another, or zero if it has changed.
func Follow(from, to string) func(line int) int {
	changes := anyEnding.changesBetween(splitLines(from), splitLines(to))
	return func(line int) int {
		shift := 0
		for _, c := range changes {
			if c.start >= line {
				break
			} else if c.end >= line {
				return 0
			}
			shift += c.added - (c.end - c.start)
		}
		return line + shift
	}
}

// Line returns the line of a text that has a number, from 1, without its ending.
func Line(text string, number int) (string, bool) {
	lines := splitLines(text)
	if number < 1 || number > len(lines) {
		return "", false
	}
	return anyEnding.likenessOf(lines[number-1]).text, true
}
