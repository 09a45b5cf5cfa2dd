package client

import (
	"context"
	"net/http"
	"time"
)

// Decision is a run of times that a limit refused or delayed one user's requests on one node.
type Decision struct {
	Node string `json:"node"`
	// Tenant is empty for requests outside any.
	Tenant string `json:"tenant,omitempty"`
	User   string `json:"user"`
	// Outcome is refused or delayed.
	Outcome string    `json:"outcome"`
	Limit   string    `json:"limit"`
	Count   int64     `json:"count"`
	First   time.Time `json:"first"`
	Last    time.Time `json:"last"`
}

// Admission is what the running nodes remember of their decisions, latest first.
type Admission struct {
	Decisions []Decision `json:"decisions"`
	// Silent names the nodes that are up but did not answer.
	Silent []string `json:"silent"`
}

// Admission returns up to limit decisions about a tenant or, if that is empty, about all.
func (c *Client) Admission(ctx context.Context, tenant string, limit int) (Admission, error) {
	k := to(http.MethodGet, "admission")
	if tenant != "" {
		k = to(http.MethodGet, "tenants", tenant, "admission")
	}
	return fetch[Admission](ctx, c, k.asking(params{"limit": number(limit)}))
}
