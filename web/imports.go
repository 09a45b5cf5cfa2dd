package web

import (
	"context"
	"net/http"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

var importRoutes = []route{
	{post, inTenant + "/imports", editor, startImport},
	{get, inTenant + "/imports", editor, listImports},
	{get, inTenant + "/imports/:id", editor, getImport},
	{del, inTenant + "/imports/:id", editor, cancelImport},
}

func startImport(r *request) error {
	var body struct {
		Name string
		repo.ImportSource
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	caller, name := r.caller, repo.Name{Tenant: r.tenant.Name, Repo: body.Name}
	started, err := r.Exchange.StartImport(r.ctx, name, body.ImportSource, caller.User().Name, func(ctx context.Context, last bool) error {
		if err := caller.StillMay(ctx, name.Tenant, tenant.Editor); last || tenant.LostAccess(err) {
			return err
		}
		return nil // maintenance, or trouble with the storage, may pass in time
	})
	return r.answer(http.StatusAccepted, started, err)
}

func listImports(r *request) error {
	imports, err := r.Exchange.Imports(r.tenant.Name)
	return r.answer(http.StatusOK, object{"imports": imports}, err)
}

func getImport(r *request) error {
	status, err := r.Exchange.Import(r.tenant.Name, r.param("id"))
	return r.answer(http.StatusOK, status, err)
}

func cancelImport(r *request) error {
	return r.done(r.Exchange.CancelImport(r.tenant.Name, r.param("id")))
}
