// Package merge joins two people's changes to one text, line by line.
//
// As in git, two changes conflict unless an unchanged line lies between them,
// or they are the same.
package merge

import (
	"slices"
	"strings"
)

// Conflict is a stretch that the two have changed in different ways.
type Conflict struct {
	Base   string `json:"base"`
	Mine   string `json:"mine"`
	Theirs string `json:"theirs"`
}

// Part is merged text or else a conflict.
type Part struct {
	Text string `json:"text,omitempty"`
	*Conflict
}

// side is one person's text, and how far the merge has come in it.
type side struct {
	lines   []string
	changes []change
	at      int
}

// take returns the side's version of the base's lines from start to end, and whether it changed any.
func (s *side) take(start, end, changes int) (lines []string, changed bool) {
	count := end - start
	for _, c := range s.changes[:changes] {
		count += c.added - (c.end - c.start)
	}
	lines, s.at, s.changes = s.lines[s.at:s.at+count], s.at+count, s.changes[changes:]
	return lines, changes > 0
}

type parts struct {
	strictness
	done []Part
	text strings.Builder
}

func (p *parts) add(lines ...string) {
	for _, line := range lines {
		p.text.WriteString(line)
	}
}

func (p *parts) flush() []Part {
	if p.text.Len() > 0 {
		p.done = append(p.done, Part{Text: p.text.String()})
		p.text.Reset()
	}
	return p.done
}

// both adds a stretch that both have changed. Only the lines on which they disagree are a conflict.
func (p *parts) both(base, mine, theirs []string) {
	before, after := p.sharedEnds(mine, theirs)
	p.add(theirs[:before]...)
	if before+after < max(len(mine), len(theirs)) {
		join := func(lines []string) string { return strings.Join(lines[before:len(lines)-after], "") }
		p.done = append(p.flush(), Part{Conflict: &Conflict{strings.Join(base, ""), join(mine), join(theirs)}})
	}
	p.add(theirs[len(theirs)-after:]...)
}

// Texts merges the changes that led from base to mine and to theirs, for a person
// to look at. A change of line endings alone conflicts with nothing.
func Texts(base, mine, theirs string) []Part { return anyEnding.merge(base, mine, theirs) }

// Exactly is Texts for a merge that nobody looks at. As in git, a line's ending is part of it.
func Exactly(base, mine, theirs string) []Part { return sameEnding.merge(base, mine, theirs) }

func (s strictness) merge(base, mine, theirs string) []Part {
	original := splitLines(base)
	a, b := &side{lines: splitLines(mine)}, &side{lines: splitLines(theirs)}
	a.changes, b.changes = s.changesBetween(original, a.lines), s.changesBetween(original, b.lines)
	out := parts{strictness: s, done: []Part{}}
	for at := 0; ; {
		start, end, inA, inB := nextStretch(a.changes, b.changes, len(original))
		myLines, _ := a.take(at, start, 0)
		theirLines, _ := b.take(at, start, 0)
		for i, line := range theirLines {
			if line == original[at+i] {
				line = myLines[i] // it may have another ending
			}
			out.add(line)
		}
		if inA+inB == 0 {
			return out.flush()
		}
		myLines, iChanged := a.take(start, end, inA)
		theirLines, theyChanged := b.take(start, end, inB)
		switch at = end; {
		case !theyChanged:
			out.add(myLines...)
		case !iChanged:
			out.add(theirLines...)
		default:
			out.both(original[start:end], myLines, theirLines)
		}
	}
}

// nextStretch returns the first run of the base's lines in which changes are
// entangled, and how many of each side's lie in it.
func nextStretch(a, b []change, length int) (start, end, inA, inB int) {
	start, end = length, length
	for inA < len(a) || inB < len(b) {
		next, count := b[inB:], &inB
		if inB == len(b) || inA < len(a) && slices.Compare([]int{a[inA].start, a[inA].end}, []int{b[inB].start, b[inB].end}) <= 0 {
			next, count = a[inA:], &inA
		}
		c := next[0]
		if inA+inB == 0 {
			start, end = c.start, c.start
		} else if c.start > end {
			break
		}
		*count++
		end = max(end, c.end)
	}
	return start, end, inA, inB
}

// Clean returns the merged text, if there is no conflict.
func Clean(merged []Part) (string, bool) {
	if slices.ContainsFunc(merged, func(p Part) bool { return p.Conflict != nil }) {
		return "", false
	}
	if len(merged) == 0 {
		return "", true
	}
	return merged[0].Text, true
}
