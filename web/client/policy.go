package client

import (
	"context"
	"net/http"
	"time"
)

// TenantPolicy is a tenant with what the operator has settled for it. A ceiling of 0 is none.
type TenantPolicy struct {
	Tenant
	Domain           string `json:"domain"`
	MaxRetainedBytes int64  `json:"max_retained_bytes"`
	MaxFileBytes     int64  `json:"max_file_bytes"`
	MaxConcurrent    int64  `json:"max_concurrent"`
	MaxRequests      int64  `json:"max_requests"`
	MaxEgressBytes   int64  `json:"max_egress_bytes"`
	MaxTransfers     int64  `json:"max_transfers"`
	MovingTo         string `json:"moving_to,omitempty"`
	// EraseAfter ends the time in which a deleted tenant can be restored.
	EraseAfter time.Time `json:"erase_after,omitzero"`
	Revision   uint64    `json:"revision"`
	// RetainedBytes and the styles are given only by Policy and SetPolicy.
	Style         string            `json:"style,omitempty"`
	StylesFrom    map[string]string `json:"styles_from,omitempty"`
	RetainedBytes *int64            `json:"retained_bytes,omitempty"`
}

// Usage is what a tenant used in the hour or day that begins at Time.
type Usage struct {
	Time          time.Time `json:"time"`
	Requests      int64     `json:"requests"`
	Refusals      int64     `json:"refusals"`
	BytesIn       int64     `json:"bytes_in"`
	BytesOut      int64     `json:"bytes_out"`
	RetainedBytes int64     `json:"retained_bytes"`
}

// FindTenants lists, for an operator, the tenants that have a text in their name or domain, and a state. Either may be empty.
func (c *Client) FindTenants(ctx context.Context, text, state string) ([]TenantPolicy, error) {
	return list[TenantPolicy](ctx, c, to(http.MethodGet, "tenants").asking(params{"q": text, "state": state, "limit": number(10_000)}), "tenants")
}

// Policy reads a tenant.
func (c *Client) Policy(ctx context.Context, tenant string) (TenantPolicy, error) {
	return fetch[TenantPolicy](ctx, c, to(http.MethodGet, "tenants", tenant))
}

// SetPolicy changes the fields that are given, by their names in JSON.
func (c *Client) SetPolicy(ctx context.Context, tenant string, fields map[string]any) (TenantPolicy, error) {
	return fetch[TenantPolicy](ctx, c, to(http.MethodPatch, "tenants", tenant).with(fields))
}

// DeleteTenant takes a tenant from its members. It can be restored until EraseAfter.
func (c *Client) DeleteTenant(ctx context.Context, tenant string) (TenantPolicy, error) {
	return fetch[TenantPolicy](ctx, c, to(http.MethodDelete, "tenants", tenant))
}

// RestoreTenant brings a deleted tenant back.
func (c *Client) RestoreTenant(ctx context.Context, tenant string) (TenantPolicy, error) {
	return fetch[TenantPolicy](ctx, c, to(http.MethodPost, "tenants", tenant, "restore"))
}

// EraseTenant has a deleted tenant's data removed now. It returns before that is done.
func (c *Client) EraseTenant(ctx context.Context, tenant string) (TenantPolicy, error) {
	return fetch[TenantPolicy](ctx, c, to(http.MethodPost, "tenants", tenant, "erase"))
}

// Usage returns a tenant's last days, oldest first: up to 7 by the hour, and more by the day.
func (c *Client) Usage(ctx context.Context, tenant string, days int) ([]Usage, error) {
	return list[Usage](ctx, c, to(http.MethodGet, "tenants", tenant, "usage").asking(params{"days": number(days)}), "points")
}
