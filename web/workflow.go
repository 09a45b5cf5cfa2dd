package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/audit"
)

var workflowRoutes = []route{
	{get, inRepo + "/protections", viewer, listProtections},
	{put, inRepo + "/protections/*", admin, protect},
	{del, inRepo + "/protections/*", admin, unprotect},
	{get, inRepo + "/elsewhere/*", viewer, lookElsewhere},
	{get, inRepo + "/releases", viewer, listReleases},
	{post, inRepo + "/releases", editor, createRelease},
	{get, inRepo + "/release-zips/*", viewer, downloadRelease},
	{del, inRepo + "/releases/*", admin, deleteRelease},
}

// namesRef reports whether a route's path ends in a branch or tag, whose slashes may be escaped.
func (rt route) namesRef() bool {
	return slices.ContainsFunc([]string{"/branches/*", "/protections/*", "/releases/*", "/release-zips/*"}, func(end string) bool { return strings.HasSuffix(rt.path, end) })
}

// audited records a change of the branch or tag that a target names, unless it failed.
func (r *request) audited(err error, action, target, detail string) error {
	if err != nil {
		return err
	}
	return r.caller.Audit(audit.Entry{
		Kind: audit.Policy, Action: action, Tenant: r.tenant.Name, Address: r.RealIP(),
		Target: r.snapshot.Repo().Name().Repo + "@" + target, Detail: detail,
	})
}

func listProtections(r *request) error {
	rules, err := r.snapshot.Protections()
	guard, guardErr := r.snapshot.Guard(r.query.Get("ref"), r.actor())
	if !r.tenant.Role.Includes(tenant.Editor) {
		guard.MaySave, guard.MayDelete = false, false
	}
	return r.answer(http.StatusOK, object{"protections": rules, "branch": guard}, cmp.Or(err, guardErr))
}

func protect(r *request) error {
	var body struct {
		Save, Merge []string
		Approvals   int
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	rule, err := r.snapshot.Repo().Protect(r.ctx, repo.Protection{Branch: r.path, Save: body.Save, Merge: body.Merge, Approvals: body.Approvals}, r.caller.User().Name)
	detail := fmt.Sprintf("approvals: %d, save: %v, merge: %v", rule.Approvals, rule.Save, rule.Merge)
	return r.answer(http.StatusOK, rule, r.audited(err, "branch.protect", r.path, detail))
}

func unprotect(r *request) error {
	return r.done(r.audited(r.snapshot.Repo().Unprotect(r.ctx, r.path, r.caller.User().Name), "branch.unprotect", r.path, ""))
}

func lookElsewhere(r *request) error {
	found, err := r.snapshot.Elsewhere(r.ctx, r.query.Get("ref"), r.path)
	return r.answer(http.StatusOK, found, err)
}

func listReleases(r *request) error {
	releases, err := r.snapshot.Releases()
	return r.listing(object{"releases": releases}, err)
}

func createRelease(r *request) error {
	var body struct{ Name, From, Notes string }
	if err := r.decode(&body); err != nil {
		return err
	}
	release, err := r.snapshot.Repo().CreateRelease(r.ctx, body.Name, body.From, body.Notes, r.actor())
	return r.answer(http.StatusCreated, release, err)
}

func downloadRelease(r *request) error {
	view, err := r.snapshot.AtRelease(r.path)
	if err != nil {
		return err
	}
	return r.sendZip(view, "", nil, r.param("repo")+"-"+strings.ReplaceAll(r.path, "/", "-"))
}

func deleteRelease(r *request) error {
	return r.done(r.audited(r.snapshot.Repo().DeleteRelease(r.ctx, r.path, r.caller.User().Name), "release.delete", r.path, ""))
}
