package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestClusterPushMakesTheEventsOfSaves(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "apple", "b.txt": "banana"})
	events := s.ana.Events(t, s.Path+"/events")
	bob := s.checkOut(s.bob)
	first := bob.commit(files{"a.txt": "apricot", "c.txt": "cherry"})
	bob.git("mv", "b.txt", "d.txt")
	bob.commit(nil)
	bob.git("push", "-q")
	s.wantFile("a.txt", "apricot")
	got := events.Take(t, 3)
	require.Equal(t, []string{"file.update a.txt", "file.create c.txt", "file.move b.txt d.txt"}, gist(got...))
	require.Equal(t, []any{first, s.bob.Name, true}, []any{got[1].Commit, got[1].Actor, got[1].Last})
	s.wantHits("cherry", "c.txt")

	// After git pull, the branch's old tip is the second parent.
	s.create("e.txt", "elder")
	bob.commit(files{"f.txt": "fig"})
	bob.git("pull", "-q", "--no-rebase", "--no-edit")
	bob.git("push", "-q", "origin", "main", "main:fix#1")
	require.ElementsMatch(t, []string{"file.create e.txt", "file.create f.txt", "branch.create fix#1"}, gist(events.Take(t, 3)...))
	bob.git("push", "-q", "origin", ":fix#1")
	require.Equal(t, []string{"branch.delete fix#1"}, gist(events.Next(t)))
	s.create("g.txt", "a save goes on from the push")
	s.fsck()
}

func TestClusterPushIsRefusedByAnothersLock(t *testing.T) {
	const decomposed, composed = "d/a\u0307.txt", "d/\u0227.txt"
	s := newScene(t)
	start := s.seed(files{"other.txt": "o"})
	bob := s.checkOut(s.bob)
	bob.commit(files{decomposed: "one"})
	bob.git("push", "-q", "origin", "main", "main:side")
	s.lock(s.ana, composed, "").Want(t, http.StatusOK)
	s.lock(s.ana, composed, "?ref=side").Want(t, http.StatusOK)
	locked := "is locked by " + s.ana.Name

	for name, work := range map[string]func(){
		"edit":           func() { bob.commit(files{decomposed: "two"}) },
		"other spelling": func() { bob.commit(files{composed: "twin"}) },
		"edit and undo":  func() { bob.commit(files{decomposed: "two"}); bob.commit(files{decomposed: "one"}) },
		"removal":        func() { bob.git("rm", "-q", decomposed); bob.commit(nil) },
		"folder's move":  func() { bob.git("mv", "d", "e"); bob.commit(nil) },
		"mode":           func() { require.NoError(t, os.Chmod(filepath.Join(bob.dir, decomposed), 0o700)); bob.commit(nil) },
		"merge": func() {
			changed := bob.commit(files{decomposed: "two"})
			bob.git("reset", "-q", "--hard", "origin/main")
			bob.git("merge", "-q", "--no-ff", "--no-edit", changed)
		},
		"merge that drops the file": func() {
			bob.git("reset", "-q", "--hard", start)
			bob.git("merge", "-q", "--no-ff", "--no-edit", "-s", "ours", "origin/main")
		},
	} {
		t.Log(name)
		work()
		s.writesNothing(func() { bob.refused(locked, "push") })
		bob.git("reset", "-q", "--hard", "origin/main")
	}
	s.writesNothing(func() {
		bob.refused(locked, "push", "--force", "origin", start+":side")
		bob.refused(locked, "push", "--force", s.cloneURL(s.admin), start+":main")
		bob.refused(locked, "push", "origin", ":side")
	})

	// Neither other files, nor other branches, nor a merge that only brings in the holder's own change.
	s.save(s.ana, composed, "*", "ana's").Want(t, http.StatusOK)
	bob.commit(files{"other.txt": "bob's"})
	bob.git("pull", "-q", "--no-rebase", "--no-edit")
	bob.git("push", "-q")
	bob.commit(files{decomposed: "bob's"})
	bob.git("push", "-q", "origin", "main:free")
	s.wantFile(composed, "ana's")

	s.lock(s.ana, "other.txt", "?ref=*").Want(t, http.StatusOK)
	bob.git("push", "-q", "origin", "main:no-new-commits")
	bob.commit(files{"other.txt": "on a new branch"})
	s.writesNothing(func() { bob.refused(locked, "push", "origin", "main:new") })
	bob.git("tag", "-m", "release", "v1")
	for range 2 { // the first brings the commit in with its tag
		bob.refused(locked, "push", "--follow-tags", "origin", "main:new")
	}
}

