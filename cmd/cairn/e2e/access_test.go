package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// The ranks of callers in a tenant.
const (
	outsider = iota
	viewer
	editor
	tenantAdmin
)

func TestEachCallNeedsItsRole(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	trash := func(name string) string {
		doomed := s.cluster.AddRepo(t, s.Tenant, name)
		id := s.admin.Get(doomed.Path).Field(t, "id")
		s.admin.Delete(doomed.Path).Want(t, http.StatusNoContent)
		return s.tenantPath() + "/trash/" + id
	}
	callers := []tc.Client{s.member("outsider", ""), s.member("viewer", "viewer"), s.ana, s.member("boss", "admin")}
	for _, call := range []struct {
		need, status int
		method, path string
		body         any
	}{
		{viewer, 200, "GET", s.tenantPath(), nil},
		{viewer, 200, "GET", s.tenantPath() + "/members", nil},
		{viewer, 200, "GET", s.reposPath(), nil},
		{viewer, 200, "GET", s.Path, nil},
		{viewer, 200, "GET", s.File("a.txt"), nil},
		{viewer, 200, "GET", s.At("stat", "a.txt"), nil},
		{viewer, 200, "GET", s.At("tree", ""), nil},
		{viewer, 200, "GET", s.At("history", "a.txt"), nil},
		{viewer, 200, "GET", s.At("diff", ""), nil},
		{viewer, 200, "GET", s.Path + "/branches", nil},
		{viewer, 200, "GET", s.Path + "/locks", nil},
		{viewer, 200, "HEAD", s.Path + "/events", nil},
		{viewer, 200, "GET", api + "/search?q=a&repo=" + s.FullName(), nil},
		{editor, 201, "PUT", s.File("b.txt"), "b"},
		{editor, 200, "DELETE", s.File("b.txt"), nil},
		{editor, 201, "POST", s.Path + "/commits", object{"changes": []object{put("c.txt", "c")}}},
		{editor, 201, "POST", s.Path + "/branches", object{"name": "side"}},
		{editor, 204, "DELETE", s.At("branches", "side"), nil},
		{editor, 200, "PUT", s.At("locks", "a.txt"), nil},
		{tenantAdmin, 204, "DELETE", s.At("locks", "a.txt") + "?force=true", nil},
		{editor, 204, "DELETE", s.At("locks", "a.txt"), nil},
		{editor, 201, "POST", s.reposPath(), object{"name": "more"}},
		{tenantAdmin, 200, "PATCH", s.at("more").Path, object{"name": "renamed"}},
		{tenantAdmin, 204, "DELETE", s.at("renamed").Path, nil},
		{tenantAdmin, 200, "GET", s.tenantPath() + "/trash", nil},
		{tenantAdmin, 200, "POST", trash("restored") + "/restore", nil},
		{tenantAdmin, 204, "DELETE", trash("purged"), nil},
		{tenantAdmin, 200, "PUT", s.tenantPath() + "/members/" + s.bob.Name, object{"role": "admin"}},
		{tenantAdmin, 204, "DELETE", s.tenantPath() + "/members/" + s.bob.Name, nil},
	} {
		s.writesNothing(func() {
			s.cluster.Anonymous().Do(call.method, call.path, call.body).Want(t, http.StatusUnauthorized)
			callers[outsider].Do(call.method, call.path, call.body).Want(t, http.StatusNotFound)
			for _, tooLow := range callers[viewer:call.need] {
				refusal{http.StatusForbidden, call.method, call.path, call.body}.check(t, tooLow)
			}
		})
		callers[call.need].Do(call.method, call.path, call.body).Want(t, call.status)
	}
}

func TestOnlyOperatorsManageOthers(t *testing.T) {
	s := newScene(t)
	boss, bob := s.member("boss", "admin"), api+"/users/"+s.bob.Name
	token := s.admin.Get(bob+"/tokens").Column(t, "tokens", "id")[0]
	for _, row := range []refusal{
		{403, "GET", api + "/users", nil},
		{403, "POST", api + "/users", object{"name": "unwanted"}},
		{403, "POST", api + "/tenants", object{"name": "unwanted"}},
		{403, "PATCH", api + "/users/" + boss.Name, object{"operator": true}},
		{403, "PATCH", bob, object{"disabled": true}},
		{403, "PUT", bob + "/password", object{"password": password}},
		{403, "POST", bob + "/invitation", nil},
		{403, "GET", bob + "/tokens", nil},
		{403, "POST", bob + "/tokens", object{"name": "t"}},
		{403, "DELETE", bob + "/tokens/" + token, nil},
		{403, "GET", bob + "/tenants", nil},
		{403, "GET", api + "/users/nobody/tenants", nil},
	} {
		row.check(t, boss)
		row.status = http.StatusUnauthorized
		row.check(t, s.cluster.Anonymous())
	}
	require.Equal(t, "false", boss.Get(api+"/session").Field(t, "operator"))
	require.Equal(t, "false", s.bob.Get(api+"/session").Field(t, "has_password"))
	require.NotContains(t, s.admin.Get(api+"/users").Column(t, "users", "name"), "unwanted")
	boss.Post(api+"/users/"+boss.Name+"/tokens", object{"name": "own"}).Want(t, http.StatusCreated)
	wantProblem(t, s.cluster.Anonymous().Get(api+"/cluster"), http.StatusUnauthorized)
}

