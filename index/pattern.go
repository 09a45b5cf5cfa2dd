package index

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxGapBytes is how far apart the words of a phrase may stand.
const maxGapBytes = 256

// A pattern is folded text to look for. It does not match inside a word,
// except at the parts of an identifier. A space between two words stands for
// any separators, and a space beside punctuation for any white space.
type pattern string

// skip passes over text, eight bytes at a time, while that is ASCII and lacks the pattern's first two bytes.
func (p pattern) skip(text string, within span) int {
	const ones, cases, highs = 0x0101010101010101, 0x2020202020202020, 0x8080808080808080
	first := ones*uint64(p[0]) | cases
	var second, compared uint64
	if len(p) > 1 && p[1] != ' ' {
		second, compared = ones*uint64(p[1])|cases, math.MaxUint64
	}
	at := within.start
	for end := min(within.end, len(text)-8); at < end; at += 8 {
		nine := []byte(text[at : at+9])
		a, b := binary.LittleEndian.Uint64(nine), binary.LittleEndian.Uint64(nine[1:])
		// A byte of this is zero where both agree.
		differ := (a | cases ^ first) | (b|cases^second)&compared
		if ((differ-ones)&^differ|a|b)&highs != 0 {
			break
		}
	}
	return at
}

func (p pattern) matchAt(text string, start int) (end int, ok bool) {
	end = start
	for i := 0; i < len(p); {
		switch {
		case end == len(text):
			return 0, false
		case p[i] == ' ':
			gap := p.gapAt(i, text[end:])
			if gap == 0 {
				return 0, false
			}
			i, end = i+1, end+gap
		case text[end] < utf8.RuneSelf:
			if lowerASCII(text[end]) != p[i] {
				return 0, false
			}
			i, end = i+1, end+1
		default:
			folded, width := foldRune(text[end:])
			if !strings.HasPrefix(string(p[i:]), folded) || folded == "" && i == 0 {
				return 0, false
			}
			i, end = i+len(folded), end+width
		}
		end += accentsAt(text[end:])
	}
	return end, true
}

// accentsAt returns the width of the accents that text starts with.
func accentsAt(text string) int {
	if text == "" || text[0] < utf8.RuneSelf {
		return 0
	}
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return unicode.Is(accents, r) }))
}

// gapAt returns how much of text the space at p[i] stands for.
func (p pattern) gapAt(i int, text string) int {
	before, _ := classBefore(string(p), i)
	after, _ := classAt(string(p), i+1)
	inGap := unicode.IsSpace
	if before != separator && after != separator && after != underscore {
		inGap = func(r rune) bool { c := classify(r); return c == separator || c == underscore }
	}
	text = text[:min(len(text), maxGapBytes)]
	return len(text) - len(strings.TrimLeftFunc(text, inGap))
}
