package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestClusterDraftsCrossNodesAndFollowMoves(t *testing.T) {
	s := newScene(t)
	base := s.create("a.txt", "one\r\ntwo\r\nthree\r\n").Field(t, "id")
	draft := s.Path + "/drafts/tab"
	require.Empty(t, s.ana.On(1).Get(s.Path+"/drafts").Column(t, "drafts", "id"))
	s.writesNothing(func() {
		s.ana.Put(draft+"?path=a.txt&revision=10&base="+base, "ONE\r\ntwo\r\nthree\r\n").Want(t, http.StatusNoContent)
		s.ana.On(1).Put(draft+"?path=a.txt&revision=9&base="+base, "late").Want(t, http.StatusNoContent)
	})
	wantProblem(t, s.admin.Get(draft), http.StatusNotFound)
	require.Empty(t, s.bob.Get(s.Path+"/drafts").Column(t, "drafts", "id"))
	wantProblem(t, s.ana.Put(s.Path+"/drafts/a.b?path=a.txt", "x"), http.StatusBadRequest)

	s.commit(s.bob, move("a.txt", "d/b.txt")).Want(t, http.StatusCreated)
	theirs := s.save(s.bob, "d/b.txt", "*", "one\r\ntwo\r\nTHREE\r\n").Want(t, http.StatusOK)
	s.create("a.txt", "another file")
	require.Equal(t, []string{"tab"}, s.ana.On(1).Get(s.Path+"/drafts?path=d/b.txt").Column(t, "drafts", "id"))
	require.Empty(t, s.ana.Get(s.Path+"/drafts?path=a.txt").Column(t, "drafts", "id"))

	mine := s.ana.On(1).Get(draft).Want(t, http.StatusOK).Text()
	merged := s.ana.Post(s.At("merge", "d/b.txt")+"?base="+base, mine).Want(t, http.StatusOK)
	require.Equal(t, []string{"ONE\r\ntwo\r\nTHREE\r\n"}, merged.Column(t, "parts", "text"))
	require.Equal(t, theirs.Field(t, "id"), merged.Field(t, "id"))

	s.ana.Delete(draft+"?revision=9").Want(t, http.StatusNoContent)
	s.ana.On(1).Get(draft).Want(t, http.StatusOK)
	s.ana.Delete(draft).Want(t, http.StatusNoContent)
	wantProblem(t, s.ana.On(1).Get(draft), http.StatusNotFound)
}

func TestClusterHandsALockOver(t *testing.T) {
	s := newScene(t)
	cat := s.member("cat", "editor")
	asking, handing := s.At("lock-requests", "a.txt"), s.At("handovers", "a.txt")+"?to="
	s.lock(s.ana, "a.txt", "?hold=tab").Want(t, http.StatusOK)
	s.lock(s.ana, "a.txt", "?hold=download&ttl=forever").Want(t, http.StatusOK)
	stream := s.ana.Events(t, s.Path+"/events")
	require.Equal(t, s.ana.Name, s.bob.Post(asking+"?hold=mine&ttl=60", nil).Want(t, http.StatusOK).Field(t, "owner"))
	require.Equal(t, []string{"lock.request a.txt"}, gist(stream.Next(t)))
	cat.Post(asking, nil).Want(t, http.StatusOK)
	s.lock(s.ana, "a.txt", "?hold=tab&renew=true").Want(t, http.StatusOK)
	s.writesNothing(func() {
		wantProblem(t, cat.Post(handing+s.bob.Name, nil), http.StatusNotFound)
		wantProblem(t, s.bob.Post(handing+s.bob.Name, nil), http.StatusNotFound)
		wantProblem(t, s.ana.Post(handing+s.admin.Name, nil), http.StatusNotFound)
		cat.Delete(asking+"?user="+s.bob.Name).Want(t, http.StatusNoContent)
	})

	handed := s.ana.Post(handing+s.bob.Name, nil).Want(t, http.StatusOK)
	require.Equal(t, "mine", handed.Field(t, "hold"))
	require.Equal(t, []string{cat.Name}, handed.Column(t, "requests", "user"))
	wantLocked(t, s.ana.Put(s.File("a.txt"), "ana"), s.bob)

	wantProblem(t, s.lock(cat, "a.txt", "?force=true"), http.StatusForbidden)
	s.lock(s.admin, "a.txt", "?force=true").Want(t, http.StatusOK)
	require.Equal(t, []string{s.admin.Name}, s.bob.Get(api+"/locks").Column(t, "locks", "owner"))
	s.unlock(s.admin, "a.txt", "").Want(t, http.StatusNoContent)
	wantProblem(t, s.lock(s.bob, "a.txt", "?hold=mine&renew=true"), http.StatusNotFound)
}

func TestPresenceCrossesNodes(t *testing.T) {
	s := newScene(t)
	at := func(c tc.Client, tab, path string) string {
		var answer struct{ Users []string }
		c.Put(s.Path+"/presence/"+tab+"?path="+path, nil).Want(t, http.StatusOK).JSON(t, &answer)
		return strings.Join(answer.Users, " ")
	}
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		at(s.ana, "one", "a.txt")
		at(s.ana, "two", "a.txt")
		assert.Equal(t, s.ana.Name+" "+s.bob.Name, at(s.bob, "one", "a.txt"))
	})
	require.Equal(t, s.ana.Name, at(s.ana, "one", "b.txt"))
	s.ana.Delete(s.Path+"/presence/two").Want(t, http.StatusNoContent)
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) { assert.Equal(t, s.bob.Name, at(s.bob, "one", "a.txt")) })
}
