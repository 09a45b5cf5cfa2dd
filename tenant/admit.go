package tenant

import "github.com/cairnrepo/cairn/tenant/admission"

// Admission describes a request of the caller to the node's gate. The tenant is one that they have been let
// into, or empty for a request outside any.
func (c *Caller) Admission(tenant string) admission.Request {
	r := admission.Request{User: c.user.Name}
	if t := c.records.tenants[tenant]; t != nil {
		r.TenantID, r.Tenant = t.ID, t.Name
		r.Ceilings = admission.Ceilings{
			Concurrent: t.Policy.MaxConcurrent, Transfers: t.Policy.MaxTransfers,
			Requests: t.Policy.MaxRequests, EgressBytes: t.Policy.MaxEgressBytes,
		}
	}
	return r
}
