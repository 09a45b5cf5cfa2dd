package client

import (
	"context"
	"net/http"
	"time"
)

// Source is a git repository to import, and the name that it is to have.
type Source struct {
	Name     string `json:"name"`
	URL      string `json:"url"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// Import is the copying of a repository from another server.
type Import struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// State is running, done or failed.
	State string `json:"state"`
	// Done and Total are bytes of the Phase. Total is 0 if it is not known.
	Phase string `json:"phase"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
	Error string `json:"error,omitempty"`
	// Absent counts the LFS objects of old commits that the source did not have.
	Absent int `json:"absent,omitempty"`
}

// BeginImport has the cluster copy a repository, with its history and LFS objects.
func (c *Client) BeginImport(ctx context.Context, tenant string, from Source) (Import, error) {
	return fetch[Import](ctx, c, to(http.MethodPost, "tenants", tenant, "imports").with(from))
}

// AwaitImport returns an import once it is done or has failed. Unless it is nil, progress sees it meanwhile.
func (c *Client) AwaitImport(ctx context.Context, tenant, id string, progress func(Import)) (now Import, err error) {
	for {
		err = retry(ctx, c.patience, func() (err error) {
			now, err = fetch[Import](ctx, c, to(http.MethodGet, "tenants", tenant, "imports", id))
			return err
		})
		if err != nil || now.State != "running" {
			return now, err
		}
		if progress != nil {
			progress(now)
		}
		if err := sleep(ctx, 250*time.Millisecond); err != nil {
			return now, err
		}
	}
}

// Imports lists a tenant's running and recent imports.
func (c *Client) Imports(ctx context.Context, tenant string) ([]Import, error) {
	return list[Import](ctx, c, to(http.MethodGet, "tenants", tenant, "imports"), "imports")
}

// CancelImport stops an import.
func (c *Client) CancelImport(ctx context.Context, tenant, id string) error {
	return c.run(ctx, to(http.MethodDelete, "tenants", tenant, "imports", id))
}
