package client

import (
	"context"
	"io"
	"iter"
	"net/http"
	"time"
)

// AuditEntry is one thing that happened, or one refusal that happened Count times.
type AuditEntry struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"`
	Action  string    `json:"action"`
	Actor   string    `json:"actor,omitempty"`
	Tenant  string    `json:"tenant,omitempty"`
	Target  string    `json:"target,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	Address string    `json:"address,omitempty"`
	Node    string    `json:"node,omitempty"`
	Count   int       `json:"count"`
}

// AuditFilter selects entries. What is empty lets all pass.
type AuditFilter struct {
	// Tenant names a tenant's trail, for its admins. Without it the trail is the operators'.
	Tenant                    string
	Kind, Action, Actor, Text string
	// Since and Until are times (RFC 3339), or the first and last day in UTC.
	Since, Until string
}

func (f AuditFilter) call(export string) call {
	k := to(http.MethodGet, "tenants", f.Tenant, "audit")
	if f.Tenant == "" {
		k = to(http.MethodGet, "audit")
	}
	return k.asking(params{"kind": f.Kind, "action": f.Action, "actor": f.Actor, "q": f.Text, "since": f.Since, "until": f.Until, "export": export})
}

// Audit yields entries, newest first.
func (c *Client) Audit(ctx context.Context, f AuditFilter) iter.Seq2[AuditEntry, error] {
	return pages[AuditEntry](ctx, c, f.call(""), "entries")
}

// ExportAudit writes all the entries as one file, in the format json or csv.
func (c *Client) ExportAudit(ctx context.Context, f AuditFilter, format string, into io.Writer) error {
	response, err := c.send(ctx, f.call(format))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(into, response.Body)
	return err
}
