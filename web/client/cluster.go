package client

import (
	"context"
	"net/http"
	"time"
)

// Tenant is a group of repositories with members of its own.
type Tenant struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State string `json:"state"`
	Cell  string `json:"cell"`
	// Role is that of the user who was asked about.
	Role string `json:"role"`
}

// Tenants lists the tenants that a user can enter.
func (c *Client) Tenants(ctx context.Context, user string) ([]Tenant, error) {
	return list[Tenant](ctx, c, to(http.MethodGet, "users", user, "tenants"), "tenants")
}

// CreateTenant makes a tenant with no members.
func (c *Client) CreateTenant(ctx context.Context, name string) (Tenant, error) {
	return fetch[Tenant](ctx, c, to(http.MethodPost, "tenants").with(object{"name": name}))
}

// Member is a user in a tenant.
type Member struct {
	Name string `json:"name"`
	// Role is viewer, editor or admin.
	Role string `json:"role"`
}

// Members lists a tenant's members, by name.
func (c *Client) Members(ctx context.Context, tenant string) ([]Member, error) {
	return list[Member](ctx, c, to(http.MethodGet, "tenants", tenant, "members"), "members")
}

// SetMember gives a user a role in a tenant.
func (c *Client) SetMember(ctx context.Context, tenant, user, role string) (Member, error) {
	return fetch[Member](ctx, c, to(http.MethodPut, "tenants", tenant, "members", user).with(object{"role": role}))
}

// RemoveMember takes a user's role in a tenant away.
func (c *Client) RemoveMember(ctx context.Context, tenant, user string) error {
	return c.run(ctx, to(http.MethodDelete, "tenants", tenant, "members", user))
}

// Node is one process of the cluster. Only operators are told its URL, Version and Health.
type Node struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	Version string `json:"version"`
	Up      bool   `json:"up"`
	// Self marks the node that answered, and Linked those that its messages reach.
	Self    bool      `json:"self"`
	Linked  bool      `json:"linked"`
	Started time.Time `json:"started"`
	Seen    time.Time `json:"seen"`
	Health  *Health   `json:"health,omitempty"`
}

// Health is what a node last said of itself.
type Health struct {
	Ready   bool   `json:"ready"`
	Problem string `json:"problem,omitempty"`
	// IndexLagMS is the age of the oldest indexing work that is not done.
	IndexLagMS int64   `json:"index_lag_ms"`
	EventLagMS float64 `json:"event_lag_ms"`
	Streams    int     `json:"streams"`
}

// Nodes lists the cluster's nodes.
func (c *Client) Nodes(ctx context.Context) ([]Node, error) {
	return list[Node](ctx, c, to(http.MethodGet, "cluster"), "nodes")
}

// Maintenance is the cluster's mode.
type Maintenance struct {
	ReadOnly bool `json:"read_only"`
}

// Maintenance returns the cluster's mode.
func (c *Client) Maintenance(ctx context.Context) (Maintenance, error) {
	return fetch[Maintenance](ctx, c, to(http.MethodGet, "maintenance"))
}

// SetMaintenance makes every node read-only, or writable again.
func (c *Client) SetMaintenance(ctx context.Context, m Maintenance) (Maintenance, error) {
	return fetch[Maintenance](ctx, c, to(http.MethodPut, "maintenance").with(m))
}
