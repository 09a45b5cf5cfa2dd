package index

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// A class is the role that a character plays in a word.
type class uint8

const (
	separator class = iota
	unspaced        // of a script that does not mark where words end
	mark            // belongs to the character before it
	underscore
	digit
	lower // also letters that have no case
	upper
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	{R16: []unicode.Range16{ // kana's length and voicing signs
		{Lo: 0x30fc, Hi: 0x30fc, Stride: 1},
		{Lo: 0xff70, Hi: 0xff70, Stride: 1},
		{Lo: 0xff9e, Hi: 0xff9f, Stride: 1},
	}},
}

const (
	firstUnspaced   = 0x0e00
	firstPictograph = 0x2600
)

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range classes {
		classes[r] = classify(rune(r))
	}
	return classes
}()

func classify(r rune) class {
	switch {
	case r == '_':
		return underscore
	case r == utf8.RuneError:
		return separator
	case unicode.Is(accents, r):
		return mark
	case r >= firstUnspaced && unicode.In(r, unspacedScripts...),
		r >= firstPictograph && unicode.Is(unicode.So, r):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r):
		return lower
	case unicode.IsDigit(r):
		return digit
	case unicode.IsMark(r):
		return mark
	}
	return separator
}

// classAt returns the class and width of the character that starts at i.
// The end of s counts as a separator.
func classAt(s string, i int) (class, int) {
	if i >= len(s) {
		return separator, 0
	}
	if s[i] < utf8.RuneSelf {
		return asciiClasses[s[i]], 1
	}
	r, width := utf8.DecodeRuneInString(s[i:])
	return classify(r), width
}

// classBefore returns the class and width of the character that ends at i,
// together with its marks.
func classBefore(s string, i int) (class, int) {
	for start := i; start > 0; {
		_, width := utf8.DecodeLastRuneInString(s[:start])
		start -= width
		if c, _ := classAt(s, start); c != mark {
			return c, i - start
		}
	}
	return separator, i
}

func (c class) letter() bool       { return c >= lower }
func (c class) alphanumeric() bool { return c >= digit }

// words yields the runs of letters, digits and underscores in s, and the runs
// of unspaced script.
func words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(s); {
			for i < len(s) && s[i] < utf8.RuneSelf && asciiClasses[s[i]] == separator {
				i++
			}
			first, width := classAt(s, i)
			start := i
			i += width
			if first == separator || first == mark {
				continue
			}
			i = wordEnd(s, i, first == unspaced)
			if !yield(s[start:i]) {
				return
			}
		}
	}
}

func wordEnd(s string, i int, isUnspaced bool) int {
	for {
		for !isUnspaced && i < len(s) && s[i] < utf8.RuneSelf && asciiClasses[s[i]] != separator {
			i++
		}
		c, width := classAt(s, i)
		if c == separator || c != mark && (c == unspaced) != isUnspaced {
			return i
		}
		i += width
	}
}

// isEdge reports whether a word, or a part of an identifier, starts or ends
// at i. Digits part only from three letters or more, which divides sha256 and
// leaves most hexadecimal numbers whole.
func isEdge(s string, i int) bool {
	after, width := classAt(s, i)
	if after == mark {
		return false
	}
	before, _ := classBefore(s, i)
	switch {
	case !before.alphanumeric() || !after.alphanumeric():
		return true
	case after == upper && before == lower:
		return true
	case after == upper && startsLowerCase(s, i+width):
		return true
	case before == digit && after.letter():
		return threeLetters(s, i, classAt, +1)
	case before.letter() && after == digit:
		return threeLetters(s, i, classBefore, -1)
	}
	return false
}

// startsLowerCase reports whether lower-case letters start at i, other than
// the plural of an acronym such as URLs.
func startsLowerCase(s string, i int) bool {
	first, width := classAt(s, i)
	second, _ := classAt(s, i+width)
	return first == lower && (s[i] != 's' || second == lower)
}

func threeLetters(s string, i int, next func(string, int) (class, int), direction int) bool {
	for range 3 {
		c, width := next(s, i)
		if !c.letter() {
			return false
		}
		i += direction * width
	}
	return true
}

// A span is a range of bytes.
type span struct{ start, end int }

// parts yields where the parts of an identifier lie, underscores left out.
func parts(word string) iter.Seq[span] {
	return func(yield func(span) bool) {
		start, previous := 0, underscore
		for i := 0; i <= len(word); {
			c, width := classAt(word, i)
			if (c != previous || c == upper) && isEdge(word, i) {
				if previous != underscore && !yield(span{start, i}) {
					return
				}
				start = i
			}
			if c != mark {
				previous = c
			}
			i += max(width, 1)
		}
	}
}
