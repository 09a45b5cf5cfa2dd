package web

import (
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/web/dav"
)

func serveTenants(r *request) error {
	tenants, err := r.caller.Served(r.ctx)
	if err != nil {
		return err
	}
	names := make([]string, len(tenants))
	for i, t := range tenants {
		names[i] = t.Name
	}
	return r.serveFolders(names)
}

func serveRepos(r *request) error {
	repos, err := r.caller.Repos(r.ctx, r.tenant)
	if err != nil {
		return err
	}
	names := make([]string, len(repos))
	for i, name := range repos {
		names[i] = name.Repo
	}
	return r.serveFolders(names)
}

// serveBranches fills the gap between a repository and a branch with a slash in its name, since Windows opens every folder on its way.
func serveBranches(r *request, at mount) error {
	return r.serveFolders(branchesUnder(r.snapshot, at.ref))
}

// serveFolders answers for a folder above the drives, which has only others in it and cannot be changed.
func (r *request) serveFolders(names []string) error {
	switch r.Request().Method {
	case http.MethodOptions:
		return davOptions(r)
	case get, http.MethodHead:
		for i := range names {
			names[i] += "/"
		}
		return r.sendNames(names)
	case propfind:
		return r.findFolders(names)
	case "MKCOL":
		return refusal(http.StatusMethodNotAllowed, "%s", "That folder exists already.")
	}
	return errAboveDrives
}

var errAboveDrives = repo.Errorf(tenant.ErrForbidden, "WebDAV changes only what is inside a repository. Make, rename and delete repositories in the web UI.")

func (r *request) findFolders(names []string) error {
	s, err := r.readQuestion()
	switch {
	case err != nil:
		return err
	case s.depth == dav.Infinity:
		return r.refuseInfinity()
	case s.depth == dav.Itself:
		names = nil
	}
	at := r.newMount(strings.TrimSuffix(r.Request().URL.Path, "/"))
	// Opening every repository would cost too much. The present time makes clients look inside.
	folder := resource{Item: repo.Item{Entry: repo.Entry{Type: repo.Dir}}, modified: r.Dir.Now().Truncate(time.Second)}
	return r.sendResources(s, 1+len(names), func(i int) resource {
		if folder.Name, folder.href = path.Base(at.root), at.hrefOf("", true); i > 0 {
			folder.Name, folder.href = names[i-1], at.hrefOf(names[i-1], true)
		}
		return folder
	})
}
