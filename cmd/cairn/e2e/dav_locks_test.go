package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestClusterDAVTokenIsGoodOnEveryNode(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "old")
	d, bob := s.drive(s.ana), s.drive(s.bob)
	token := d.with("Timeout", "Second-60").lock("a.txt")
	require.Contains(t, d.on(1).holding(token).with("Timeout", "Second-600").do("LOCK", "a.txt", nil).Want(t, http.StatusOK).Text(), "Second-600")
	require.Equal(t, []string{"webdav"}, s.bob.Get(s.Path+"/locks").Column(t, "locks", "door"))
	own, seen := d.on(1).stat("a.txt").Locks[0], bob.stat("a.txt").Locks[0]
	require.Equal(t, token, "<"+own.Token+">")
	require.Contains(t, own.Owner.XML, `PC\me`)
	require.Equal(t, s.ana.Name, seen.Owner.XML)
	s.writesNothing(func() {
		for _, r := range []tc.Response{d.put("a.txt", "no token"), bob.holding(token).put("a.txt", "not his"), s.save(s.bob, "a.txt", "*", "x"), s.lock(s.bob, "a.txt", "")} {
			wantLocked(t, r, s.ana)
		}
		wantProblem(t, bob.unlock("a.txt", token), http.StatusForbidden)
		wantProblem(t, bob.holding(token).do("LOCK", "a.txt", nil), http.StatusForbidden)
		wantProblem(t, d.unlock("b.txt", token), http.StatusConflict)
	})
	s.save(s.ana, "a.txt", "*", "her other door").Want(t, http.StatusOK)
	d.on(1).holding(token).put("a.txt", "new").Want(t, http.StatusNoContent)
	d.unlock("a.txt", token).Want(t, http.StatusNoContent)
	s.wantLocks()
	wantProblem(t, d.on(1).holding(token).put("a.txt", "late"), http.StatusPreconditionFailed)
	wantProblem(t, d.on(1).holding(token).do("LOCK", "a.txt", nil), http.StatusPreconditionFailed)
	s.wantFile("a.txt", "new")
}

func TestClusterDAVShowsLocksOfOtherDoors(t *testing.T) {
	s := newScene(t)
	s.create("d/a.txt", "a")
	s.lock(s.ana, "d", "?ttl=forever&door=web").Want(t, http.StatusOK)
	d, bob := s.drive(s.ana), s.drive(s.bob)
	lock := bob.stat("d/a.txt").Locks[0]
	require.Equal(t, []string{s.ana.Name, "", "Infinite", d.url("d/")}, []string{lock.Owner.XML, lock.Token, lock.Timeout, lock.Root})
	for _, r := range []tc.Response{bob.tryLock("d/a.txt", "shared"), bob.put("d/b.txt", "b"), bob.put("d/._b", "b"), bob.colour("d/a.txt", "red")} {
		require.Equal(t, s.ana.Name, wantProblem(t, r, http.StatusLocked).Field(t, "owner"))
	}
	d.put("d/a.txt", "needs no token").Want(t, http.StatusNoContent)
	d.unlock("d/a.txt", d.lock("d/a.txt")).Want(t, http.StatusNoContent)
	s.wantLocks("d")
}

func TestClusterDAVSharedAndShallowLocks(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a", "d/b.txt": "b", "d/e/c.txt": "c"})
	d, bob := s.drive(s.ana), s.drive(s.bob)
	d.tryLock("a.txt", "shared").Want(t, http.StatusOK)
	wantLocked(t, bob.put("a.txt", "x"), s.ana)
	wantLocked(t, bob.tryLock("a.txt", "exclusive"), s.ana)
	bob.holding(bob.tryLock("a.txt", "shared").Want(t, http.StatusOK).Header.Get("Lock-Token")).put("a.txt", "x").Want(t, http.StatusNoContent)
	require.Len(t, d.stat("a.txt").Locks, 2)

	token := d.with("Depth", "0").lock("d")
	for _, r := range []tc.Response{bob.put("d/new", "x"), bob.remove("d/b.txt"), bob.move("d/e", "e"), bob.colour("d", "red"), bob.tryLock("d/new", "exclusive")} {
		wantLocked(t, r, s.ana)
	}
	require.Empty(t, bob.stat("d/b.txt").Locks)
	bob.put("d/e/c.txt", "x").Want(t, http.StatusNoContent)
	bob.holding(bob.lock("d/b.txt")).put("d/b.txt", "x").Want(t, http.StatusNoContent)
	d.with("If", "<"+d.url("d/")+"> ("+token+")").put("d/new", "x").Want(t, http.StatusCreated)
	d.unlock("d", token).Want(t, http.StatusNoContent)
	wantLocked(t, d.tryLock("d", "exclusive"), s.bob)
	d.with("Depth", "0").lock("d")
}

func TestClusterDAVLockOfAMissingNameMakesNoCommit(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "kept")
	d := s.drive(s.ana)
	d.tryLock("a.txt", "exclusive").Want(t, http.StatusOK)
	d.wantBytes("a.txt", "kept")
	token := d.tryLock("new.txt", "exclusive").Want(t, http.StatusCreated).Header.Get("Lock-Token")
	d.wantNames("", "a.txt", "new.txt")
	d.wantBytes("new.txt", "")
	s.wantTree("", "a.txt")
	d.unlock("new.txt", token).Want(t, http.StatusNoContent)
	d.wantNames("", "a.txt")

	held := d.holding(d.lock("new.txt"))
	held.colour("new.txt", "red").Want(t, http.StatusMultiStatus)
	held.put("new.txt", "first").Want(t, http.StatusCreated)
	require.Equal(t, "red", d.stat("new.txt").Colour)
	held.move("new.txt", "b.txt").Want(t, http.StatusCreated)
	s.wantLocks("a.txt")
	require.Equal(t, []string{"Create a.txt", "Create new.txt", "Move new.txt to b.txt"}, s.subjects())
}

