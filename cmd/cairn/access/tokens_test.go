package access

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestATokenReachesNoFurtherThanItsScope(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "scopes")
	// The operator has the most to lose.
	token := func(scope string) tc.Client {
		c, _ := p.token(cluster.Admin, tc.Object{"scope": scope})
		return c.On(1)
	}
	read, write, admin := token("read"), token("write"), token("admin")
	link := read.Post(p.open.At("office-links", "a.txt"), nil).Want(t, http.StatusCreated).Field(t, "url")
	link = officePath(link)

	p.ok(read.Get(p.open.File("a.txt")), read.Get(tc.API+"/session"), read.Get(tc.API+"/users/admin/tenants"), cluster.Anonymous().Get(link))
	p.refused(http.StatusForbidden, read.Put(p.open.File("b"), "1"), read.Post(p.open.At("comments", "a.txt"), `{"text":"A viewer may."}`),
		read.Put(davPath(p.open)+"/b", "1"), read.Put(p.path+"/subscriptions/s", `{"topics":["cairn.>"]}`), cluster.Anonymous().Put(link, "new"))
	assert.Contains(t, read.Put(p.open.File("b"), "1").Field(t, "detail"), "scope read")
	assert.False(t, p.pushes(read, p.open))

	p.ok(write.Put(p.open.File("b"), "1"))
	assert.True(t, p.pushes(write, p.open))
	p.refused(http.StatusForbidden, write.Delete(p.open.Path), write.Put(p.path+"/members/admin", `{"role":"admin"}`))
	p.ok(admin.Put(p.path+"/members/admin", `{"role":"viewer"}`))

	for _, c := range []tc.Client{read, write, admin} {
		p.refused(http.StatusForbidden, c.Post(tc.API+"/users/admin/tokens", `{"name":"wider"}`), c.Get(tc.API+"/users/admin/tokens"),
			c.Put(tc.API+"/users/admin/password", `{"password":"a new password"}`), c.Post(tc.API+"/users/admin/invitation", nil),
			c.Patch(tc.API+"/users/admin", `{"email":"a@example.com"}`), c.Get(tc.API+"/users"), c.Patch(p.path, `{"max_file_bytes":1}`),
			c.Put(tc.API+"/maintenance", `{"read_only":false}`), c.Get(tc.API+"/cluster/events"))
	}
}

func TestATokenForOneRepositoryFollowsItAndItsUsersRole(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "only")
	ana := p.user("ana", "editor")
	narrow, _ := p.token(ana, tc.Object{"tenant": "only", "repo": "open"})
	p.ok(cluster.Admin.Patch(p.open.Path, `{"name":"moved"}`), cluster.Admin.Patch(p.closed.Path, `{"name":"open"}`))
	moved := cluster.Repo("only", "moved")
	assert.Equal(t, []string{"moved"}, p.reposOf(narrow))
	p.ok(narrow.Put(moved.File("b"), "1"), cluster.Admin.Put(p.path+"/members/"+ana.Name, `{"role":"viewer"}`))
	p.refused(http.StatusForbidden, narrow.Put(moved.File("c"), "1"))

	tokens := tc.API + "/users/" + ana.Name + "/tokens"
	for _, terms := range []string{`"scope":"root"`, `"repo":"open"`, `"scope":"all","tenant":"only"`, `"expires":"2001-01-01T00:00:00Z"`, `"expires":"soon"`} {
		p.refused(http.StatusBadRequest, ana.Post(tokens, `{"name":"x",`+terms+`}`))
	}
	p.refused(http.StatusNotFound, ana.Post(tokens, `{"name":"x","tenant":"default"}`), ana.Post(tokens, `{"name":"x","tenant":"only","repo":"none"}`))
}

func TestATokenThatExpiresLeavesNoLongerOneBehind(t *testing.T) {
	t.Parallel()
	p, end := newPlace(t, "brief"), time.Now().Add(time.Hour)
	brief, _ := p.token(p.user("ana", "editor"), tc.Object{"expires": end})
	ana := tc.API + "/users/" + brief.Name
	p.refused(http.StatusForbidden, brief.Post(ana+"/tokens", `{"name":"x"}`), brief.Post(ana+"/tokens", tc.Object{"name": "x", "expires": end.Add(time.Second)}),
		brief.Put(ana+"/password", `{"password":"a new password"}`))
	p.ok(brief.Post(ana+"/tokens", tc.Object{"name": "x", "expires": end}))
}
