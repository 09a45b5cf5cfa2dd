package client

import (
	"context"
	"net/http"
	"time"
)

// AllBranches as a Repo's ref takes, releases and lists locks on every branch.
const AllBranches = "*"

// Lock keeps other users from changing a file, or anything in a folder, at every door.
type Lock struct {
	// Repo is TENANT/NAME. Only [Client.Locks] sets it.
	Repo  string `json:"repo,omitempty"`
	Path  string `json:"path"`
	Ref   string `json:"ref"`
	Owner string `json:"owner"`
	Hold  string `json:"hold"`
	// Door is where it was taken: api, web, dav or lfs.
	Door    string    `json:"door"`
	Comment string    `json:"comment,omitempty"`
	Shared  bool      `json:"shared,omitempty"`
	Since   time.Time `json:"since"`
	// Expires is zero for a lock that lasts until it is released.
	Expires time.Time `json:"expires,omitzero"`
}

// LockOptions qualify Lock and Unlock.
type LockOptions struct {
	// TTL is rounded up to seconds. The default is seven days.
	TTL     time.Duration
	Comment string
	// Hold tells apart one user's locks on a path, so that two programs do not release each other's.
	Hold string
	// Force ends other users' locks on the path. It is for the tenant's admins.
	Force bool
}

// Lock takes a lock, or renews the caller's own. The path need not exist.
func (r Repo) Lock(ctx context.Context, path string, o LockOptions) (Lock, error) {
	k := r.about(http.MethodPut, "locks", path, params{
		"ttl": number(int64((o.TTL + time.Second - 1) / time.Second)), "comment": o.Comment, "hold": o.Hold, "force": flag(o.Force),
	})
	k.repeatable = true
	return fetch[Lock](ctx, r.client, k)
}

// Unlock releases a lock. It is no error if there is none.
func (r Repo) Unlock(ctx context.Context, path string, o LockOptions) error {
	return r.client.run(ctx, r.about(http.MethodDelete, "locks", path, params{"hold": o.Hold, "force": flag(o.Force)}))
}

// Locks lists the locks that cover a path or lie under it. Without a ref, it lists those of all branches.
func (r Repo) Locks(ctx context.Context, path string) ([]Lock, error) {
	return list[Lock](ctx, r.client, r.to(http.MethodGet, "locks").asking(params{"ref": r.Ref, "path": path}), "locks")
}

// Locks lists the locks in all the repositories that the caller may read.
func (c *Client) Locks(ctx context.Context) ([]Lock, error) {
	return list[Lock](ctx, c, to(http.MethodGet, "locks"), "locks")
}
