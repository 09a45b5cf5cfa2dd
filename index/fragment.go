package index

import (
	"context"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxFragments = 3
	contextBytes = 80 // shown on each side of a match, within its line
)

// fragments returns the lines of text that match, as HTML and in their order.
// Every clause is shown once before any is shown again.
func fragments(ctx context.Context, clauses []clause, text string) []string {
	var shown []span
	from := make([]int, len(clauses))
	for range maxFragments {
		for i, c := range clauses {
			if len(shown) == maxFragments {
				break
			}
			match, ok := c.find(ctx, text, span{from[i], len(text)})
			if !ok {
				from[i] = len(text)
				continue
			}
			around := surround(text, match)
			from[i] = around.end
			if !slices.ContainsFunc(shown, func(s span) bool { return s.start <= match.start && match.end <= s.end }) {
				shown = append(shown, around)
			}
		}
	}
	slices.SortFunc(shown, byStart)
	lines := make([]string, len(shown))
	for i, s := range shown {
		lines[i] = highlight(ctx, clauses, text, s)
	}
	return lines
}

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

// highlight returns a part of text as HTML, with its matches marked.
func highlight(ctx context.Context, clauses []clause, text string, part span) string {
	var marks []span
	for _, c := range clauses {
		for rest := part; ; {
			match, ok := c.find(ctx, text, rest)
			if !ok {
				break
			}
			marks = append(marks, span{match.start, min(match.end, part.end)})
			rest.start = match.end
		}
	}
	slices.SortFunc(marks, byStart)
	var b strings.Builder
	done := part.start
	for _, m := range marks {
		if m.end <= done {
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
