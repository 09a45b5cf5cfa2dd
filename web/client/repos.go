package client

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Repo addresses a repository at one branch, tag or commit.
type Repo struct {
	Tenant, Name string
	// Ref is empty for the default branch. Changes need a branch.
	Ref string

	client *Client
}

// Repo returns a repository at its default branch. It makes no request.
func (c *Client) Repo(tenant, name string) Repo { return Repo{Tenant: tenant, Name: name, client: c} }

// At returns the same repository at another branch, tag or commit.
func (r Repo) At(ref string) Repo {
	r.Ref = ref
	return r
}

// String returns TENANT/NAME.
func (r Repo) String() string { return r.Tenant + "/" + r.Name }

func (r Repo) to(method string, path ...string) call {
	return to(method, slices.Concat([]string{"repos", r.Tenant, r.Name}, path)...)
}

// about is a call about a file or folder at the repository's ref.
func (r Repo) about(method, verb, path string, query params) call {
	k := r.to(method, append([]string{verb}, strings.Split(path, "/")...)...)
	query["ref"] = r.Ref
	return k.asking(query)
}

// Repository describes a repository. A listing gives only ID, Name, DefaultBranch, Role and Problem.
type Repository struct {
	// ID outlives a rename.
	ID            string `json:"id,omitempty"`
	Tenant        string `json:"tenant,omitempty"`
	Name          string `json:"name"`
	DefaultBranch string `json:"default_branch"`
	// Position is that of its last event.
	Position
	Empty bool   `json:"empty,omitempty"`
	Role  string `json:"role,omitempty"`
	// Problem says why it cannot be read.
	Problem string `json:"problem,omitempty"`
}

// Repos lists a tenant's repositories.
func (c *Client) Repos(ctx context.Context, tenant string) ([]Repository, error) {
	return list[Repository](ctx, c, to(http.MethodGet, "repos", tenant), "repos")
}

// Create makes the repository, empty.
func (r Repo) Create(ctx context.Context) (Repository, error) {
	return fetch[Repository](ctx, r.client, to(http.MethodPost, "repos", r.Tenant).with(object{"name": r.Name}))
}

// Describe returns the repository's present state.
func (r Repo) Describe(ctx context.Context) (Repository, error) {
	return fetch[Repository](ctx, r.client, r.to(http.MethodGet))
}

// Rename gives the repository another name in its tenant.
func (r Repo) Rename(ctx context.Context, name string) (Repository, error) {
	return fetch[Repository](ctx, r.client, r.to(http.MethodPatch).with(object{"name": name}))
}

// Trash moves the repository to its tenant's trash.
func (r Repo) Trash(ctx context.Context) error { return r.client.run(ctx, r.to(http.MethodDelete)) }

// Trashed is a deleted repository.
type Trashed struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Deleted   time.Time `json:"deleted"`
	DeletedBy string    `json:"deleted_by"`
}

// Trashed lists a tenant's deleted repositories.
func (c *Client) Trashed(ctx context.Context, tenant string) ([]Trashed, error) {
	return list[Trashed](ctx, c, to(http.MethodGet, "tenants", tenant, "trash"), "repos")
}

// Restore brings a deleted repository back, under its old name if name is empty.
func (c *Client) Restore(ctx context.Context, tenant, id, name string) (Repository, error) {
	return fetch[Repository](ctx, c, to(http.MethodPost, "tenants", tenant, "trash", id, "restore").with(object{"name": name}))
}

// Purge removes a deleted repository for good.
func (c *Client) Purge(ctx context.Context, tenant, id string) error {
	return c.run(ctx, to(http.MethodDelete, "tenants", tenant, "trash", id))
}

// Branch is a name for a commit.
type Branch struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
}

// Branches lists the branches, by name.
func (r Repo) Branches(ctx context.Context) ([]Branch, error) {
	return list[Branch](ctx, r.client, r.to(http.MethodGet, "branches"), "branches")
}

// CreateBranch starts a branch at the repository's ref.
func (r Repo) CreateBranch(ctx context.Context, name string) (Branch, error) {
	if err := checkText(name); err != nil {
		return Branch{}, err
	}
	return fetch[Branch](ctx, r.client, r.to(http.MethodPost, "branches").with(object{"name": name, "from": r.Ref}))
}

// DeleteBranch deletes a branch other than the default one.
func (r Repo) DeleteBranch(ctx context.Context, name string) error {
	return r.client.run(ctx, r.to(http.MethodDelete, append([]string{"branches"}, strings.Split(name, "/")...)...))
}
