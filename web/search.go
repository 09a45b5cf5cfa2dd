package web

import (
	"net/http"
	"strings"

	"github.com/cairnrepo/cairn/index"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

const searchPath = api + "/search"

var searchRoutes = []route{
	{get, searchPath, user, search},
	{get, api + "/search/nodes", user, listIndexes},
	{post, api + "/search/rebuild", maintainer, rebuildIndexes},
	{get, inRepo + "/usages/*", viewer, listUsages},
}

func parseRepoName(full string) (repo.Name, error) {
	tenantName, repoName, ok := strings.Cut(full, "/")
	if !ok {
		return repo.Name{}, invalid("Write repo as TENANT/REPOSITORY, not %.200q.", full)
	}
	return repo.Name{Tenant: tenantName, Repo: repoName}, nil
}

// readable returns a repository that is named outside the URL's path, if the caller may read it.
func (r *request) readable(name repo.Name) (*repo.Snapshot, error) {
	s, _, err := r.caller.Open(r.ctx, name, tenant.Viewer)
	return s, err
}

func (r *request) searched() ([]repo.Name, error) {
	if r.query.Get("repo") == "" {
		return r.caller.Readable(r.ctx)
	}
	name, err := parseRepoName(r.query.Get("repo"))
	if err == nil {
		_, err = r.readable(name)
	}
	return []repo.Name{name}, err
}

func (r *request) indexPage() (p index.Page, err error) {
	if p.Limit, err = r.number("limit", index.DefaultLimit, 1, 1<<31-1); err == nil {
		p.Offset, err = r.number("offset", 0, 0, 1<<31-1)
	}
	return p, err
}

func search(r *request) (err error) {
	q := index.Query{Text: r.query.Get("q"), Ref: r.query.Get("ref")}
	if q.Page, err = r.indexPage(); err != nil {
		return err
	}
	if q.Typing, err = r.flag("prefix"); err != nil {
		return err
	}
	if q.Facets, err = r.flag("facets"); err != nil {
		return err
	}
	if q.Repos, err = r.searched(); err != nil {
		return err
	}
	if err := r.takeTicket(payerFor(q.Repos)); err != nil {
		return err
	}
	result, err := r.Index.Search(r.ctx, q)
	return r.answer(http.StatusOK, result, err)
}

func listUsages(r *request) (err error) {
	q := index.UsageQuery{Snapshot: r.snapshot, Ref: r.query.Get("ref")}
	if q.Page, err = r.indexPage(); err != nil {
		return err
	}
	for _, name := range r.query["name"] {
		q.Paths = append(q.Paths, strings.TrimPrefix(r.folderPath()+"/"+name, "/"))
	}
	if q.Paths == nil {
		q.Paths = []string{r.folderPath()}
	}
	usages, err := r.Index.Usages(r.ctx, q)
	return r.answer(http.StatusOK, usages, err)
}
