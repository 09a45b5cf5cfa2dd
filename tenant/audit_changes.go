package tenant

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/audit"
)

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
func (a *Accounts) auditChanges(ctx context.Context, control *repo.Snapshot, byTenant map[string][]derived) error {
	current, _, err := a.records(ctx)
	if err != nil {
		return err
	}
	var entries []audit.Entry
	for tenant, changes := range byTenant {
		place := map[string]time.Duration{} // keeps those of one commit in order
		for _, d := range changes {
			e := describeChange(d.topic, d.data, d.before.formerly(tenant, d.topic, d.data))
			view, err := control.At(d.cause.Commit)
			var message string
			if err == nil {
				message, err = view.Message()
			}
			if err != nil {
				return err
			}
			message, e.Address = cutAddress(message)
			if _, byID := d.data.(RoleChange); byID { // only the commit's message has the repository's name
				e.Detail = message + "; " + e.Detail
			}
			place[d.cause.Commit]++
			e.Time, e.Actor, e.Node, e.Tenant = d.cause.Time.Add(place[d.cause.Commit]), d.actor, d.cause.Node, tenant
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

// formerly returns the data that an update's event would have had before it, or nil.
func (r *records) formerly(tenant, topic string, data any) any {
	switch t := r.tenants[tenant]; topic {
	case TopicUserUpdate, TopicPassword:
		return r.users[data.(User).Name].public()
	case TopicMemberUpdate:
		return Member{Role: t.Members[data.(Member).Name]}
	case TopicPolicyUpdate:
		if t != nil {
			return t.Policy
		}
	}
	return nil
}

// fieldsOf returns the members of a value's JSON as text.
func fieldsOf(data any) map[string]string {
	var raw map[string]json.RawMessage
	encoded, _ := json.Marshal(data) // it is also the data of an event
	_ = json.Unmarshal(encoded, &raw)
	fields := map[string]string{}
	for key, value := range raw {
		text := string(value)
		_ = json.Unmarshal(value, &text) // what is no string stays JSON
		fields[key] = text
	}
	return fields
}

// describeChange words an event's topic and data, so that a new kind of change is
// audited as it is. Given the former data, it names only what differs.
func describeChange(topic string, data, former any) audit.Entry {
	parts := strings.Split(topic, ".") // such as cairn.identity.member.v1.add
	e := audit.Entry{Kind: audit.Policy, Action: strings.Replace(parts[2], "lifecycle", parts[1], 1) + "." + parts[len(parts)-1]}
	if parts[1] == "identity" {
		e.Kind = audit.Access
	}
	is, was := fieldsOf(data), fieldsOf(former)
	for _, key := range []string{"user", "name", "group"} {
		if e.Target == "" && is[key] != "" {
			e.Target = is[key]
			delete(is, key)
			delete(was, key)
		}
	}
	either := maps.Clone(is)
	maps.Copy(either, was)
	var details []string
	for _, key := range slices.Sorted(maps.Keys(either)) {
		value := cmp.Or(is[key], "none")
		if former != nil {
			if is[key] == was[key] {
				continue
			}
			value += " (was " + cmp.Or(was[key], "none") + ")"
		}
		details = append(details, strings.ReplaceAll(key, "_", " ")+": "+value)
	}
	e.Detail = strings.Join(details, ", ")
	return e
}
