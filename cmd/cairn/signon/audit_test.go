package signon

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/tenant/audit"
)

func entries(t testcluster.T, c client, call string) (all []audit.Entry) {
	t.Helper()
	c.Get(api+call+"&export=json").Want(t, http.StatusOK).JSON(t, &all)
	return all
}

func summary(t testcluster.T, c client, call string) (lines []string) {
	t.Helper()
	for _, e := range entries(t, c, call) {
		lines = append(lines, strings.Join([]string{string(e.Kind), e.Action, e.Actor, e.Target}, " "))
	}
	return lines
}

func cairn(as client, args ...string) (string, error) {
	binary, err := testcluster.Binary()
	if err != nil {
		return "", err
	}
	cmd := exec.Command(binary, args...)
	cmd.Env = []string{"CAIRN_SERVER=" + as.URL(), "CAIRN_TOKEN=" + as.Token}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func aTenantsAdminsSeeTheirOwnTrail(t *testing.T) {
	t.Parallel()
	docs := addTenant(t, "ours")
	boss, ed := shared.AddUser(t, "boss", "ours", "admin"), shared.AddUser(t, "ed", "ours", "editor").On(1)
	outsider := shared.AddUser(t, "outsider", "default", "admin")
	shared.Admin.On(1).Patch(api+"/tenants/ours", object{"max_file_bytes": 1000}).Want(t, http.StatusOK)
	for _, path := range []string{"=1+1;=2.txt", "taken.txt", "lfs.bin"} {
		ed.Put(docs.At("locks", path), nil).Want(t, http.StatusOK)
	}
	boss.Delete(docs.At("locks", "=1+1;=2.txt")+"?force=true").Want(t, http.StatusNoContent)
	boss.Put(docs.At("locks", "taken.txt")+"?force=true", nil).Want(t, http.StatusOK)
	boss.Delete(docs.At("locks", "taken.txt")+"?force=true").Want(t, http.StatusNoContent) // their own by now
	const lfs = "/git/ours/docs.git/info/lfs/locks"
	boss.Post(lfs+"/"+boss.Get(lfs).Column(t, "locks", "id")[0]+"/unlock", object{"force": true}).Want(t, http.StatusOK)

	assert.Equal(t, []string{"unlock lock.break boss docs/lfs.bin", "unlock lock.break boss docs/taken.txt", "unlock lock.break boss docs/=1+1;=2.txt"},
		summary(t, boss.On(1), "/tenants/ours/audit?kind=unlock"), "they are on every node as soon as they have answered")
	assert.Equal(t, []string{"access member.add admin ed", "access member.add admin boss"}, summary(t, boss, "/tenants/ours/audit?action=member.add"))
	assert.Len(t, entries(t, boss, "/tenants/ours/audit?kind=policy&q=MAX+FILE+BYTES:+1000"), 1)

	boss.Put(api+"/tenants/ours/members/ed", object{"role": "viewer"}).Want(t, http.StatusOK)
	assert.Equal(t, "role: viewer (was editor)", entries(t, boss, "/tenants/ours/audit?action=member.update")[0].Detail)
	boss.Put(docs.Path+"/roles/users/ed", object{"role": "editor"}).Want(t, http.StatusOK)
	for _, e := range entries(t, boss.On(1), "/tenants/ours/audit?") {
		assert.Equal(t, "127.0.0.1", e.Address, e.Action)
	}

	outsider.Get(api+"/tenants/ours/audit").Want(t, http.StatusNotFound)
	boss.Get(api+"/audit").Want(t, http.StatusForbidden)
	ed.Get(api+"/tenants/ours/audit").Want(t, http.StatusForbidden)
	const call = " GET /api/v1/tenants/ours/audit"
	testcluster.Within(t, time.Minute, func(t *assert.CollectT) {
		assert.ElementsMatch(t, []string{"refusal forbidden ed" + call, "refusal no_access outsider" + call}, summary(t, shared.Admin, "/audit?kind=refusal&tenant=ours"))
		assert.Equal(t, []string{"refusal forbidden ed" + call}, summary(t, boss, "/tenants/ours/audit?kind=refusal"))
	})
	assert.Empty(t, entries(t, boss, "/tenants/ours/audit?q=outsider"))
	assert.Empty(t, entries(t, boss, "/tenants/ours/audit?tenant=default"))

	exported := must(cairn(boss, "audit", "ours", "--kind", "unlock", "--export", "csv"))(t)
	rows := must(csv.NewReader(strings.NewReader(exported)).ReadAll())(t)
	assert.Equal(t, []string{"\ufefftime", "docs/=1+1;'=2.txt"}, []string{rows[0][0], rows[3][5]})
	assert.Regexp(t, `^TIME .*\n.* lock.break .* docs/lfs.bin +owner: ed.*\n$`, must(cairn(boss, "audit", "ours", "--actor", "boss", "--find", "owner", "-n", "1"))(t))
}

func aNewTenantOfAnOldNameInheritsNoTrail(t *testing.T) {
	t.Parallel()
	const tenant = api + "/tenants/heir"
	docs, guest := addTenant(t, "heir"), shared.AddUser(t, "guest", "", "")
	shared.Admin.Put(docs.Path+"/roles/users/guest", object{"role": "editor"}).Want(t, http.StatusOK)
	assert.Contains(t, entries(t, shared.Admin, "/tenants/heir/audit?q=guest")[0].Detail, "editor of docs")
	shared.Admin.Patch(tenant, object{"max_retained_bytes": 1}).Want(t, http.StatusOK)
	guest.Put(docs.File("a.txt"), "too much").Want(t, http.StatusInsufficientStorage)
	shared.Admin.Patch(tenant, object{"state": "suspended"}).Want(t, http.StatusOK)
	guest.Get(docs.Path).Want(t, http.StatusServiceUnavailable)
	assert.ElementsMatch(t, []string{"refusal tenant_suspended guest GET " + docs.Path, "refusal tenant_storage_quota_exceeded guest PUT " + docs.File("a.txt")},
		summary(t, shared.Admin, "/tenants/heir/audit?kind=refusal"))

	trail := shared.Path(".cairn", "audit", shared.Admin.Get(tenant).Field(t, "id"))
	require.DirExists(t, trail)
	require.Less(t, shared.Admin.Delete(tenant).Status, 300)
	require.Less(t, shared.Admin.Post(tenant+"/erase", nil).Status, 300)
	testcluster.Within(t, time.Minute, func(t *assert.CollectT) {
		shared.Admin.Post(api+"/tenants", object{"name": "heir"}).Want(t, http.StatusCreated)
	})
	assert.NoDirExists(t, trail)
	assert.Equal(t, []string{"policy tenant.create admin heir"}, summary(t, shared.Admin, "/tenants/heir/audit?"))
	assert.Len(t, entries(t, shared.Admin, "/audit?tenant=heir&kind=refusal"), 2, "the operators keep theirs")
}

func signInsAndTheirFailuresAreAudited(t *testing.T) {
	t.Parallel()
	shared.Admin.Post(api+"/users", object{"name": "pat", "password": "the right one"}).Want(t, http.StatusCreated)
	try := func(name, password string) testcluster.Response {
		return shared.Anonymous().Post(api+"/session", object{"name": name, "password": password})
	}
	try("the right one", "pat").Want(t, http.StatusUnauthorized)
	try("pat", "a wrong one").Want(t, http.StatusUnauthorized)
	try("pat", "the right one").Want(t, http.StatusOK)
	shared.Admin.Post(api+"/users/pat/invitation", nil).Want(t, http.StatusCreated)
	signOn(t, person{Login: "sam", Groups: []string{"night shift"}})

	assert.Equal(t, []string{"sign-in sign-in.password pat ", "sign-in unauthenticated pat POST /api/v1/session"}, summary(t, shared.Admin, "/audit?actor=pat"))
	assert.Contains(t, summary(t, shared.Admin, "/audit?action=invitation.create"), "access invitation.create admin pat")
	assert.Equal(t, "127.0.0.1", entries(t, shared.Admin.On(1), "/audit?actor=sam&action=sign-in.sso")[0].Address)
	assert.Equal(t, []string{"access claims.update cairn sam"}, summary(t, shared.Admin, "/audit?q=night+shift"))
	assert.Empty(t, entries(t, shared.Admin, "/audit?q=right+one"), "a password in the name's field")
}

func TestTheTrailOutlivesNodesAndIsBackedUp(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	viewer := c.AddUser(t, "vi", "default", "viewer")
	c.AddRepo(t, "default", "docs")
	const refusals = 300
	for i := range refusals {
		viewer.Put(fmt.Sprint(api, "/repos/default/docs/files/", i), "x").Want(t, http.StatusForbidden)
	}
	require.NoError(t, c.Nodes[0].Restart())
	c.Admin.Delete(api+"/tenants/default/members/vi").Want(t, http.StatusNoContent)
	c.Nodes[0].Kill()
	require.NoError(t, c.Nodes[0].Start())
	assert.Len(t, entries(t, c.Admin, "/audit?action=member.remove"), 1)
	written, count := entries(t, c.Admin, "/tenants/default/audit?actor=vi"), 0
	for _, e := range written {
		count += e.Count
	}
	assert.Equal(t, refusals, count)
	assert.Less(t, len(written), refusals/4)

	backup := filepath.Join(t.TempDir(), "backup")
	must(cairn(c.Admin, "backup", "--git-dir", c.Path(), backup))(t)
	files := must(filepath.Glob(c.Path(".cairn", "audit", "all", "*")))(t)
	assert.Len(t, must(filepath.Glob(backup+"/data/.cairn/audit/all/*"))(t), len(files))
	must(cairn(c.Admin, "verify", "--git-dir", c.Path()))(t)
	require.NoError(t, os.WriteFile(files[0], []byte(strings.Replace(string(must(os.ReadFile(files[0]))(t)), "admin", "other", 1)), 0o600))
	out, err := cairn(c.Admin, "verify", "--git-dir", c.Path())
	require.Error(t, err)
	assert.Contains(t, out, "audit/all/"+filepath.Base(files[0]))
}
