package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func expiry(t *testing.T, r tc.Response) time.Time {
	t.Helper()
	var lock struct{ Expires time.Time }
	r.Want(t, http.StatusOK).JSON(t, &lock)
	return lock.Expires
}

func TestClusterLockCrossesNodes(t *testing.T) {
	s := newScene(t)
	base := s.create("a.txt", "old")
	stream := s.bob.Events(t, s.Path+"/events")
	taken := s.lock(s.ana, "a.txt", "")
	require.WithinDuration(t, time.Now().Add(7*24*time.Hour), expiry(t, taken), time.Hour)
	require.Equal(t, []string{"main", s.ana.Name}, []string{taken.Field(t, "ref"), taken.Field(t, "owner")})
	require.Equal(t, s.ana.Name, stream.Next(t).Owner)

	s.writesNothing(func() {
		wantLocked(t, s.save(s.bob, "a.txt", base.ETag(), "bob"), s.ana)
		wantLocked(t, s.save(s.admin, "a.txt", "*", "admin"), s.ana)
		wantLocked(t, s.lock(s.bob, "a.txt", ""), s.ana)
		wantLocked(t, s.unlock(s.bob, "a.txt", ""), s.ana)
		wantProblem(t, s.save(s.ana, "a.txt", `"stale"`, "ana"), http.StatusPreconditionFailed)
		for _, ttl := range []string{"0", "-1", "1.5", "99999999999999999999"} {
			wantProblem(t, s.lock(s.ana, "a.txt", "?ttl="+ttl), http.StatusBadRequest)
		}
		wantProblem(t, s.lock(s.ana, "a.txt", "?ref=missing"), http.StatusNotFound)
	})
	require.WithinDuration(t, time.Now().Add(48*time.Hour), expiry(t, s.lock(s.ana.On(1), "a.txt", "?ttl=172800")), time.Hour)
	s.save(s.ana.On(1), "a.txt", base.ETag(), "ana").Want(t, http.StatusOK)
	s.wantLocks("a.txt")

	s.unlock(s.admin, "a.txt", "?force=true").Want(t, http.StatusNoContent)
	require.Equal(t, []string{"file.update a.txt", "lock.release a.txt"}, gist(stream.Take(t, 2)...))
	s.save(s.bob, "a.txt", "*", "bob").Want(t, http.StatusOK)
	require.Equal(t, "3", s.git("rev-list", "--count", "--all"), "a lock makes no commit")
}

func TestClusterLockExpiresByItself(t *testing.T) {
	s := newScene(t)
	streams := []*tc.Stream{s.ana.Events(t, s.Path+"/events"), s.bob.Events(t, s.Path+"/events")}
	expires := expiry(t, s.lock(s.ana, "a.txt", "?ttl=1"))
	for _, stream := range streams {
		events := stream.Take(t, 2)
		require.Equal(t, []string{"lock.acquire a.txt", "lock.expire a.txt"}, gist(events...))
		require.False(t, events[1].Time.Before(expires))
	}
	s.wantLocks()
	s.bob.Put(s.File("a.txt"), "bob").Want(t, http.StatusCreated)
	require.Equal(t, []string{"branch.create main"}, gist(streams[0].Next(t)), "the lock expired twice")
}

func TestLockRefusesIndirectWrites(t *testing.T) {
	s := newScene(t)
	first := s.seed(files{"d/a.txt": "old", "d/free.txt": "free", "b.txt": "b"})
	s.save(s.ana, "d/a.txt", "*", "new").Want(t, http.StatusOK)
	s.branch("side")
	s.lock(s.ana, "d/a.txt", "").Want(t, http.StatusOK)
	s.lock(s.ana, "d/a.txt", "?ref=side").Want(t, http.StatusOK)
	s.writesNothing(func() {
		for _, change := range []object{
			over("*", restore("d/a.txt", first)), over("*", restore("d", first)), over("*", move("b.txt", "d/a.txt")),
			over("*", duplicate("b.txt", "d/a.txt")), move("d/a.txt", "x"), move("d", "e"), remove("d"), remove("d/a.txt"),
		} {
			wantLocked(t, s.commit(s.bob, put("good.txt", "g"), change), s.ana)
		}
		wantLocked(t, s.bob.Delete(s.File("d")), s.ana)
		wantLocked(t, s.lock(s.bob, "d", ""), s.ana)
		wantLocked(t, s.bob.Delete(s.At("branches", "side")), s.ana)
		wantLocked(t, s.admin.Delete(s.Path), s.ana)
	})
	s.commit(s.bob, duplicate("d/a.txt", "copy.txt"), remove("d/free.txt"), put("d/a.txt.bak", "b")).Want(t, http.StatusCreated)
}

func TestWhatALockCovers(t *testing.T) {
	s := newScene(t)
	s.seed(files{"d/a.txt": "a"})
	s.branch("side")
	for path, query := range map[string]string{"d": "", "future.txt": "", "everywhere.txt": "?ref=*"} {
		s.lock(s.ana, path, query).Want(t, http.StatusOK)
	}
	for target, status := range map[string]int{
		"d/e/new.txt": 423, "future.txt": 423, "future.txt/x": 423, "everywhere.txt": 423, "everywhere.txt?ref=side": 423,
		"d2/new.txt": 201, "d/e/new.txt?ref=side": 201, "future.txt?ref=side": 201,
	} {
		s.bob.Put(s.Path+"/files/"+target, "bob").Want(t, status)
	}
	wantLocked(t, s.lock(s.bob, "d/a.txt", "?ref=*"), s.ana)

	s.lock(s.ana, "d", "?hold=tab").Want(t, http.StatusOK)
	s.unlock(s.ana, "d", "?hold=tab").Want(t, http.StatusNoContent)
	wantLocked(t, s.bob.Delete(s.File("d/a.txt")), s.ana)
}

func TestNoLockIsLeftBehind(t *testing.T) {
	s := newScene(t)
	for path, change := range map[string]object{
		"moved": move("moved", "elsewhere"), "deleted": remove("deleted"), "d/f": move("d", "e"), "g/f": remove("g"),
	} {
		s.create(path, "ana")
		s.lock(s.ana, path, "").Want(t, http.StatusOK)
		s.commit(s.ana, change).Want(t, http.StatusCreated)
		require.NotContains(t, s.bob.Get(s.Path+"/locks").Column(t, "locks", "path"), path)
		s.bob.Put(s.File(path), "bob").Want(t, http.StatusCreated)
	}
}

func TestMovedWhileOpen(t *testing.T) {
	s := newScene(t)
	opened := s.create("a.txt", "old").ETag()
	s.lock(s.ana, "a.txt", "?hold=tab").Want(t, http.StatusOK)
	stream := s.ana.Events(t, s.Path+"/events")
	wantLocked(t, s.commit(s.bob, move("a.txt", "bob.txt")), s.ana)
	s.commit(s.ana.On(1), move("a.txt", "b.txt")).Want(t, http.StatusCreated)
	require.ElementsMatch(t, []string{"file.move a.txt b.txt", "lock.release a.txt"}, gist(stream.Take(t, 2)...))

	wantProblem(t, s.save(s.ana, "a.txt", opened, "new"), http.StatusPreconditionFailed)
	s.save(s.ana, "b.txt", opened, "new").Want(t, http.StatusOK)
	s.wantTree("", "b.txt")
}
