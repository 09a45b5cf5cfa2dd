package client

import (
	"context"
	"net/http"
)

// Query is a search.
type Query struct {
	Text string
	// Repo is TENANT/NAME, or empty for all that the caller may read.
	Repo string
	// Ref is empty for the default branches.
	Ref string
	// Limit is 20 if it is zero.
	Limit, Offset int
}

// Hit is a file that matches.
type Hit struct {
	Repo string `json:"repo"`
	Ref  string `json:"ref"`
	Path string `json:"path"`
	// Lines are the best that match. There are none if only the path does.
	Lines []Line `json:"lines"`
	// Document marks an office document or PDF, whose lines count within their Where.
	Document bool `json:"document,omitempty"`
}

// Line is a line of a Hit.
type Line struct {
	Number int `json:"number"`
	// HTML is escaped, and has the matches in <mark>.
	HTML string `json:"html"`
	// Where names its page, slide, sheet or element.
	Where string `json:"where,omitempty"`
}

// Results are a page of hits, best first.
type Results struct {
	Total int   `json:"total"`
	Hits  []Hit `json:"hits"`
	// Suggestion is a like query that has hits, if this one has none.
	Suggestion string `json:"suggestion,omitempty"`
	// Behind means that the index is still catching up, so hits may be missing.
	Behind bool `json:"behind,omitempty"`
}

// Search finds files by their names and text.
func (c *Client) Search(ctx context.Context, q Query) (Results, error) {
	query := params{"q": q.Text, "repo": q.Repo, "ref": q.Ref, "limit": number(q.Limit), "offset": number(q.Offset)}
	return fetch[Results](ctx, c, to(http.MethodGet, "search").asking(query))
}
