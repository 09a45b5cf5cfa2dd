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
	// Limit is 20 if it is zero.
	Limit, Offset int
}

// Hit is a file that matches.
type Hit struct {
	Repo string `json:"repo"`
	Ref  string `json:"ref"`
	Path string `json:"path"`
	// Fragments are escaped HTML, with the matches in <mark>.
	Fragments []string `json:"fragments"`
}

// Results are a page of hits, best first.
type Results struct {
	Total int   `json:"total"`
	Hits  []Hit `json:"hits"`
	// Behind means that the index is still catching up, so hits may be missing.
	Behind bool `json:"behind,omitempty"`
}

// Search finds files by their names and text.
func (c *Client) Search(ctx context.Context, q Query) (Results, error) {
	query := params{"q": q.Text, "repo": q.Repo, "limit": number(q.Limit), "offset": number(q.Offset)}
	return fetch[Results](ctx, c, to(http.MethodGet, "search").asking(query))
}
