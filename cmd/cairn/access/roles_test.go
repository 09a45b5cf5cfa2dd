package access

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestAGuestHasOneRepositoryAtEveryDoor(t *testing.T) {
	t.Parallel()
	p, admin := newPlace(t, "doors"), cluster.Admin
	gus := p.user("gus", "")
	p.ok(admin.Put(p.open.At("locks", "l"), nil), admin.Put(p.closed.At("locks", "l"), nil), admin.Patch(p.path, `{"max_file_bytes":7654321}`))
	p.grant(p.open, gus, "viewer")

	tenants := gus.Get(tc.API + "/users/" + gus.Name + "/tenants")
	assert.Equal(t, []string{"guest"}, tenants.Column(t, "tenants", "role"))
	assert.NotContains(t, tenants.Text(), "7654321")
	assert.Equal(t, []string{"open"}, p.reposOf(gus))
	assert.Equal(t, []string{"doors/open"}, gus.Get(tc.API+"/locks").Column(t, "locks", "repo"))
	found := gus.Get(tc.API + "/search?q=word")
	assert.Equal(t, []string{"doors/open"}, found.Column(t, "hits", "repo"))
	assert.Equal(t, "1", found.Field(t, "total"))
	assert.Contains(t, gus.Get(p.open.Path+"/activity").Column(t, "events", "path"), "a.txt")
	assert.Equal(t, "word open", gus.Get(davPath(p.open)+"/a.txt").Text())
	p.refused(http.StatusForbidden, gus.Put(p.open.File("b"), "1"), gus.Put(davPath(p.open)+"/b", "1"), gus.Put(davPath(p.open)+"@main/b", "1"))
	p.refused(http.StatusNotFound, gus.Get(davPath(p.closed)+"@main/a.txt"))
	assert.False(t, p.pushes(gus, p.open))

	events := gus.Events(t, p.open.Path+"/events")
	p.grant(p.open, gus, "editor")
	link := gus.Post(p.open.At("office-links", "a.txt"), nil).Want(t, http.StatusCreated).Field(t, "url")
	p.ok(gus.Put(p.open.File("b"), "1"), gus.Put(davPath(p.open)+"/c", "1"), cluster.Anonymous().Put(officePath(link), "new"))
	assert.Equal(t, "b", events.Next(t).Path)
	assert.True(t, p.pushes(gus, p.open))
	p.refused(http.StatusForbidden, gus.Delete(p.open.At("locks", "l")+"?force=true"), gus.Get(p.open.Path+"/roles"))

	p.grant(p.open, gus, "admin")
	p.ok(admin.Put(p.path+"/groups/staff", nil), gus.Delete(p.open.At("locks", "l")+"?force=true"), gus.Put(p.open.Path+"/roles/users/admin", `{"role":"viewer"}`))
	// Each of these would tell of other names in the tenant, or reach its trash.
	p.refused(http.StatusForbidden, gus.Patch(p.open.Path, `{"name":"closed"}`), gus.Delete(p.open.Path),
		gus.Put(p.open.Path+"/roles/groups/staff", `{"role":"viewer"}`), gus.Put(p.open.Path+"/roles/groups/none", `{"role":"viewer"}`))

	p.ok(admin.Patch(p.path, `{"state":"suspended"}`))
	p.refused(http.StatusServiceUnavailable, gus.Get(p.open.File("a.txt")))
}

func TestARoleGoesWithItsRepositoryAndNotWithTheName(t *testing.T) {
	t.Parallel()
	p, admin := newPlace(t, "names"), cluster.Admin
	gus, moved := p.user("gus", ""), cluster.Repo("names", "moved")
	p.grant(p.open, gus, "viewer")
	p.ok(admin.Patch(p.open.Path, `{"name":"moved"}`), admin.Patch(p.closed.Path, `{"name":"open"}`))
	require.Equal(t, []string{"moved"}, p.reposOf(gus))
	p.refused(http.StatusNotFound, gus.Get(p.open.File("a.txt")))

	trashed := p.path + "/trash/" + gus.Get(moved.Path).Field(t, "id")
	p.ok(admin.Delete(moved.Path))
	cluster.AddRepo(t, "names", "moved")
	require.Empty(t, p.reposOf(gus))
	p.ok(admin.Post(trashed+"/restore", `{"name":"back"}`))
	require.Equal(t, []string{"back"}, p.reposOf(gus))
	require.Equal(t, []string{"back"}, admin.Get(p.path+"/roles").Column(t, "roles", "repo"))

	p.ok(admin.Delete(cluster.Repo("names", "back").Path), admin.Delete(trashed))
	require.Empty(t, gus.Get(tc.API+"/users/"+gus.Name+"/tenants").Column(t, "tenants", "name"))
}

func TestGroupsAndRolesFromTheCommandLine(t *testing.T) {
	t.Parallel()
	p, sh := newPlace(t, "shell"), cluster.Admin.Shell(t)
	ana, ben := p.user("ana", ""), p.user("ben", "")
	sh.Must("groups", "set", "shell", "risk", "--members", ana.Name, "--claim", "cn=risk,dc=example")
	sh.Must("groups", "join", "shell", "risk", ben.Name)
	sh.Must("roles", "set", "shell/open", "@risk", "editor")
	require.Equal(t, []string{"open"}, p.reposOf(ben))
	assert.Regexp(t, `open +@risk +editor`, sh.Must("roles", "ls", "shell"))
	assert.Regexp(t, `@risk +editor`, sh.Must("roles", "ls", "shell/open"))

	sh.Must("groups", "set", "shell", "risk", "--role", "viewer")
	assert.Regexp(t, `risk +viewer +shell-ana,shell-ben +cn=risk,dc=example`, sh.Must("groups", "ls", "shell"))
	assert.Equal(t, []string{"viewer", "editor"}, ana.Get(tc.API+"/repos/shell").Column(t, "repos", "role"))
	sh.Must("groups", "leave", "shell", "risk", ben.Name)
	p.refused(http.StatusNotFound, ben.Get(p.open.Path))
	sh.Must("groups", "set", "shell", "risk", "--role", "none", "--claim", "", "--members", "")
	assert.Regexp(t, `risk +none\s*$`, sh.Must("groups", "ls", "shell"))
	sh.Must("roles", "rm", "shell/open", "@risk")
	sh.Run("roles", "rm", "shell/open", "@risk").Want(4, "no role")
	sh.Run("roles", "set", "shell/open", ana.Name, "guest").Want(2, "not a role")
	sh.Run("groups", "join", "shell", "risk", "nobody").Want(4, "no user")
	sh.Run("groups", "set", "shell", "RISK").Want(5, "already")
	sh.Must("groups", "rm", "shell", "risk")

	p.grant(p.open, ana, "viewer")
	sh.Must("tokens", "add", "reader", "--user", ana.Name, "--scope", "read", "--only", "shell/open", "--expires", "90d")
	assert.Regexp(t, `read +shell/open +\d.*reader`, sh.Must("tokens", "ls", "--user", ana.Name))
	sh.Run("tokens", "add", "x", "--expires", "soon").Want(2, "90d")
	sh.Run("tokens", "add", "x", "--only", "").Want(2, "empty")
}
