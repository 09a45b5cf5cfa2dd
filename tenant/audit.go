package tenant

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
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
	secret = rand.Text()
	if err := a.sessions.keep(secret, session{User: u.Name, Generation: u.Generation, Expires: a.dir.Now().Add(life)}); err != nil {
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

// auditOnly begins the topic of a change that is audited, and is no event.
const auditOnly = "audit."

const (
	auditInvitation = auditOnly + "identity.invitation.v1.create"
	auditClaims     = auditOnly + "identity.claims.v1.update"
)

// idOf returns the id of a tenant in any of the records, or nothing.
func idOf(tenant string, among ...*records) string {
	for _, r := range among {
		if t := r.tenants[tenant]; t != nil {
			return t.ID
		}
	}
	return ""
}

// auditChanges writes the entries of the control repository's commits. Every node gives one the same id.
func (a *Accounts) auditChanges(ctx context.Context, byTenant map[string][]derived) error {
	current, _, err := a.records(ctx)
	if err != nil {
		return err
	}
	var entries []audit.Entry
	for tenant, changes := range byTenant {
		for _, d := range changes {
			e := describeChange(d.topic, d.data)
			e.Time, e.Actor, e.Node, e.Tenant = d.cause.Time, d.actor, d.cause.Node, tenant
			// An erased tenant's trail is not begun again, and one that has its name now inherits nothing.
			if t := current.tenants[tenant]; t != nil && cmp.Or(d.tenantID, t.ID) == t.ID {
				e.TenantID = t.ID
			}
			e.ID = hashSecret(fmt.Sprintln(d.cause.Commit, tenant, e.Action, e.Target, e.Detail))[:16]
			entries = append(entries, e)
		}
	}
	return a.audit.Write(entries...)
}

// describeChange words an event's topic and data, so that a new kind of change is audited as it is.
func describeChange(topic string, data any) audit.Entry {
	parts := strings.Split(topic, ".") // such as cairn.identity.member.v1.add
	e := audit.Entry{Kind: audit.Policy, Action: strings.Replace(parts[2], "lifecycle", parts[1], 1) + "." + parts[len(parts)-1]}
	if parts[1] == "identity" {
		e.Kind = audit.Access
	}
	var fields map[string]json.RawMessage
	encoded, _ := json.Marshal(data) // it is also the data of an event
	_ = json.Unmarshal(encoded, &fields)
	for _, key := range []string{"user", "name", "group"} {
		if e.Target == "" && json.Unmarshal(fields[key], &e.Target) == nil {
			delete(fields, key)
		}
	}
	var details []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		var text string
		if json.Unmarshal(fields[key], &text) != nil {
			text = string(fields[key])
		}
		details = append(details, strings.ReplaceAll(key, "_", " ")+": "+cmp.Or(text, "none"))
	}
	e.Detail = strings.Join(details, ", ")
	return e
}
