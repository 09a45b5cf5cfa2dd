package index

import (
	"context"
	"strings"
)

// A clause is a word or phrase to look for in a file's path and text.
type clause struct {
	pattern
	typed   string
	prefix  bool // a match may end inside a word
	letters letters
	words   []spellings
	// plain is set when the clause is one whole term, so that the index alone
	// can say that a file has it.
	plain bool

	number  int  // among its query's clauses
	written span // in its query's text
}

// spellings are what a file that has a word is indexed under: all the terms of
// one of them. That is the whole word, or else its pieces.
type spellings [][]term

type term struct {
	text   string
	prefix bool // any term that starts so will do
}

func newClause(text string, prefix bool) *clause {
	text = strings.TrimSpace(text)
	c := &clause{pattern: pattern(strings.TrimSpace(fold(text))), typed: text}
	c.letters = lettersOf(string(c.pattern))
	for word := range words(text) {
		byKind := map[termKind][]term{}
		eachTerm(word, func(text string, kind termKind) { byKind[kind] = append(byKind[kind], term{text: text}) })
		pieces := byKind[pairTerm]
		// A word such as _id has one part, and so no pairs.
		if pieces == nil && len(byKind[partTerm]) == 1 {
			pieces = byKind[partTerm]
		}
		var w spellings
		for _, terms := range [][]term{byKind[wholeTerm], pieces} {
			if terms != nil {
				w = append(w, terms)
			}
		}
		// Underscores alone are punctuation: they also match as part of a word.
		if w != nil && strings.Trim(word, "_") != "" {
			c.words = append(c.words, w)
		}
	}
	// After anything else, a match may end anywhere already.
	if last, _ := classBefore(text, len(text)); prefix && last >= underscore && len(c.words) > 0 {
		c.prefix = true
		for _, terms := range c.words[len(c.words)-1] {
			terms[len(terms)-1].prefix = true
		}
	}
	c.plain = len(c.words) == 1 && c.words[0][0][0].text == string(c.pattern) && len(c.pattern) < maxTermBytes
	return c
}

// in reports whether text has the clause.
func (c *clause) in(ctx context.Context, text string) bool {
	_, ok := c.find(ctx, text, span{0, len(text)})
	return ok
}

// find returns the first match that starts within the given part of text.
// It finds nothing more once ctx has ended.
func (c *clause) find(ctx context.Context, text string, within span) (span, bool) {
	if ctx.Err() != nil {
		return span{}, false
	}
	p := c.pattern
	first, _ := classAt(string(p), 0)
	last, _ := classBefore(string(p), len(p))
	tries := 0
	for start := within.start; start < within.end; start++ {
		if start%8 == 0 {
			if start = p.skip(text, span{start, within.end}); start >= within.end {
				break
			}
		}
		if b := text[start]; b|0x20 != p[0]|0x20 && b < 0xc0 {
			continue
		}
		if tries++; tries%4096 == 0 && ctx.Err() != nil {
			break
		}
		end, ok := p.matchAt(text, start)
		if ok && (!first.alphanumeric() || isEdge(text, start)) && (c.prefix || !last.alphanumeric() || isEdge(text, end)) {
			return span{start, end}, true
		}
	}
	return span{}, false
}
