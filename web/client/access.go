package client

import (
	"context"
	"net/http"
)

// Group is a set of users that a tenant gives roles to.
type Group struct {
	Name string `json:"name"`
	// Role is what it gives in the whole tenant, if anything.
	Role    string   `json:"role,omitempty"`
	Members []string `json:"members"`
	// Claims are groups at the identity provider. Their users belong to it too.
	Claims []string `json:"claims"`
}

// GroupDetails are the parts of a group to set. Those that are nil stay as they are.
type GroupDetails struct {
	Role    *string   `json:"role,omitempty"`
	Members *[]string `json:"members,omitempty"`
	Claims  *[]string `json:"claims,omitempty"`
}

// Grant is a role in one repository, of either a user or a group.
type Grant struct {
	// Repo is given in a tenant's list, unless the repository is in the trash.
	Repo  string `json:"repo,omitempty"`
	User  string `json:"user,omitempty"`
	Group string `json:"group,omitempty"`
	Role  string `json:"role"`
}

// Groups lists a tenant's groups.
func (c *Client) Groups(ctx context.Context, tenant string) ([]Group, error) {
	return list[Group](ctx, c, to(http.MethodGet, "tenants", tenant, "groups"), "groups")
}

// SetGroup makes or changes a group.
func (c *Client) SetGroup(ctx context.Context, tenant, name string, d GroupDetails) (Group, error) {
	return fetch[Group](ctx, c, to(http.MethodPut, "tenants", tenant, "groups", name).with(d))
}

// DeleteGroup ends a group and the roles that it gave.
func (c *Client) DeleteGroup(ctx context.Context, tenant, name string) error {
	return c.run(ctx, to(http.MethodDelete, "tenants", tenant, "groups", name))
}

// AddToGroup adds one user to a group.
func (c *Client) AddToGroup(ctx context.Context, tenant, name, user string) error {
	return c.run(ctx, to(http.MethodPut, "tenants", tenant, "groups", name, "members", user))
}

// RemoveFromGroup takes one user out of a group.
func (c *Client) RemoveFromGroup(ctx context.Context, tenant, name, user string) error {
	return c.run(ctx, to(http.MethodDelete, "tenants", tenant, "groups", name, "members", user))
}

// Grants lists the roles in all of a tenant's repositories.
func (c *Client) Grants(ctx context.Context, tenant string) ([]Grant, error) {
	return list[Grant](ctx, c, to(http.MethodGet, "tenants", tenant, "roles"), "roles")
}

// Grants lists the roles that were given in the repository.
func (r Repo) Grants(ctx context.Context) ([]Grant, error) {
	return list[Grant](ctx, r.client, r.to(http.MethodGet, "roles"), "roles")
}

func (r Repo) toGrant(method string, g Grant) call {
	if g.Group != "" {
		return r.to(method, "roles", "groups", g.Group)
	}
	return r.to(method, "roles", "users", g.User)
}

// Grant gives a user or a group a role in the repository.
func (r Repo) Grant(ctx context.Context, g Grant) (Grant, error) {
	return fetch[Grant](ctx, r.client, r.toGrant(http.MethodPut, g).with(object{"role": g.Role}))
}

// Revoke takes a user's or a group's role in the repository away.
func (r Repo) Revoke(ctx context.Context, g Grant) error {
	return r.client.run(ctx, r.toGrant(http.MethodDelete, g))
}
