package index

import (
	"context"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cairnrepo/cairn/index/extract"
)

const (
	maxLines     = 3
	contextBytes = 80 // shown on each side of a match, within its line
)

// A Line is a line of a file's text, or the part of it around a match.
type Line struct {
	Number int    `json:"number"`
	HTML   string `json:"html"`
	// Where is the page, slide or sheet in which Number counts, or a label's element.
	Where string `json:"where,omitempty"`
}

// matchingLines returns lines that match, in their order. Every clause is
// shown once before any is shown again.
func matchingLines(ctx context.Context, clauses []*clause, text extract.Text, format extract.Format) []Line {
	var shown []span
	body, from := text.Body, make([]int, len(clauses))
	for range maxLines {
		for i, c := range clauses {
			if len(shown) == maxLines {
				break
			}
			match, ok := c.find(ctx, body, span{from[i], len(body)})
			if !ok {
				from[i] = len(body)
				continue
			}
			around := surround(body, match)
			from[i] = around.end
			if !slices.ContainsFunc(shown, match.within) {
				shown = append(shown, around)
			}
		}
	}
	return lines(text, format, shown, func(part span) []span { return matchesIn(ctx, clauses, body, part) })
}

// lines numbers and highlights parts of a text.
func lines(text extract.Text, format extract.Format, parts []span, marks func(part span) []span) []Line {
	slices.SortFunc(parts, byStart)
	found := []Line{}
	for _, part := range parts {
		where, number := text.Locate(part.start)
		// A diagram has each label twice: as it is drawn, and then as XML.
		if format != extract.Diagram || where != "" || !slices.ContainsFunc(found, func(l Line) bool { return l.Number == number }) {
			found = append(found, Line{number, highlight(text.Body, part, marks(part)), where})
		}
	}
	return found
}

func (s span) within(other span) bool { return other.start <= s.start && s.end <= other.end }

func byStart(a, b span) int { return a.start - b.start }

// surround widens a match to its line, or to what fits of it.
func surround(text string, match span) span {
	start, end := max(match.start-contextBytes, 0), min(match.end+contextBytes, len(text))
	for start < match.start && !utf8.RuneStart(text[start]) {
		start++
	}
	for end > match.end && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	before, after := text[start:match.start], text[match.end:end]
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if i := strings.IndexAny(after, "\r\n"); i >= 0 {
		after = after[:i]
	}
	return span{
		match.start - len(strings.TrimLeftFunc(before, unicode.IsSpace)),
		match.end + len(strings.TrimRightFunc(after, unicode.IsSpace)),
	}
}

// matchesIn returns all the matches that start in a part of text.
func matchesIn(ctx context.Context, clauses []*clause, text string, part span) (matches []span) {
	for _, c := range clauses {
		for rest := part; ; {
			match, ok := c.find(ctx, text, rest)
			if !ok {
				break
			}
			matches = append(matches, match)
			rest.start = match.end
		}
	}
	return matches
}

// highlight returns a part of text as HTML, with marks.
func highlight(text string, part span, marks []span) string {
	slices.SortFunc(marks, byStart)
	var b strings.Builder
	done := part.start
	for _, m := range marks {
		if m.end = min(m.end, part.end); m.end <= done {
			continue
		}
		m.start = max(m.start, done)
		b.WriteString(html.EscapeString(text[done:m.start]))
		b.WriteString("<mark>" + html.EscapeString(text[m.start:m.end]) + "</mark>")
		done = m.end
	}
	b.WriteString(html.EscapeString(text[done:part.end]))
	return strings.ToValidUTF8(b.String(), "?")
}