func TestClusterOfficeLinkReachesOneFile(t *testing.T) {
	s := newScene(t)
	s.seed(files{"d/long name.docx": "old", "d/secret.txt": "s", "d/real.tmp": "s", "top.txt": "s"})
	own := s.drive(s.ana)
	own.put("d/~$secret.txt", "s").Want(t, http.StatusCreated)
	own.lock("d/secret.txt")
	own.put("d/other.tmp", "s").Want(t, http.StatusCreated)
	link, address := s.officeLink(s.ana, "d/long name.docx")
	require.Equal(t, s.ana.URL()+link.url("long name.docx"), address)
	link.wantNames("", "long name.docx")
	s.writesNothing(func() {
		for _, name := range []string{"secret.txt", "real.tmp", "other.tmp", "~$secret.txt", "new.txt", "long name.docx/in"} {
			wantProblem(t, link.get(name), http.StatusNotFound)
			wantProblem(t, link.copy(name, "t.tmp"), http.StatusNotFound)
			wantProblem(t, link.remove(name), http.StatusNotFound)
			for _, r := range []tc.Response{link.put(name, "x"), link.move("long name.docx", name), link.tryLock(name, "shared"), link.mkcol(name)} {
				wantProblem(t, r, http.StatusForbidden)
			}
		}
		for _, r := range []tc.Response{link.remove(""), link.copy("", "t.tmp"), link.tryLock("", "shared"), link.colour("", "red"), link.mkcol("t.tmp")} {
			wantProblem(t, r, http.StatusForbidden)
		}
		wantProblem(t, link.Get(link.root+"/../top.txt"), http.StatusBadRequest)
		wantProblem(t, link.with("Destination", own.url("copy")).do("COPY", "long name.docx", nil), http.StatusBadGateway)
		cookie := cookieOf(t, signInAs(s, s.bob)).Name + "=" + strings.TrimPrefix(link.root, "/office/")
		wantProblem(t, link.With("Cookie", cookie).Get(s.File("top.txt")), http.StatusUnauthorized)
	})
	s.saveLikeOffice(link, "long name.docx", "~$ng name.docx", "t1.tmp", "t2.tmp", "new")
	s.wantFile("d/long name.docx", "new")
	require.Equal(t, s.ana.Name, strings.TrimSpace(s.git("log", "-1", "--format=%cn", "main")))

	viewed, _ := s.officeLink(s.member("vic", "viewer"), "top.txt")
	viewed.wantNames("", "top.txt")
	viewed.wantBytes("top.txt", "s")
	wantProblem(t, viewed.put("top.txt", "x"), http.StatusForbidden)
	wantProblem(t, s.ana.Post(s.At("office-links", "d"), nil), http.StatusConflict)
}

func signInAs(s *scene, user tc.Client) tc.Response {
	link := s.admin.Post(api+"/users/"+user.Name+"/invitation", nil).Field(s.t, "link")
	return accept(s.cluster.Anonymous(), link, password).Want(s.t, http.StatusOK)
}

func TestOfficeLinkEndsWithAccessAndIsNeverLogged(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{Args: []string{"--log-level", "debug"}}))
	s.create("a.docx", "a")
	var secrets []string
	for _, end := range []func(user tc.Client) tc.Response{
		func(user tc.Client) tc.Response { return s.admin.Delete(s.tenantPath() + "/members/" + user.Name) },
		func(user tc.Client) tc.Response {
			return s.admin.Patch(api+"/users/"+user.Name, object{"disabled": true})
		},
		func(user tc.Client) tc.Response { return signInAs(s, user) },
		func(user tc.Client) tc.Response {
			tokens := api + "/users/" + user.Name + "/tokens"
			return user.Delete(tokens + "/" + user.Get(tokens).Column(t, "tokens", "id")[0])
		},
		func(tc.Client) tc.Response {
			s.admin.Delete(s.Path).Want(t, http.StatusNoContent)
			s.cluster.AddRepo(t, s.Tenant, s.Name)
			return s.create("a.docx", "another repository's")
		},
	} {
		user := s.member("cy", "editor")
		link, _ := s.officeLink(user, "a.docx")
		link.wantBytes("a.docx", "a")
		link.do("REPORT", "a.docx", nil).Want(t, http.StatusMethodNotAllowed)
		link.with("Destination", "/elsewhere").do("COPY", "a.docx", nil).Want(t, http.StatusBadGateway)
		require.Less(t, end(user).Status, 300)
		wantProblem(t, link.on(1).get("a.docx"), http.StatusForbidden)
		wantProblem(t, link.put("a.docx", "x"), http.StatusForbidden)
		secrets = append(secrets, strings.TrimPrefix(link.root, "/office/"))
	}
	told := s.cluster.Output() + s.admin.Get("/metrics").Text()
	require.Contains(t, told, "/office/-/a.docx")
	for _, secret := range secrets {
		require.NotContains(t, told, secret)
	}
}
