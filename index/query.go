package index

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cairnrepo/cairn/index/extract"
)

// A query is met by a file that meets one condition of every group.
type query struct {
	text    string // as it was parsed
	groups  [][]condition
	clauses []*clause
	refs    []string
	typing  bool // the last word may be unfinished
}

// A condition has a clause or a filter.
type condition struct {
	negated bool
	clause  *clause
	filter  *filter
}

// A quote opens a phrase only before a word and closes it only after one, so
// name="x" is searched as written. An open phrase ends with the query. A minus
// excludes only before a word or phrase, so --force and -> are as written too.
var (
	tokenSyntax = regexp.MustCompile(`(-?)(?:([A-Za-z]+):)?(?:["“„](.*?)(?:["”“](\*?)(?: |$)|$)|([^ ]+))`)
	globSyntax  = regexp.MustCompile(`^(?:[\pL\d_./][\pL\d_./-]*)?\*[\pL\d_*./-]*\.\w+$`)
)

var spacing = regexp.MustCompile(`(?i)\bpath:"[^"]*"|[\s\v\x{85}\p{Z}]+`)

// evenSpaces leaves one space between words, and a quoted path as it is.
func evenSpaces(text string) string {
	return spacing.ReplaceAllStringFunc(strings.TrimSpace(text), func(match string) string {
		if strings.HasSuffix(match, `"`) {
			return match
		}
		return " "
	})
}

// parse reads any text as a query. If typing is set, its last word may be unfinished.
func parse(text string, typing bool) *query {
	text = extract.Compose(strings.ToValidUTF8(text, " "))
	q := &query{text: evenSpaces(text)}
	typing = typing && strings.TrimRightFunc(text, unicode.IsSpace) == text
	q.typing = typing
	tokens, joined := tokenSyntax.FindAllStringSubmatchIndex(q.text, -1), false
	for i, at := range tokens {
		last := i == len(tokens)-1
		if word := q.text[at[0]:at[1]]; (word == "OR" || word == "AND") && len(q.groups) > 0 && (!last || typing) {
			joined = word == "OR"
			continue
		}
		conditions := q.conditions(at, typing && last)
		switch group := q.groupFor(conditions, joined); {
		case len(conditions) == 0:
		case group < 0:
			q.groups = append(q.groups, conditions)
		default:
			q.groups[group] = append(q.groups[group], conditions...)
		}
		joined = false
	}
	return q
}

// conditions reads a token, given as the offsets of the parts of tokenSyntax. A file must meet one.
func (q *query) conditions(at []int, unfinished bool) []condition {
	part := func(n int) string { return q.text[max(at[2*n], 0):max(at[2*n+1], 0)] }
	negated, key, quoted := part(1) != "", strings.ToLower(part(2)), at[6] >= 0
	value := strings.TrimSpace(part(3) + part(5))
	if key == "ref" && value != "" && !negated {
		q.refs = append(q.refs, value)
		return nil
	}
	if f := newFilter(key, value); f != nil {
		return []condition{{negated: negated, filter: f}}
	}
	written, prefix := span{at[3], at[1]}, part(4) != ""
	if first, _ := classAt(q.text, written.start); negated && first == separator && !quoted {
		negated, written.start = false, at[0]
	}
	if quoted && key == "" {
		written = span{at[6], at[7]}
		unfinished = unfinished && at[7] == at[1]
	} else if last, _ := classBefore(q.text, written.end-1); q.text[written.end-1] == '*' && last != separator {
		written.end, prefix = written.end-1, true
	}
	c := newClause(q.text[written.start:written.end], prefix || unfinished && !negated)
	if c.pattern == "" {
		return nil
	}
	c.number, c.written = len(q.clauses), written
	q.clauses = append(q.clauses, c)
	conditions := []condition{{negated: negated, clause: c}}
	if globSyntax.MatchString(part(0)) {
		conditions = append(conditions, condition{filter: newFilter("path", part(0))})
	}
	return conditions
}

// groupFor returns the group that conditions join, or -1. Besides those after
// OR, that is a filter of which no file could meet two.
func (q *query) groupFor(conditions []condition, joined bool) int {
	if joined {
		return len(q.groups) - 1
	}
	for _, key := range []string{"repo", "type", "author"} {
		if len(conditions) > 0 && only(conditions, key) {
			return slices.IndexFunc(q.groups, func(group []condition) bool { return only(group, key) })
		}
	}
	return -1
}

// only reports whether the conditions are all filters with one key, and none is negated.
func only(conditions []condition, key string) bool {
	return !slices.ContainsFunc(conditions, func(c condition) bool { return c.filter == nil || c.filter.key != key || c.negated })
}

// uses reports whether the query has a filter with one of some keys.
func (q *query) uses(keys ...string) bool {
	return slices.ContainsFunc(slices.Concat(q.groups...), func(c condition) bool {
		return c.filter != nil && slices.Contains(keys, c.filter.key)
	})
}

// wanted returns the clauses that are not negated.
func (q *query) wanted() (clauses []*clause) {
	for _, c := range slices.Concat(q.groups...) {
		if c.clause != nil && !c.negated {
			clauses = append(clauses, c.clause)
		}
	}
	return clauses
}
