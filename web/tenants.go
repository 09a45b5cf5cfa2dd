package web

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"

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

// policyBody refuses a field that no tenant has, since a ceiling that is misspelt would pass for set.
type policyBody struct{ tenant.PolicyPatch }

func (b *policyBody) UnmarshalJSON(data []byte) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	known := reflect.VisibleFields(reflect.TypeFor[tenantAnswer]()) // so what was read can be sent back
	for name := range given {
		if !slices.ContainsFunc(known, func(f reflect.StructField) bool { return strings.HasPrefix(f.Tag.Get("json")+",", name+",") }) {
			return invalid("A tenant has no field %.60q. Nothing was changed; see /api/v1/openapi.json.", name)
		}
	}
	return json.Unmarshal(data, &b.PolicyPatch)
}

func updateTenant(r *request) error {
	var body policyBody
	if err := r.decode(&body); err != nil {
		return err
	}
	return r.answerTenant(r.caller.SetPolicy(r.ctx, r.tenant.Name, body.PolicyPatch))
}

func (r *request) answerTenant(t tenant.Tenant, err error) error {
	if err != nil {
		return err
	}
	answer := tenantAnswer{Tenant: t, StyleChoice: r.caller.StyleChoice(r.ctx, t.Name)}
	// A change has been made by now, and a tenant whose storage fails must still be managed.
	if retained, err := r.Dir.Retained(r.ctx, t.Name); err == nil {
		answer.RetainedBytes = &retained
	} else if r.ctx.Err() == nil {
		r.Log.Warn("cannot count a tenant's storage", "tenant", t.Name, "error", err)
	}
	return r.JSON(http.StatusOK, answer)
}

type tenantAnswer struct {
	tenant.Tenant
	tenant.StyleChoice
	RetainedBytes *int64 `json:"retained_bytes,omitempty"`
}

func findTenants(r *request) (err error) {
	q := tenant.Query{Text: r.query.Get("q"), State: tenant.State(r.query.Get("state"))}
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
