package merge

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// After this long a comparison settles for fewer and larger changes.
const patience = 2 * time.Second

// change replaces the base's lines from start up to end with a number of others.
type change struct{ start, end, added int }

func splitLines(text string) (lines []string) {
	for text != "" {
		end := strings.IndexAny(text, "\r\n") + 1
		if end == 0 {
			end = len(text)
		} else if strings.HasPrefix(text[end-1:], "\r\n") {
			end++
		}
		lines, text = append(lines, text[:end]), text[end:]
	}
	return lines
}

// likeness is what lines that differ only in the kind of their ending have in common.
type likeness struct {
	text  string
	ended bool
}

// strictness says whether a line that has another ending is another line.
type strictness bool

const anyEnding, sameEnding strictness = false, true

func (s strictness) likenessOf(line string) likeness {
	if s == sameEnding {
		return likeness{text: line}
	}
	text := strings.TrimRight(line, "\r\n")
	return likeness{text, len(text) < len(line)}
}

// sharedEnds counts the lines that two texts begin and end with alike.
func (s strictness) sharedEnds(a, b []string) (before, after int) {
	shorter := min(len(a), len(b))
	for before < shorter && s.likenessOf(a[before]) == s.likenessOf(b[before]) {
		before++
	}
	for before+after < shorter && s.likenessOf(a[len(a)-1-after]) == s.likenessOf(b[len(b)-1-after]) {
		after++
	}
	return before, after
}

// The library compares characters, so each distinct line is given one. These lie above the surrogates.
const firstLetter = 0xE000

// The library's short cuts ignore its time limit, and can go through one text for each repeat of a line in the other.
const maxShortCutSteps = 100_000_000

func compare(from, to []rune, letters int) []diffmatchpatch.Diff {
	differ, counts := diffmatchpatch.New(), make([]int, letters+1)
	for _, letter := range slices.Concat(from, to) {
		counts[letter-firstLetter]++
	}
	if slices.Max(counts)*min(len(from), len(to)) > maxShortCutSteps {
		differ.DiffTimeout = 0 // which turns them off
		return differ.DiffBisect(string(from), string(to), time.Now().Add(patience))
	}
	differ.DiffTimeout = patience
	return differ.DiffMainRunes(from, to, false)
}

func (s strictness) changesBetween(base, changed []string) (changes []change) {
	before, after := s.sharedEnds(base, changed)
	base, changed = base[before:len(base)-after], changed[before:len(changed)-after]
	letters := map[likeness]rune{}
	spell := func(lines []string) []rune {
		spelt := make([]rune, len(lines))
		for i, line := range lines {
			key := s.likenessOf(line)
			if spelt[i] = letters[key]; spelt[i] == 0 {
				spelt[i] = firstLetter + rune(len(letters))
				letters[key] = spelt[i]
			}
		}
		return spelt
	}
	from, to := spell(base), spell(changed)
	if firstLetter+len(letters) > utf8.MaxRune {
		return []change{{before, before + len(base), len(changed)}}
	}
	if runs := reordered(from, to, len(letters)); runs != nil {
		return changesAround(runs, before, len(from), len(to))
	}
	at, open := before, false
	for _, d := range compare(from, to, len(letters)) {
		count := utf8.RuneCountInString(d.Text)
		if d.Type == diffmatchpatch.DiffEqual {
			at, open = at+count, open && count == 0
			continue
		}
		if !open {
			changes, open = append(changes, change{at, at, 0}), true
		}
		if c := &changes[len(changes)-1]; d.Type == diffmatchpatch.DiffInsert {
			c.added += count
		} else {
			at += count
			c.end = at
		}
	}
	return changes
}
