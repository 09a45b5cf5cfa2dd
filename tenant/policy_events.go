package tenant

import (
	"maps"
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// The topics of what an operator does to a tenant.
const (
	TopicPolicyUpdate  = "cairn.tenant.policy.v1.update"
	TopicTenantDelete  = "cairn.tenant.lifecycle.v1.delete"
	TopicTenantRestore = "cairn.tenant.lifecycle.v1.restore"
	TopicTenantErase   = "cairn.tenant.lifecycle.v1.erase"
)

// NamedPolicy is the data of an event about a policy. Its cell is empty if that is the one that sent it.
type NamedPolicy struct {
	Name string `json:"name"`
	Policy
}

// comparePolicies emits the events of the tenants that were there before.
func (r *records) comparePolicies(before *records, emit emitter) {
	for _, name := range slices.Sorted(maps.Keys(before.tenants)) {
		switch old, t := before.tenants[name], r.tenants[name]; {
		case t == nil:
			emit(repo.NoTenant, TopicTenantErase, Label{old.ID, name})
		case t.Policy == old.Policy:
		case t.Policy.State == Erasing:
			emit(name, auditOnly+"tenant.lifecycle.v1.begin_erase", Label{t.ID, name})
		case t.Policy.MovingTo != "" && t.Policy.Cell == t.Policy.MovingTo: // the new cell numbers the ledger's events by now
			emit(name, auditOnly+"tenant.policy.v1.update", NamedPolicy{name, t.Policy})
		case t.Policy.deleted() && !old.Policy.deleted():
			emit(name, TopicTenantDelete, Label{t.ID, name})
		case old.Policy.deleted() && !t.Policy.deleted():
			emit(name, TopicTenantRestore, Label{t.ID, name})
		default:
			emit(name, TopicPolicyUpdate, NamedPolicy{name, t.Policy})
		}
	}
}
