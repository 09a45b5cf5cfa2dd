package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

var cellRoutes = []route{
	{get, api + "/cells", user, listCells},
	{get, api + "/cells/:name/tenants", user, listCellTenants},
	{del, api + "/cells/:name", user, forgetCell},
}

func listCells(r *request) error {
	survey, err := r.caller.Survey(r.ctx)
	return r.answer(http.StatusOK, survey, err)
}

func listCellTenants(r *request) error {
	tenants, err := r.caller.TenantsOfCell(r.ctx, r.param("name"))
	return r.listing(object{"tenants": tenants}, err)
}

func forgetCell(r *request) error {
	err := r.caller.ForgetCell(r.ctx, r.param("name"))
	if errors.Is(err, repo.ErrNotFound) { // so that the call can be repeated
		return r.JSON(http.StatusOK, object{"forgotten": false})
	}
	return r.answer(http.StatusOK, object{"forgotten": true}, err)
}

// listTenants gives those of this cell with their policy, and those of others as the directory knows them.
func listTenants(r *request) error {
	here, err := r.caller.Tenants(r.ctx, r.param("name"))
	if err != nil {
		return err
	}
	elsewhere, err := r.caller.TenantsElsewhere(r.ctx, r.param("name"))
	if err != nil || len(elsewhere) == 0 {
		return r.answer(http.StatusOK, object{"tenants": here}, err)
	}
	all := make([]any, 0, len(here)+len(elsewhere))
	for _, w := range elsewhere {
		at, shadows := slices.BinarySearchFunc(here, w.Name, func(t tenant.Tenant, name string) int { return cmp.Compare(t.Name, name) })
		for _, t := range here[:at] {
			all = append(all, t)
		}
		if all, here = append(all, w), here[at:]; shadows { // this cell's record only points there
			here = here[1:]
		}
	}
	for _, t := range here {
		all = append(all, t)
	}
	return r.JSON(http.StatusOK, object{"tenants": all})
}

func (s *Server) watchConflicts() {
	promauto.With(s.Metrics.registry).NewGaugeFunc(
		prometheus.GaugeOpts{Name: "cairn_tenant_name_conflicts", Help: "Tenants of this cell whose name another cell has claimed too."},
		func() float64 { return float64(s.Accounts.Conflicts()) })
}
