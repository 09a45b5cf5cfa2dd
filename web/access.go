package web

import (
	"net/http"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

const ofGroup = inTenant + "/groups/:group"

var accessRoutes = []route{
	{get, inTenant + "/groups", viewer, listGroups},
	{post, inTenant + "/groups", admin, createGroup},
	{put, ofGroup, admin, setGroup},
	{del, ofGroup, admin, deleteGroup},
	{put, ofGroup + "/members/:user", admin, addToGroup},
	{del, ofGroup + "/members/:user", admin, removeFromGroup},

	{get, inTenant + "/roles", admin, listAllRoles},
	{get, inRepo + "/roles", admin, listRoles},
	{put, inRepo + "/roles/users/:user", admin, setUserRole},
	{del, inRepo + "/roles/users/:user", admin, removeUserRole},
	{put, inRepo + "/roles/groups/:group", admin, setGroupRole},
	{del, inRepo + "/roles/groups/:group", admin, removeGroupRole},
}

// enter checks a role in the request's repository once that is open, and in its tenant if it has none.
func (r *request) enter(need access) (tenant.Tenant, error) {
	switch {
	case r.snapshot != nil:
		return r.caller.EnterRepo(r.snapshot.Origin(), r.snapshot.ID(), need.role)
	case need.opens || r.Param("repo") != "":
		return r.caller.Enter(r.ctx, r.param("tenant"), tenant.Guest) // open asks for the role
	}
	return r.enterTenant(need)
}

// open makes a repository of the URL's tenant the request's, if the caller has the route's role in it.
func (r *request) open(name string) error {
	s, t, err := r.caller.Open(r.ctx, repo.Name{Tenant: r.tenant.Name, Repo: name}, r.access.role)
	if err == nil {
		r.snapshot, r.tenant = s, t
		r.tieToRoute()
	}
	return err
}

// mustAdministerTenant is for what an admin of one repository may not do, since it reaches beyond that.
func (r *request) mustAdministerTenant() error {
	if r.caller.RoleIn(r.tenant.Name, "") != tenant.Admin {
		return repo.Errorf(tenant.ErrForbidden, "That needs the role admin in all of %q, not in one repository. Ask its admin.", r.tenant.Name)
	}
	return nil
}

func listGroups(r *request) error {
	groups, err := r.caller.Groups(r.tenant.Name)
	return r.answer(http.StatusOK, object{"groups": groups}, err)
}

func createGroup(r *request) error {
	var body struct {
		Name string
		tenant.GroupPatch
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	group, err := r.caller.SetGroup(r.ctx, r.tenant.Name, body.Name, body.GroupPatch, true)
	return r.answer(http.StatusCreated, group, err)
}

func setGroup(r *request) error {
	var body tenant.GroupPatch
	if err := r.decode(&body); err != nil {
		return err
	}
	group, err := r.caller.SetGroup(r.ctx, r.tenant.Name, r.param("group"), body, false)
	return r.answer(http.StatusOK, group, err)
}

func deleteGroup(r *request) error {
	return r.done(r.caller.DeleteGroup(r.ctx, r.tenant.Name, r.param("group")))
}

func addToGroup(r *request) error {
	return r.done(r.caller.AddToGroup(r.ctx, r.tenant.Name, r.param("group"), r.param("user")))
}

func removeFromGroup(r *request) error {
	return r.done(r.caller.RemoveFromGroup(r.ctx, r.tenant.Name, r.param("group"), r.param("user")))
}

func listAllRoles(r *request) error {
	grants, err := r.caller.AllGrants(r.ctx, r.tenant.Name)
	return r.answer(http.StatusOK, object{"roles": grants}, err)
}

func listRoles(r *request) error {
	grants, err := r.caller.Grants(r.snapshot)
	return r.answer(http.StatusOK, object{"roles": grants}, err)
}

func setUserRole(r *request) error  { return r.grant(tenant.Grant{User: r.param("user")}) }
func setGroupRole(r *request) error { return r.grant(tenant.Grant{Group: r.param("group")}) }

func (r *request) grant(g tenant.Grant) error {
	var body struct{ Role tenant.Role }
	if err := r.decode(&body); err != nil {
		return err
	}
	g.Role = body.Role
	return r.answer(http.StatusOK, g, r.caller.SetGrant(r.ctx, r.snapshot, g))
}

func removeUserRole(r *request) error {
	return r.done(r.caller.RemoveGrant(r.ctx, r.snapshot, tenant.Grant{User: r.param("user")}))
}

func removeGroupRole(r *request) error {
	return r.done(r.caller.RemoveGrant(r.ctx, r.snapshot, tenant.Grant{Group: r.param("group")}))
}
