package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func (s *scene) wantRepos(names ...string) {
	s.t.Helper()
	for _, c := range s.everywhere() {
		require.ElementsMatch(s.t, names, c.Get(s.reposPath()).Column(s.t, "repos", "name"))
	}
}

func TestClusterRenamedRepositoryKeepsItsState(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "pelican")
	s.lock(s.ana, "a.txt", "").Want(t, http.StatusOK)
	s.wantHits("pelican", "a.txt")
	s.cluster.AddRepo(t, s.Tenant, "taken")
	wantProblem(t, s.admin.Patch(s.Path, object{"name": "taken"}), http.StatusConflict)
	wantProblem(t, s.admin.Patch(s.Path, object{"name": "../out"}), http.StatusBadRequest)

	before, stream, renamed := s.bob.Get(s.Path), s.bob.Events(t, s.Path+"/events"), s.at("renamed")
	s.admin.Patch(s.Path, object{"name": renamed.Name}).Want(t, http.StatusOK)
	wantProblem(t, s.bob.Put(s.File("b.txt"), "b"), http.StatusNotFound)
	s.wantRepos("renamed", "taken")
	stream.Rest(t)
	for _, field := range []string{"id", "epoch"} {
		require.Equal(t, before.Field(t, field), s.bob.Get(renamed.Path).Field(t, field))
	}
	wantLocked(t, renamed.save(s.bob, "a.txt", "*", "bob"), s.ana)
	renamed.wantHits("pelican", "a.txt")
	require.Equal(t, []string{"repo.rename loans"}, gist(s.bob.Events(t, renamed.Path+"/events?after=3").Next(t)))
	require.NoDirExists(t, s.Dir)
	renamed.fsck()
}

func TestClusterAdminChoosesTheDefaultBranch(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "a")
	s.branch("side")
	s.create("b.txt", "pelican")
	s.wantHits("pelican", "b.txt")
	s.writesNothing(func() {
		wantProblem(t, s.ana.Patch(s.Path, object{"default_branch": "side"}), http.StatusForbidden)
		wantProblem(t, s.admin.Patch(s.Path, object{"default_branch": "absent"}), http.StatusNotFound)
		wantProblem(t, s.admin.Patch(s.Path, object{"default_branch": "side", "name": "other"}), http.StatusBadRequest)
	})
	events := s.bob.Events(t, s.Path+"/events")
	require.Equal(t, "side", s.admin.Patch(s.Path, object{"default_branch": "side"}).Field(t, "default_branch"))
	wantProblem(t, s.bob.Get(s.File("b.txt")), http.StatusNotFound)
	require.Equal(t, []string{"branch.default side"}, gist(events.Next(t)))
	s.wantHits("pelican")
	w := s.checkOut(s.bob)
	require.Equal(t, "side", w.git("branch", "--show-current"))
	w.refused("Only an admin", "push", "origin", ":side")

	s.git("symbolic-ref", "HEAD", "refs/heads/main")
	require.Equal(t, []string{"branch.default main"}, gist(events.Next(t)))
	s.wantFile("b.txt", "pelican")
}

func TestClusterTrashRestoreAndPurge(t *testing.T) {
	s := newScene(t)
	trash := s.tenantPath() + "/trash"
	s.create("old.txt", "pelican")
	s.wantHits("pelican", "old.txt")
	old := s.bob.Get(s.Path)
	entry := trash + "/" + old.Field(t, "id")
	require.Empty(t, s.admin.On(1).Get(trash).Column(t, "repos", "name"))

	s.admin.Delete(s.Path).Want(t, http.StatusNoContent)
	wantProblem(t, s.bob.Get(s.File("old.txt")), http.StatusNotFound)
	s.wantRepos()
	require.Equal(t, []string{s.Name}, s.admin.On(1).Get(trash).Column(t, "repos", "name"))
	require.Equal(t, "0", search(t, s.bob, map[string][]string{"q": {"pelican"}}).Field(t, "total"))

	s.cluster.AddRepo(t, s.Tenant, s.Name)
	s.bob.Put(s.File("new.txt"), "heron").Want(t, http.StatusCreated)
	s.wantTree("", "new.txt")
	s.wantHits("pelican")
	wantProblem(t, s.bob.Get(s.Path+"/events?after=1&epoch="+old.Field(t, "epoch")), http.StatusGone)

	wantProblem(t, s.admin.Post(api+"/tenants/default/trash/"+old.Field(t, "id")+"/restore", nil), http.StatusNotFound)
	wantProblem(t, s.admin.On(1).Post(entry+"/restore", nil), http.StatusConflict)
	require.Equal(t, []string{s.Name}, s.admin.Get(trash).Column(t, "repos", "name"))
	s.admin.On(1).Post(entry+"/restore", object{"name": "back"}).Want(t, http.StatusOK)
	back := s.at("back")
	back.wantHits("pelican", "old.txt")
	back.create("more.txt", "m")
	back.fsck()

	s.admin.Delete(back.Path).Want(t, http.StatusNoContent)
	s.admin.On(1).Delete(entry).Want(t, http.StatusNoContent)
	require.Empty(t, s.admin.Get(trash).Column(t, "repos", "name"))
	wantProblem(t, s.admin.Post(entry+"/restore", object{"name": "back"}), http.StatusNotFound)
	s.wantRepos(s.Name)
}
