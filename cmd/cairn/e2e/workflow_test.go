package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func (s *scene) protect(pattern string, rule object) {
	s.t.Helper()
	s.admin.Put(s.At("protections", pattern), rule).Want(s.t, http.StatusOK)
}

func (s *scene) wantForbidden(reason string, answers ...tc.Response) {
	s.t.Helper()
	for _, r := range answers {
		require.Contains(s.t, r.Want(s.t, http.StatusForbidden).Text(), reason)
	}
}

func TestClusterProtectionHoldsAtEveryDoor(t *testing.T) {
	s := newScene(t)
	start := s.seed(files{"a.txt": "one", "d/b.txt": "two"})
	s.branch("release/1")
	s.branch("side")
	s.create("c.txt", "three")
	s.ana.Post(s.Path+"/requests", object{"title": "Back", "source": "release/1"}).Want(t, http.StatusCreated)
	s.admin.Put(s.tenantPath()+"/groups/leads", object{"members": []string{s.ana.Name}})
	s.protect("main", object{"save": []string{"group:leads"}})
	s.protect("release/*", object{})
	tips := s.git("for-each-ref")

	d := s.drive(s.bob)
	s.wantForbidden("protected",
		s.save(s.bob, "a.txt", "*", "x"), s.save(s.admin, "a.txt", "*", "x"), s.bob.Put(s.File("large"), randomText(1, 2<<20)),
		s.bob.Delete(s.File("a.txt")), s.commit(s.bob, move("d", "e")), s.commit(s.bob, over("*", restore("a.txt", start))),
		s.bob.With("Content-Type", "multipart/form-data; boundary=b").Post(s.At("batch", "in"), "--b\r\nContent-Disposition: form-data; name=\"f\"\r\n\r\nx\r\n--b--"),
		d.put("a.txt", "x"), d.put("~$a.txt", "x"), d.remove("a.txt"), d.mkcol("e"), d.move("a.txt", "z.txt"), d.copy("a.txt", "z.txt"), d.tryLock("a.txt", "exclusive"),
		s.ana.Post(s.Path+"/requests/1/update", object{"commit": start}),
		s.ana.Delete(s.At("branches", "release/1")), s.admin.Delete(s.At("branches", "release/1")),
		s.ana.Post(s.Path+"/branches", object{"name": "release/2"}),
		s.admin.Patch(s.Path, object{"default_branch": "side"}))
	s.wantForbidden("admin", s.ana.Put(s.At("protections", "main"), object{}), s.ana.Delete(s.At("protections", "main")))

	bob := s.checkOut(s.bob)
	bob.commit(files{"a.txt": "pushed"})
	for _, refspec := range []string{"main", "+" + start + ":main", ":release/1", "main:release/1", "main:refs/heads/release/2", "main:refs/tags/main"} {
		bob.refused("protected", "push", "origin", refspec)
	}
	s.checkOut(s.ana).refused("force-push", "push", "origin", "+"+start+":main")
	require.Equal(t, tips, s.git("for-each-ref"))

	s.save(s.ana, "a.txt", "*", "by a lead").Want(t, http.StatusOK)
	s.drive(s.ana).put("a.txt", "through a drive").Want(t, http.StatusNoContent)
	s.admin.Delete(s.tenantPath()+"/groups/leads/members/"+s.ana.Name).Want(t, http.StatusNoContent)
	s.wantForbidden("protected", s.save(s.ana.On(1), "a.txt", "*", "no longer"))
	s.admin.Post(s.Path+"/branches", object{"name": "release/2"}).Want(t, http.StatusCreated)
	s.admin.Delete(s.At("protections", "main")).Want(t, http.StatusNoContent)
	s.save(s.bob, "a.txt", "*", "free again").Want(t, http.StatusOK)
	require.Subset(t, s.admin.Get(s.tenantPath()+"/audit?kind=policy").Column(t, "entries", "action"), []string{"branch.protect", "branch.unprotect"})

	for pattern, rule := range map[string]object{
		"*": {}, "a b": {}, "a": {"approvals": -1}, "b": {"save": []string{"ana"}}, "c": {"save": []string{"user:nobody"}}, "d": {"merge": []string{"group:none"}},
	} {
		wantProblem(t, s.admin.Put(s.At("protections", pattern), rule), http.StatusBadRequest)
	}
}

