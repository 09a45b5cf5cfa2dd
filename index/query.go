package index

import (
	"regexp"
	"slices"
	"strings"
)

// A clause is a word or phrase of a query, which a file must contain.
type clause struct {
	pattern
	words []wordTerms
	// plain is set when the clause is one whole term, so that the index alone
	// can say that a file has it.
	plain bool
}

// wordTerms are what a file that has a word is indexed under: the whole word,
// or else all of its pieces. Either may be missing.
type wordTerms struct {
	whole  string
	pieces []string
}

// A quote opens a phrase only before a word and closes it only after one, so
// name="x" is searched as written. An open phrase ends with the query.
var clauseSyntax = regexp.MustCompile(`["“„](.*?)(?:["”“](?: |$)|$)|([^ ]+)`)

// parse splits a query into clauses. There are none if it has no word to look up.
func parse(query string) []clause {
	query = strings.Join(strings.Fields(compose(strings.ToValidUTF8(query, " "))), " ")
	var clauses []clause
	for _, match := range clauseSyntax.FindAllStringSubmatch(query, -1) {
		if c := newClause(strings.TrimSpace(match[1] + match[2])); c.pattern != "" {
			clauses = append(clauses, c)
		}
	}
	if !slices.ContainsFunc(clauses, func(c clause) bool { return len(c.words) > 0 }) {
		return nil
	}
	return clauses
}

func newClause(text string) clause {
	c := clause{pattern: pattern(strings.TrimSpace(fold(text)))}
	for word := range words(text) {
		byKind := map[termKind][]string{}
		eachTerm(word, func(term string, kind termKind) { byKind[kind] = append(byKind[kind], term) })
		w := wordTerms{whole: strings.Join(byKind[wholeTerm], ""), pieces: byKind[pairTerm]}
		// A word such as _id has one part, and so no pairs.
		if w.pieces == nil && len(byKind[partTerm]) == 1 {
			w.pieces = byKind[partTerm]
		}
		if w.whole != "" || w.pieces != nil {
			c.words = append(c.words, w)
		}
	}
	c.plain = len(c.words) == 1 && c.words[0].whole == string(c.pattern) && len(c.pattern) < maxTermBytes
	return c
}
