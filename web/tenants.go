package web

import (
	"net/http"

	"github.com/cairnrepo/cairn/tenant"
)

var tenantRoutes = []route{
	{get, inTenant, viewer.managing(), getTenant},
	{patch, inTenant, admin.managing(), updateTenant},
}

// managing lets operators into a tenant that is not served: suspended, deleted or in another cell.
func (a access) managing() access {
	a.manages = true
	return a
}

// enterTenant resolves the URL's tenant.
func (r *request) enterTenant(need access) (tenant.Tenant, error) {
	if need.manages {
		return r.caller.Manage(r.ctx, r.param("tenant"), need.role)
	}
	return r.caller.Enter(r.ctx, r.param("tenant"), need.role)
}

func getTenant(r *request) error { return r.answerTenant(r.tenant, nil) }

func updateTenant(r *request) error {
	var body tenant.PolicyPatch
	if err := r.decode(&body); err != nil {
		return err
	}
	return r.answerTenant(r.caller.SetPolicy(r.ctx, r.tenant.Name, body))
}

func (r *request) answerTenant(t tenant.Tenant, err error) error {
	if err != nil {
		return err
	}
	retained, err := r.Dir.Retained(r.ctx, t.Name)
	return r.answer(http.StatusOK, struct {
		tenant.Tenant
		RetainedBytes int64 `json:"retained_bytes"`
	}{t, retained}, err)
}