func TestClusterLeftoverOnAProtectedBranchGetsItsOwn(t *testing.T) {
	s := newScene(t)
	start := s.seed(files{"a.docx": "first"})
	d := s.drive(s.ana)
	token := d.lock("a.docx")
	d.holding(token).put("new.tmp", "unsaved work").Want(t, http.StatusCreated)
	s.protect("main", object{})
	s.wantForbidden("protected", d.holding(token).move("new.tmp", "a.docx"))
	d.on(1).unlock("a.docx", token).Want(t, http.StatusNoContent)
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		assert.Equal(t, "unsaved work", s.ana.Get(s.File("new.tmp")+"?ref=leftover-1").Text())
	})
	require.Equal(t, start, s.git("rev-parse", "main"))
	require.Equal(t, []string{"leftover-1", "main"}, s.ana.Get(s.Path+"/branches").Column(t, "branches", "name"))
}

func TestClusterOnlyIndependentApprovalsCount(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "one")
	cy, di := s.member("cy", "editor"), s.member("di", "editor")
	s.protect("m*", object{"approvals": 1, "save": []string{"role:admin"}})
	s.protect("main", object{"merge": []string{"user:" + s.bob.Name}, "save": []string{"role:admin"}})
	p := s.propose(s.ana, rewrite("a.txt", "two"))
	approve := func(as tc.Client) {
		p.commit = as.Get(p.path).Field(t, "commit")
		as.Post(p.path+"/reviews", object{"verdict": "approve", "commit": p.commit}).Want(t, http.StatusOK)
	}
	s.wantForbidden("needs an approval", p.merge(s.bob, "merge"))

	// The pushed commit does not bear its pusher's name.
	work := s.checkOut(cy, "--branch", p.branch)
	work.commit(files{"b.txt": "slipped in"})
	work.git("push", "-q")
	approve(cy)
	s.wantForbidden("Not counted: "+cy.Name, p.merge(s.bob, "fast-forward"))
	approve(di)
	s.wantForbidden("Who may: "+s.bob.Name, p.merge(s.ana, "merge"))
	s.admin.Put(s.tenantPath()+"/members/"+di.Name, object{"role": "viewer"})
	s.wantForbidden(di.Name, p.merge(s.bob, "merge"))

	// An update without conflicts leaves its user independent.
	s.admin.Put(s.File("c.txt"), "meanwhile").Want(t, http.StatusCreated)
	s.bob.Post(p.path+"/update", object{"commit": p.commit}).Want(t, http.StatusOK)
	approve(s.bob)
	require.Contains(t, s.bob.Get(p.path).Text(), `"approvals":1,"approvals_needed":1`)
	p.merge(s.bob, "merge").Want(t, http.StatusOK)
	s.bob.Post(p.path+"/revert", nil).Want(t, http.StatusCreated)
	s.wantFile("a.txt", "two")

	s.branch("joint")
	s.bob.Put(s.File("d.txt")+"?ref=joint", "before the request").Want(t, http.StatusCreated)
	s.ana.Post(s.Path+"/requests", object{"title": "Bob's", "source": "joint"}).Want(t, http.StatusCreated)
	p.path = s.Path + "/requests/3"
	approve(s.bob)
	s.wantForbidden("Not counted: "+s.bob.Name, p.merge(s.bob, "merge"))

	s.ana.Patch(p.path, object{"state": "closed"}).Want(t, http.StatusOK)
	work.git("fetch", "-q")
	work.git("checkout", "-q", "joint")
	work.commit(files{"e.txt": "while it was closed"})
	work.git("push", "-q")
	cy.Patch(p.path, object{"state": "open"}).Want(t, http.StatusOK)
	approve(cy)
	s.wantForbidden("Not counted: "+cy.Name, p.merge(s.bob, "merge"))
}

func TestClusterLockableFilesAreLockedOnAllBranches(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.xlsx": "a", "b.xlsx": "b", "free.xlsx": "c", "c.txt": "d"})
	s.branch("side") // which lacks the attributes
	s.create(".gitattributes", "*.xlsx lockable\r\nfree.xlsx -lockable\r\n")
	onMain := func(path string) tc.Response { return s.save(s.bob, path, "*", "bob's") }
	for _, path := range []string{"a.xlsx", "free.xlsx", "c.txt"} {
		s.lock(s.ana, path, "?ref=side").Want(t, http.StatusOK)
	}
	d := s.drive(s.ana).at("side")
	token := d.lock("b.xlsx")
	wantLocked(t, onMain("a.xlsx"), s.ana)
	wantLocked(t, onMain("b.xlsx"), s.ana)
	onMain("free.xlsx").Want(t, http.StatusOK)
	require.Equal(t, []string{"side"}, s.bob.Get(s.At("elsewhere", "c.txt")).Column(t, "locks", "ref"))

	d.holding(token).put("b.xlsx", "ana's").Want(t, http.StatusNoContent)
	d.unlock("b.xlsx", token).Want(t, http.StatusNoContent)
	require.Equal(t, "*", s.lock(s.ana, "a.xlsx", "?ref=side&renew=true").Want(t, http.StatusOK).Field(t, "ref"))
	s.unlock(s.ana, "a.xlsx", "?ref=side").Want(t, http.StatusNoContent)
	s.wantLocks("c.txt", "free.xlsx")
	s.lock(s.ana, "a.xlsx", "?ref=side").Want(t, http.StatusOK)
	s.ana.Delete(s.At("branches", "side")).Want(t, http.StatusNoContent)
	s.wantLocks()
}