func TestATenantSeesOnlyItsOwn(t *testing.T) {
	ours := newScene(t)
	theirs, word := sceneOn(t, ours.cluster), unique("word")
	stream := ours.bob.Events(t, api+"/events?repo="+ours.FullName()+"&repo="+theirs.FullName())
	secret := theirs.create("secret.txt", word)
	ours.create("ours.txt", word)

	for i := range ours.cluster.Nodes {
		found := search(t, ours.ana.On(i), url.Values{"q": {word}})
		require.Equal(t, []string{ours.FullName()}, found.Column(t, "hits", "repo"))
		require.Equal(t, "1", found.Field(t, "total"))
	}
	require.Equal(t, "0", search(t, ours.member("outsider", ""), url.Values{"q": {word}}).Field(t, "total"))
	require.Equal(t, []string{ours.Tenant}, ours.ana.Get(api+"/users/"+ours.ana.Name+"/tenants").Column(t, "tenants", "name"))
	require.ElementsMatch(t, []string{ours.ana.Name, ours.bob.Name}, ours.ana.Get(ours.tenantPath()+"/members").Column(t, "members", "name"))

	var seen []string
	for _, e := range stream.Take(t, 4) {
		seen = append(seen, strings.Join([]string{e.Type, e.Tenant, e.Path}, "|"))
	}
	require.ElementsMatch(t, []string{"gone|" + theirs.Tenant + "|", "ready|" + ours.Tenant + "|", "|" + ours.Tenant + "|", "|" + ours.Tenant + "|ours.txt"}, seen)

	hidden := wantProblem(t, ours.ana.Get(theirs.File("secret.txt")), http.StatusNotFound)
	missing := ours.ana.Get(ours.cluster.Repo("missing", "loans").File("secret.txt"))
	require.Equal(t, missing.Text(), strings.ReplaceAll(hidden.Text(), theirs.Tenant, "missing"))

	// The node has their objects in memory, and an id must not lead to them.
	theirs.wantFile("secret.txt", word)
	commit, sideways := secret.Field(t, "commit"), "..%2F"+theirs.Tenant+"%2Floans"
	ours.writesNothing(func() {
		for _, row := range []refusal{
			{404, "GET", ours.File("secret.txt") + "?ref=" + commit, nil},
			{404, "GET", ours.At("diff", "") + "?from=" + commit, nil},
			{404, "POST", ours.Path + "/branches", object{"name": "theirs", "from": commit}},
			{404, "POST", ours.Path + "/commits", object{"changes": []object{restore("secret.txt", commit)}}},
			{404, "GET", ours.reposPath() + "/" + sideways + "/files/secret.txt", nil},
			{404, "GET", api + "/search?q=" + word + "&repo=" + ours.Tenant + "/" + sideways, nil},
		} {
			row.check(t, ours.ana)
		}
	})
}

func TestRemovedMemberGetsNoMoreEvents(t *testing.T) {
	s := newScene(t)
	stream := s.bob.Events(t, s.Path+"/events")
	s.admin.Delete(s.tenantPath()+"/members/"+s.bob.Name).Want(t, http.StatusNoContent)
	s.create("secret.txt", "s")
	require.Empty(t, stream.Rest(t))
}

func TestOtherSitesCannotUseTheCookie(t *testing.T) {
	s := newScene(t)
	browser, change := s.browser(s.ana), object{"changes": []object{put("a.txt", "a")}}
	remembered := s.cluster.Anonymous().With("Authorization", basic(s.ana.Name, s.ana.Token))
	s.writesNothing(func() {
		for _, from := range [][]string{
			{"Origin", "https://other.example"}, {"Origin", "null"}, {"Origin", s.bob.URL()},
			{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
		} {
			for _, c := range []tc.Client{browser.With(from...), remembered.With(from...)} {
				wantProblem(t, c.Post(s.Path+"/commits", change), http.StatusForbidden)
				wantProblem(t, c.Delete(api+"/session"), http.StatusForbidden)
				require.Empty(t, c.Get(s.Path).Header.Get("Access-Control-Allow-Origin"))
			}
			wantProblem(t, signIn(s.cluster.Anonymous().With(from...), s.ana.Name, password), http.StatusForbidden)
		}
	})
	browser.With("Origin", browser.URL(), "Sec-Fetch-Site", "same-origin").Post(s.Path+"/commits", change).Want(t, http.StatusCreated)
	s.ana.With("Origin", "https://other.example").Put(s.File("b.txt"), "b").Want(t, http.StatusCreated)
}

func TestStoredPagesNeverRunAsOurOrigin(t *testing.T) {
	s := newScene(t)
	const page = `<html><svg xmlns="http://www.w3.org/2000/svg"><script>document.title = "ran"</script></svg>`
	for _, name := range []string{"a.html", "a.HTM", "a.xhtml", "a.svg", "a.xml", "a.js", "a.css", "bare"} {
		s.create(name, page)
		r := s.bob.Get(s.File(name)).Want(t, http.StatusOK)
		require.Equal(t, page, r.Text())
		require.Equal(t, "nosniff", r.Header.Get("X-Content-Type-Options"), name)
		require.Contains(t, strings.Split(r.Header.Get("Content-Security-Policy"), "; "), "sandbox", name)
		require.NotRegexp(t, "html|javascript|css", r.Header.Get("Content-Type"), name)
	}
}
