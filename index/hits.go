package index

import (
	"context"
	"time"

	"github.com/cairnrepo/cairn/index/extract"
)

// A Place is a file, and some of its lines.
type Place struct {
	Repo string `json:"repo"` // tenant/repo
	Ref  string `json:"ref"`
	Path string `json:"path"`
	// Document says that the lines are those of the file's text, and not of its bytes.
	Document bool   `json:"document,omitempty"`
	Lines    []Line `json:"lines"`
}

// A Hit is a file that matches. Its HTML is escaped, with matches within <mark>.
type Hit struct {
	Place
	PathHTML string `json:"path_html"`
	// Fragments are the HTML of the lines, or else of the path. There is at least one.
	Fragments []string `json:"fragments"`

	// These are set only along with facets.
	Author   string    `json:"author,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	Tags     []string  `json:"tags,omitempty"`
	LockedBy string    `json:"locked_by,omitempty"`
}

func (s *source) place(p placed) Place {
	return Place{Repo: s.name.String(), Ref: s.Ref, Path: p.path, Document: p.content != nil && p.format.Document(), Lines: []Line{}}
}

// describe makes hits of matches. One whose text cannot be had in time shows its path.
func (ix *indexer) describe(ctx context.Context, wanted []*clause, page []*candidate, details bool) []Hit {
	reading, cancel := context.WithTimeout(ctx, ix.timing.checking/2)
	defer cancel()
	hits := make([]Hit, len(page))
	for i, c := range page {
		hits[i].Place = c.source.place(c.placed)
	}
	inParallel(reading, len(page), workers(), func(i int) {
		if c := page[i]; c.hasText {
			_ = ix.withText(reading, c.source.scope, c.placed, func(text extract.Text) {
				hits[i].Lines = matchingLines(reading, wanted, text, c.format)
			})
		}
	})
	for i, c := range page {
		hit, path := &hits[i], extract.Compose(c.path)
		hit.PathHTML = highlight(path, span{0, len(path)}, matchesIn(ctx, wanted, path, span{0, len(path)}))
		for _, line := range hit.Lines {
			hit.Fragments = append(hit.Fragments, line.HTML)
		}
		if len(hit.Lines) == 0 {
			hit.Fragments = []string{hit.PathHTML}
		}
		if details {
			hit.addDetails(c.source)
		}
	}
	return hits
}

func (h *Hit) addDetails(s *source) {
	if change := s.lastChange(h.Path); change != nil {
		h.Author, h.Time = change.Author, change.Time
	}
	if holders := s.locks().of(h.Path); len(holders) > 0 {
		h.LockedBy = holders[0]
	}
	h.Tags = s.tags().of(h.Path)
}