func TestClusterReleasesAreGitTags(t *testing.T) {
	s := newScene(t)
	create := func(name string) tc.Response {
		return s.ana.Post(s.Path+"/releases", object{"name": name, "notes": "Première\n\nversion"})
	}
	wantProblem(t, create("v1"), http.StatusConflict)
	first := s.seed(files{"a.txt": "one", "d/b.txt": "two"})
	events := s.bob.Events(t, s.Path+"/events")
	require.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusConflict: 3}, statuses(together(4, func(i int) tc.Response {
		return s.ana.On(i).Post(s.Path+"/releases", object{"name": "v1", "notes": "Première\n\nversion"})
	})))
	for name, status := range map[string]int{"v1/a": 409, "main": 409, "": 400, "a b": 400, "-f": 400, first: 400} {
		wantProblem(t, create(name), status)
	}
	wantProblem(t, s.ana.Post(s.Path+"/branches", object{"name": "v1"}), http.StatusConflict)

	bob := s.checkOut(s.bob)
	require.Equal(t, "v1", bob.git("describe"))
	require.Contains(t, bob.git("cat-file", "-p", "v1"), "Première\n\nversion")
	second := bob.commit(files{"a.txt": "later"})
	bob.git("tag", "light")
	bob.git("tag", "-m", "Pushed", "v2")
	bob.git("tag", "tree", "HEAD^{tree}")
	bob.git("push", "-q", "origin", "--tags", "HEAD:refs/heads/v1")
	listed := s.ana.Get(s.Path + "/releases")
	require.ElementsMatch(t, []string{"v1", "v2", "light"}, listed.Column(t, "releases", "name"))
	require.ElementsMatch(t, []string{first, second, second}, listed.Column(t, "releases", "commit"))
	require.Equal(t, files{"a.txt": "one", "d/": "", "d/b.txt": "two"}, unzipped(t, s.bob.Get(s.At("release-zips", "v1"))))

	s.admin.Delete(s.At("releases", "v1")).Want(t, http.StatusNoContent)
	wantProblem(t, s.ana.Get(s.At("release-zips", "v1")), http.StatusNotFound)
	require.Equal(t, "light\ntree\nv2", s.git("tag"))
	require.Equal(t, []string{"refs/tags/v1"}, s.admin.Get(s.Path+"/former-tips").Column(t, "tips", "ref"))
	var topics []string
	for _, e := range events.Take(t, 5) {
		topics = append(topics, e.Topic)
	}
	const release = "cairn.workflow.release.v1."
	require.ElementsMatch(t, []string{release + "create", release + "create", release + "create", "cairn.content.branch.v1.create", release + "delete"}, topics)
	s.fsck()
}

func TestOnlyAnAdminMovesOrDeletesATag(t *testing.T) {
	s := newScene(t)
	first := s.seed(files{"a.txt": "one"})
	bob := s.checkOut(s.bob)
	bob.git("push", "-q", "origin", "HEAD:refs/tags/v1")
	second := bob.commit(files{"a.txt": "two"})
	for _, refspec := range []string{"+HEAD:refs/tags/v1", ":refs/tags/v1"} {
		bob.refused("Only an admin can move or delete a tag", "push", "origin", refspec)
	}
	wantProblem(t, s.bob.Delete(s.At("releases", "v1")), http.StatusForbidden)
	require.Equal(t, first, s.git("rev-parse", "v1"))

	bob.git("push", "-q", s.cloneURL(s.admin), "+HEAD:refs/tags/v1")
	require.Equal(t, second, s.git("rev-parse", "v1"))
}

func TestTheManualsProtectionAndRelease(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "1")
	script := "R=" + s.ana.URL() + s.Path + "\n"
	for name, as := range map[string]tc.Client{"ana": s.ana, "admin": s.admin} {
		script += name + "() { curl -s -w '%{stderr}%{http_code} ' -H 'Authorization: Bearer " + as.Token + "' \"$@\" 2>&3 >/dev/null; }\n"
	}
	statuses := s.ana.Bash(t, "exec 3>&1\n"+script+tc.Examples(t, "api.md", "sh", "Protected branches", "Releases"))
	require.Equal(t, "200 403 200 204 201 200 200 204", strings.TrimSpace(statuses))
}
