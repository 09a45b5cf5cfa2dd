package web

import (
	"encoding/base64"
	"net/http"

	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/usage"
)

var tenantRoutes = []route{
	{get, api + "/tenants", user, findTenants},
	{get, inTenant, viewer.managing(), getTenant},
	{patch, inTenant, admin.managing(), updateTenant},
	{del, inTenant, admin.managing(), deleteTenant},
	{post, inTenant + "/restore", admin.managing(), restoreTenant},
	{post, inTenant + "/erase", admin.managing(), eraseTenant},
	{get, inTenant + "/usage", admin.managing(), getUsage},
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

func findTenants(r *request) (err error) {
	q := tenant.TenantQuery{Text: r.query.Get("q"), State: tenant.State(r.query.Get("state"))}
	if q.Limit, err = r.number("limit", 100, 1, 10_000); err != nil {
		return err
	}
	from, err := base64.RawURLEncoding.DecodeString(r.query.Get("cursor"))
	if q.From = string(from); err != nil {
		return invalid("The cursor is not one that Cairn gave. Pass on the last page's next, or start again without it.")
	}
	page, err := r.caller.FindTenants(r.ctx, q)
	answer := object{"tenants": page.Tenants, "total": page.Total}
	if page.Next != "" {
		answer["next"] = base64.RawURLEncoding.EncodeToString([]byte(page.Next))
	}
	return r.listing(answer, err)
}

func deleteTenant(r *request) error {
	deleted, err := r.caller.DeleteTenant(r.ctx, r.tenant.Name, r.RestoreWindow)
	return r.answer(http.StatusOK, deleted, err)
}

func restoreTenant(r *request) error {
	restored, err := r.caller.RestoreTenant(r.ctx, r.tenant.Name)
	return r.answer(http.StatusOK, restored, err)
}

func eraseTenant(r *request) error {
	erasing, err := r.caller.EraseTenant(r.ctx, r.tenant.Name)
	return r.answer(http.StatusAccepted, erasing, err)
}

func getUsage(r *request) error {
	days, err := r.number("days", 1, 1, usage.MaxDays)
	if err != nil {
		return err
	}
	history, err := r.Usage.History(r.ctx, r.caller, r.tenant.Name, days)
	return r.answer(http.StatusOK, history, err)
}
