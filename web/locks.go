package web

import (
	"cmp"
	"net/http"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

func (r *request) claim() repo.Claim {
	return repo.Claim{Path: r.folderPath(), Ref: r.query.Get("ref"), User: r.caller.User().Name, ID: r.query.Get("hold")}
}

func listLocks(r *request) error {
	return r.JSON(http.StatusOK, object{"locks": r.snapshot.Holds(cmp.Or(r.query.Get("ref"), repo.AllBranches), r.query.Get("path"))})
}

func lock(r *request) error {
	ttl, err := r.number("ttl", int(repo.DefaultTTL.Seconds()), 1, int(repo.MaxTTL.Seconds()))
	if err != nil {
		return err
	}
	hold, err := r.snapshot.Repo().Lock(r.ctx, r.claim(), time.Duration(ttl)*time.Second)
	return r.answer(http.StatusOK, hold, err)
}

func unlock(r *request) error {
	force, err := r.flag("force")
	if force {
		_, err = r.caller.Enter(r.ctx, r.tenant.Name, tenant.Admin)
	}
	if err != nil {
		return err
	}
	return r.done(r.snapshot.Repo().Unlock(r.ctx, r.claim(), force))
}
