package index

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis/char/asciifolding"
	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/index/extract"
)

// accents are the marks that people leave out when they type. Other marks,
// such as Indic vowels and Japanese voicing, spell different words.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x00ad, Hi: 0x00ad, Stride: 1}, // the soft hyphen, which shows only at a line's end
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, // Latin, Greek and Cyrillic
	{Lo: 0x037a, Hi: 0x037a, Stride: 1},
	{Lo: 0x0591, Hi: 0x05bd, Stride: 1}, // Hebrew points
	{Lo: 0x05c1, Hi: 0x05c2, Stride: 1},
	{Lo: 0x0640, Hi: 0x0640, Stride: 1}, // the stroke that stretches Arabic words
	{Lo: 0x064b, Hi: 0x065f, Stride: 1}, // Arabic vowels
	{Lo: 0x0670, Hi: 0x0670, Stride: 1},
	{Lo: 0xfc5e, Hi: 0xfc63, Stride: 1},
	{Lo: 0xfcf2, Hi: 0xfcf4, Stride: 1},
	{Lo: 0xfe00, Hi: 0xfe0f, Stride: 1}, // variation selectors
	{Lo: 0xfe70, Hi: 0xfe7f, Stride: 1}, // Arabic vowels, standing alone
}}

// syllables are kana and Hangul that, like ideographs, fold to themselves.
var syllables = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x3041, Hi: 0x3096, Stride: 1},
	{Lo: 0x30a1, Hi: 0x30fc, Stride: 1},
	{Lo: 0xac00, Hi: 0xd7a3, Stride: 1},
}}

// commonFolds holds the folded forms of the alphabets and of punctuation.
var commonFolds = sync.OnceValue(func() []string {
	folds := make([]string, 0x2100)
	for r := range folds {
		folds[r] = string(asciifolding.New().Filter([]byte(simplify(rune(r)))))
		folds[r] = strings.ToLower(folds[r])
	}
	return folds
})

// simplify takes case, accents and typographic variants from a character.
func simplify(r rune) string {
	inWord := classify(r) != separator // Some ligatures decompose with spaces.
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if unicode.Is(accents, r) || inWord && r == ' ' {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(string(r))))
}

// foldRune returns the form in which the first character of s is compared,
// which may be empty or several characters, and its width in s.
func foldRune(s string) (folded string, width int) {
	r, width := utf8.DecodeRuneInString(s)
	if folds := commonFolds(); int(r) < len(folds) {
		return folds[r], width
	}
	if unicode.In(r, unicode.Unified_Ideograph, syllables) {
		return s[:width], width
	}
	return simplify(r), width
}

// fold returns the form in which s is compared. It shares no memory with s.
func fold(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for i := 0; i < len(s); {
		if c := s[i]; c < utf8.RuneSelf {
			b.WriteByte(lowerASCII(c))
			i++
			continue
		}
		folded, width := foldRune(s[i:])
		b.WriteString(folded)
		i += width
	}
	return b.String()
}

func lowerASCII(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// foldText is fold for text that may not be composed.
func foldText(s string) string { return fold(extract.Compose(s)) }
