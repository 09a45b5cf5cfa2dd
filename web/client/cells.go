package client

import (
	"context"
	"net/http"
)

// Cell is one git directory with its nodes.
type Cell struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Nodes have a name, a URL and a version.
	Nodes []Node `json:"nodes"`
	Self  bool   `json:"self"`
	Up    bool   `json:"up"`
	// Unknown means that it could not be asked, because NATS is down.
	Unknown bool `json:"unknown"`
	// Problem says why it is not up.
	Problem string `json:"problem,omitempty"`
	// Completed means that all its entries are in JetStream.
	Completed bool `json:"completed"`
	// Ignored means that another cluster has its name.
	Ignored bool `json:"ignored"`
	Tenants int  `json:"tenants"`
}

// Cells are all cells, and the names of tenants that several have.
type Cells struct {
	Cells     []Cell `json:"cells"`
	Conflicts []struct {
		Tenant string   `json:"tenant"`
		Cells  []string `json:"cells"`
	} `json:"conflicts"`
}

// Cells asks every cell how it is.
func (c *Client) Cells(ctx context.Context) (Cells, error) {
	return fetch[Cells](ctx, c, to(http.MethodGet, "cells"))
}

// CellTenants lists any cell's tenants.
func (c *Client) CellTenants(ctx context.Context, cell string) ([]Tenant, error) {
	return list[Tenant](ctx, c, to(http.MethodGet, "cells", cell, "tenants"), "tenants")
}

// ForgetCell takes a cell that is gone out of the directory, and reports whether it was there.
func (c *Client) ForgetCell(ctx context.Context, cell string) (bool, error) {
	answer, err := fetch[struct{ Forgotten bool }](ctx, c, to(http.MethodDelete, "cells", cell))
	return answer.Forgotten, err
}