func TestPushEndsThePushersLockOnWhatItRemoves(t *testing.T) {
	s := newScene(t)
	s.seed(files{"moved": "1", "deleted": "2", "d/inside": "3", "edited": "4"})
	s.branch("side")
	for _, path := range []string{"moved", "deleted", "d", "edited", "not-yet"} {
		s.lock(s.ana, path, "").Want(t, http.StatusOK)
	}
	s.lock(s.ana, "moved", "?ref=side").Want(t, http.StatusOK)
	ana := s.checkOut(s.ana)
	ana.git("mv", "moved", "arrived")
	ana.git("rm", "-qr", "deleted", "d")
	ana.commit(files{"edited": "5"})
	ana.git("push", "-q", "origin", "main", ":side")
	s.wantLocks("edited", "not-yet")
	s.bob.Put(s.File("moved"), "bob's").Want(t, http.StatusCreated)
}

func TestOnlyAdminsRewriteTheDefaultBranchAndTheOldTipIsKept(t *testing.T) {
	s := newScene(t)
	start := s.seed(files{"a.txt": "a"})
	lost := s.seed(files{"b.txt": "ghost"})
	s.wantHits("ghost", "b.txt")
	w := s.checkOut(s.bob)
	s.writesNothing(func() {
		w.refused("Only an admin", "push", "--force", "origin", start+":main")
		w.refused("Only an admin", "push", "origin", ":main")
	})
	w.git("push", "-q", "origin", start+":refs/heads/side")
	events := s.ana.Events(t, s.Path+"/events")
	w.git("push", "-q", "--force", s.cloneURL(s.admin), start+":main")
	require.Equal(t, []string{"branch.reset main"}, gist(events.Next(t)))
	s.wantHits("ghost")
	require.NotContains(t, w.git("ls-remote"), lost)

	s.git("gc", "-q", "--prune=now")
	w.git("push", "-q", s.cloneURL(s.admin), ":main")
	require.Equal(t, "side", s.bob.Get(s.Path).Field(t, "default_branch"))
	wantProblem(t, s.bob.Get(s.Path+"/former-tips"), http.StatusForbidden)
	tips := s.admin.On(1).Get(s.Path + "/former-tips")
	require.Equal(t, []string{start, lost}, tips.Column(t, "tips", "commit"))
	require.Equal(t, []string{"refs/heads/main", "refs/heads/main"}, tips.Column(t, "tips", "ref"))
	require.Equal(t, []string{"admin", "admin"}, tips.Column(t, "tips", "user"))

	// As the manual says.
	rescuer := s.checkOut(s.admin)
	rescuer.git("fetch", "-q", "origin", lost)
	rescuer.git("push", "-q", "--force", "origin", lost+":refs/heads/main")
	s.wantFile("b.txt", "ghost")
	s.fsck()
}

func TestAtomicPushIsAllOrNothing(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	s.lock(s.ana, "a.txt", "").Want(t, http.StatusOK)
	bob := s.checkOut(s.bob)
	bob.commit(files{"a.txt": "b"})
	bob.git("tag", "-m", "release", "v1")
	s.writesNothing(func() { bob.refused("atomic", "push", "--atomic", "origin", "main:side", "v1", "main") })
	require.Error(t, func() error { _, err := checkout{t, s.Dir}.try("cat-file", "-e", bob.head()); return err }(), "the pack left quarantine")

	bob.refused("locked by", "push", "origin", "main:side", "main")
	require.Equal(t, bob.head(), s.git("rev-parse", "side"), "without --atomic each ref stands alone")
	s.unlock(s.ana, "a.txt", "").Want(t, http.StatusNoContent)
	s.git("pack-refs", "--all")
	bob.git("push", "-q", "--atomic", "origin", ":side", "v1", "main")
	require.Equal(t, "refs/heads/main\nrefs/tags/v1", s.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags"))
	bob.git("push", "-q", s.cloneURL(s.admin), ":refs/tags/v1")
	require.Empty(t, s.git("tag"))
}

func TestPushRefusesNamesThatCannotBeKept(t *testing.T) {
	s := newScene(t)
	head := s.seed(files{"a.txt": "a"})
	s.branch("feature/1")
	w := s.checkOut(s.bob)
	s.writesNothing(func() {
		for to, reason := range map[string]string{
			"refs/heads/feature": "in the way", "refs/heads/main/x": "in the way", "refs/heads/HEAD": "name of a branch",
			"refs/heads/" + head: "name of a branch", "refs/tags/" + strings.Repeat("x", 201): "name of a tag",
			"refs/notes/commits": "only branches and tags", "refs/former/x": "only branches and tags",
		} {
			w.refused(reason, "push", "origin", "main:"+to)
		}
		w.refused("in the way", "push", "--atomic", "origin", "main:refs/tags/a", "main:refs/tags/a/b")
		w.refused("must name a commit", "push", "origin", w.git("rev-parse", "main:a.txt")+":refs/heads/file")
	})
}

func TestClusterLosesNoPushAndNoSave(t *testing.T) {
	const pushers, rounds = 3, 4
	s := newScene(t)
	s.seed(files{"start": "x"})
	var trees []checkout
	for i := range pushers {
		trees = append(trees, s.checkOut(s.ana.On(i)))
	}
	together(pushers+1, func(i int) bool {
		for round := range rounds {
			name := fmt.Sprint(i, "-", round)
			if i == pushers {
				assert.Equal(t, http.StatusCreated, s.bob.Put(s.File(name), name).Status)
				continue
			}
			trees[i].commit(files{name: name})
			for out, err := trees[i].try("push"); err != nil; out, err = trees[i].try("push") {
				if !assert.Regexp(t, "fetch first|non-fast-forward|Someone else has changed it", out) {
					return false
				}
				trees[i].git("pull", "-q", "--rebase")
			}
		}
		return true
	})
	require.Len(t, s.ana.Get(s.At("tree", "")).Column(t, "entries", "name"), 1+(pushers+1)*rounds)
	s.fsck()
}

func TestPushIsRefusedWhileTheClusterIsReadOnly(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{Nodes: 1}))
	s.seed(files{"a.txt": "a"})
	s.admin.Put(api+"/maintenance", object{"read_only": true}).Want(t, http.StatusOK)
	w := s.checkOut(s.ana)
	w.commit(files{"a.txt": "b"})
	s.writesNothing(func() { w.refused("read-only", "push") })
}

