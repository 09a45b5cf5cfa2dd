package cells_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/cmd/internal/testidp"
)

func TestAcrossCellsAUserIsTheirIdentity(t *testing.T) {
	t.Parallel()
	provider, err := testidp.Start()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, provider.Close()) })
	w := newWorld(t, provider.Flags()...)
	front, err := url.Parse(w.eu.Nodes[0].URL)
	require.NoError(t, err)
	require.NoError(t, provider.Allow(front.String()))
	near, far, secret := addTenant(t, w.eu, "acme"), addTenant(t, w.us, "globex"), addTenant(t, w.us, "initech")
	w.us.AddUser(t, "zoe", "initech", "admin") // someone else
	w.us.Admin.Put(tc.API+"/tenants/globex/groups/staff", tc.Object{"role": "editor", "claims": []string{"staff"}}).Want(t, http.StatusOK)

	// The provider's answer reaches a node of the other cell, as behind one balancer.
	signOn := func(groups ...string) tc.Client {
		require.NoError(t, provider.Set(testidp.Person{Login: "zoe", Groups: groups}))
		browser := testidp.NewBrowser()
		request, err := testidp.Follow(browser, front.String()+"/sso/start")
		require.NoError(t, err)
		callback, err := provider.Authorize(request, "zoe")
		require.NoError(t, err)
		_, err = testidp.Follow(browser, w.us.Nodes[0].URL+callback.RequestURI())
		require.NoError(t, err)
		cookies := browser.Jar.Cookies(front)
		require.Len(t, cookies, 1)
		return w.eu.Anonymous().With("Cookie", cookies[0].String())
	}
	zoe := signOn("staff")
	w.eu.Admin.Put(tc.API+"/tenants/acme/members/zoe", tc.Object{"role": "viewer"}).Want(t, http.StatusOK)
	for _, there := range w.everywhere(zoe) {
		assert.Equal(t, []string{"eu", "us"}, there.Get(tc.API+"/users/zoe/tenants").Column(t, "tenants", "cell"))
		there.Get(near.File("a.txt")).Want(t, http.StatusOK)
		there.Get(far.File("a.txt")).Want(t, http.StatusOK)
		forbidden, unknown := there.Get(secret.File("a.txt")).Want(t, http.StatusNotFound), there.Get(tc.API+"/tenants/nobody")
		assert.Equal(t, strings.ReplaceAll(unknown.Text(), "nobody", "initech"), forbidden.Text())
	}
	zoe.Put(far.File("b.txt"), "x").Want(t, http.StatusCreated)
	assert.Equal(t, "zoe-2", zoe.With("Cairn-Cell", "us").Get(tc.API+"/session").Field(t, "name"))

	// A token keeps its scope in the other cell, and its streams there end with it.
	made := zoe.Post(tc.API+"/users/zoe/tokens", tc.Object{"name": "reader", "scope": "read"}).Want(t, http.StatusCreated)
	reader := w.eu.Anonymous().On(1)
	reader.Token = made.Field(t, "token")
	reader.Put(far.File("c.txt"), "x").Want(t, http.StatusForbidden)
	reader.Post(far.At("office-links", "a.txt"), nil).Want(t, http.StatusForbidden)
	stream := reader.Events(t, far.Path+"/events")
	zoe.Put(far.File("c.txt"), "x").Want(t, http.StatusCreated)
	assert.Equal(t, "c.txt", stream.Next(t).Path)
	zoe.Delete(tc.API+"/users/zoe/tokens/"+made.Field(t, "id")).Want(t, http.StatusNoContent)
	assert.Empty(t, stream.Rest(t))

	// What an operator can make in her name holds in that operator's cell alone.
	const account, password = tc.API + "/users/zoe", "the operator knows this"
	tokenFrom := func(maker tc.Client, user string) tc.Client {
		holder := w.eu.Anonymous()
		holder.Token = maker.Post(tc.API+"/users/"+user+"/tokens", tc.Object{"name": "more"}).Want(t, http.StatusCreated).Field(t, "token")
		return holder
	}
	tokenFrom(tokenFrom(zoe, "zoe"), "zoe").Get(far.File("a.txt")).Want(t, http.StatusOK)
	issued := tokenFrom(w.eu.Admin, "zoe")
	w.eu.Admin.Put(account+"/password", tc.Object{"password": password}).Want(t, http.StatusNoContent)
	typed := w.eu.Anonymous().With("Cookie", cookieOf(t, w.eu.Anonymous().Post(tc.API+"/session", tc.Object{"name": "zoe", "password": password})))
	for _, unproven := range []tc.Client{issued, tokenFrom(issued, "zoe"), typed, tokenFrom(typed, "zoe")} {
		unproven.Get(near.File("a.txt")).Want(t, http.StatusOK)
		assert.Equal(t, http.StatusNotFound, unproven.Get(far.File("a.txt")).Status)
		assert.Equal(t, []string{"eu"}, unproven.Get(account+"/tenants").Column(t, "tenants", "cell"))
	}
	subject := struct{ Identity struct{ Subject string } }{}
	issued.Get(tc.API+"/session").JSON(t, &subject)
	w.eu.Admin.Put(tc.API+"/users/admin/identity", tc.Object{"subject": subject.Identity.Subject}).Want(t, http.StatusOK)
	assert.Equal(t, http.StatusNotFound, w.eu.Admin.Get(far.File("a.txt")).Status)
	w.eu.Admin.Put(account+"/identity", tc.Object{"subject": subject.Identity.Subject}).Want(t, http.StatusOK)
	zoe = signOn("staff")

	w.us.Admin.Patch(tc.API+"/tenants/globex", tc.Object{"state": "suspended"}).Want(t, http.StatusOK)
	assert.Equal(t, []string{"active", "suspended"}, zoe.Get(tc.API+"/users/zoe/tenants").Column(t, "tenants", "state"))
	zoe.Get(far.File("a.txt")).Want(t, http.StatusServiceUnavailable)
	w.us.Admin.Patch(tc.API+"/tenants/globex", tc.Object{"state": "active"}).Want(t, http.StatusOK)

	// A session outlasts its tenant's move, and a group that the provider takes away goes in every cell.
	tc.NewShell(t).Must(w.moveArgs("acme", "--settle", "0")...)
	eventually(t, func(t *assert.CollectT) { zoe.Get(near.File("a.txt")).Want(t, http.StatusOK) })
	assert.Equal(t, []string{"zoe-2"}, zoe.Get(tc.API+"/tenants/acme/members").Column(t, "members", "name"))
	signOn("others").Get(far.File("a.txt")).Want(t, http.StatusNotFound)

	// Only a member learns of an outage.
	for _, n := range w.us.Nodes {
		n.Kill()
	}
	zoe.Get(near.File("a.txt")).Want(t, http.StatusServiceUnavailable)
	zoe.Get(secret.File("a.txt")).Want(t, http.StatusNotFound)
}
