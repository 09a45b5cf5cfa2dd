package index

import "unicode/utf8"

// maxTermBytes is where a term is cut. Longer words are told apart by reading the file.
const maxTermBytes = 96

// A termKind tells how a term comes from its word.
type termKind uint8

const (
	wholeTerm termKind = iota // the word itself
	partTerm                  // a part of an identifier, or one unspaced character
	pairTerm                  // two of those that are neighbours
)

// eachTerm reports the terms under which a word is indexed. Pairs let a query
// find several parts of an identifier, or unspaced text, without positions.
func eachTerm(word string, report func(term string, kind termKind)) {
	if first, _ := classAt(word, 0); first == unspaced {
		eachGram(fold(word), report)
		return
	}
	whole, ascii := fold(word), utf8.RuneCountInString(word) == len(word)
	term := func(start, end int, kind termKind) {
		folded := whole
		switch {
		case kind == wholeTerm:
		case end-start == len(word):
			return
		case ascii:
			folded = whole[start:end]
		default:
			folded = fold(word[start:end])
		}
		if folded != "" {
			report(folded[:min(len(folded), maxTermBytes)], kind)
		}
	}
	term(0, len(word), wholeTerm)
	previous := -1
	for part := range parts(word) {
		term(part.start, part.end, partTerm)
		if previous >= 0 {
			term(previous, part.end, pairTerm)
		}
		previous = part.start
	}
}

func eachGram(run string, report func(term string, kind termKind)) {
	gram := func(start, end int, kind termKind) {
		if end-start == len(run) {
			kind = wholeTerm
		}
		report(run[start:end], kind)
	}
	for previous, i := -1, 0; i < len(run); {
		_, width := utf8.DecodeRuneInString(run[i:])
		gram(i, i+width, partTerm)
		if previous >= 0 {
			gram(previous, i+width, pairTerm)
		}
		previous, i = i, i+width
	}
}