func TestPushMakesNoLookAlikeTwin(t *testing.T) {
	const stored, other = "e\u0301/a.txt", "\u00e9/a.txt"
	s := newScene(t)
	w := s.checkOut(s.bob)
	w.commit(files{stored: "a"})
	w.git("push", "-q")
	w.commit(files{other: "twin"})
	s.writesNothing(func() {
		w.refused("another spelling", "push")
		w.refused("another spelling", "push", "origin", "main:side")
	})
	w.git("rm", "-q", stored)
	w.commit(nil)
	w.git("push", "-q")
	s.wantTree("", "\u00e9")
}

func TestClusterTakesManyRefsInOnePush(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	w := s.checkOut(s.bob)
	w.git("tag", "-m", "packed by git", "old")
	w.git("push", "-q", "--tags")
	s.git("pack-refs", "--all")
	w.commit(files{"a.txt": "b"})
	w.git("tag", "-m", "release", "v1")
	var script strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&script, "create refs/tags/t/%d v1\n", i)
	}
	w.feed(script.String()+"create refs/heads/side HEAD\n", "update-ref", "--stdin")
	w.git("push", "-q", "--atomic", "origin", "refs/heads/*", "refs/tags/*")
	require.Equal(t, w.git("show-ref", "-d", "--heads", "--tags"), s.git("show-ref", "-d"))
	require.Equal(t, w.git("ls-remote", s.Dir), w.git("ls-remote", s.cloneURL(s.ana)))
	s.ana.Put(s.File("new")+"?ref=side", "onto a packed branch").Want(t, http.StatusCreated)

	w.feed(strings.NewReplacer("create", "delete", " v1", "").Replace(script.String()), "update-ref", "--stdin")
	w.git("remote", "set-url", "origin", s.cloneURL(s.admin))
	w.refused("at most 1000", "push", "--prune", "origin", "refs/tags/*")
	w.git("push", "-q", "origin", ":t/0")
	w.git("push", "-q", "--prune", "origin", "refs/tags/*")
	require.Equal(t, "old\nv1", s.git("tag"))
	s.fsck()
}

func TestPushWaitsForGitsLockAndHoldsUpNoSave(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	s.branch("side")
	w := s.checkOut(s.ana)
	w.commit(files{"a.txt": "b"})
	lock := filepath.Join(s.Dir, "refs", "heads", "side.lock")
	require.NoError(t, os.WriteFile(lock, nil, 0o600))
	pushed := make(chan error, 1)
	go func() { _, err := w.try("push", "origin", "main:side"); pushed <- err }()
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) { // its pack is in place once it has met the lock
		_, err := checkout{s.t, s.Dir}.try("cat-file", "-e", w.head())
		require.NoError(t, err)
	})
	s.create("meanwhile.txt", "saved")
	require.Empty(t, pushed)
	require.NoError(t, os.Remove(lock))
	require.NoError(t, <-pushed)
	require.Equal(t, w.head(), s.git("rev-parse", "side"))
}
