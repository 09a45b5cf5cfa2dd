package tenant

import (
	"context"
	"crypto/rand"
	"iter"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/audit"
)

// AuditLog is where this node writes the audit trails.
func (a *Accounts) AuditLog() *audit.Log { return a.audit }

// Audit records, durably, something that the caller has done. The entry is also for
// the admins of the tenant that it names. Changes of the accounts need no such call.
func (c *Caller) Audit(entries ...audit.Entry) error {
	for i := range entries {
		e := &entries[i]
		e.Actor, e.Node, e.TenantID = c.user.Name, c.accounts.dir.Node(), idOf(e.Tenant, c.records)
	}
	return c.accounts.audit.Write(entries...)
}

// startSession signs a user in, unless that cannot be audited.
func (a *Accounts) startSession(u *userRecord, life time.Duration, how, address string) (secret string, err error) {
	secret, s := rand.Text(), session{User: u.Name, Generation: u.Generation, Expires: a.dir.Now().Add(life)}
	if how == bySignOn {
		s.Proven = u.Identity
	}
	if err := a.sessions.keep(secret, s); err != nil {
		return "", err
	}
	return secret, a.audit.Write(audit.Entry{Kind: audit.SignIn, Action: "sign-in." + how, Actor: u.Name, Address: address, Node: a.dir.Node()})
}

// AuditRefusal counts a refusal of a caller, who is nil if they only claim to be the entry's actor.
// A tenant's admins see it only if the caller is one of theirs, or they would learn of others' users.
func (a *Accounts) AuditRefusal(c *Caller, e audit.Entry) {
	if e.Node = a.dir.Node(); c != nil {
		e.Actor = c.user.Name
		if t := c.records.tenants[e.Tenant]; t != nil && a.describe(t, c.user).Role != "" {
			e.TenantID = t.ID
		}
	} else if a.latest.Load().users[e.Actor] == nil {
		e.Actor = "" // it may be a password that was typed into the wrong field
	}
	a.audit.Refuse(e)
}

// AuditEntries yields a tenant's trail for its admins or, for repo.NoTenant, the operators' own.
func (c *Caller) AuditEntries(ctx context.Context, tenant string, f audit.Filter, limit int) (iter.Seq2[audit.Entry, error], error) {
	trail, err := audit.Everything, c.MustOperate()
	if tenant != repo.NoTenant {
		var t Tenant
		t, err = c.Manage(ctx, tenant, Admin)
		trail = t.ID
	}
	if err != nil {
		return nil, err
	}
	// What cannot be written, as on a full disk, must not hide what has been.
	_, _ = c.accounts.forward(ctx), c.accounts.audit.Flush(false)
	return c.accounts.audit.Entries(ctx, trail, f, limit)
}
