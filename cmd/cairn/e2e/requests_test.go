package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// proposal is an open change request, and the commit that it was opened with.
type proposal struct{ path, branch, commit string }

func (s *scene) propose(as tc.Client, changes ...object) proposal {
	s.t.Helper()
	var made struct {
		ID             int
		Source, Commit string
	}
	as.Post(s.Path+"/proposals", object{"title": "Change", "changes": changes}).Want(s.t, http.StatusCreated).JSON(s.t, &made)
	return proposal{fmt.Sprint(s.Path, "/requests/", made.ID), made.Source, made.Commit}
}

func (p proposal) merge(as tc.Client, method string) tc.Response {
	return as.Post(p.path+"/merge", object{"method": method, "commit": p.commit})
}

func rewrite(path, content string) object {
	return object{"op": "put", "path": path, "content": content, "if_match": "*"}
}

func TestClusterRacingMergesLoseNothing(t *testing.T) {
	const requests = 6
	s := newScene(t)
	text := func(changed ...int) (text string) {
		for i := range requests {
			text += fmt.Sprintf("%d %t\nbetween %[1]d\n", i, slices.Contains(changed, i))
		}
		return text
	}
	s.create("shared.txt", text())
	var all []proposal
	for i := range requests {
		all = append(all, s.propose(s.ana, rewrite("shared.txt", text(i)), object{"op": "put", "path": fmt.Sprint("own/", i), "content": "own"}))
	}
	// Each is merged on two nodes at once, while both also take saves.
	answers := together(3*requests, func(i int) tc.Response {
		if i >= 2*requests {
			return s.ana.On(i).Put(s.File(fmt.Sprint("saved/", i)), "saved")
		}
		return all[i/2].merge(s.bob.On(i), []string{"merge", "squash"}[i/2%2])
	})
	history := s.git("rev-list", "--first-parent", "main")
	for i := range requests {
		pair := answers[2*i : 2*i+2]
		slices.SortFunc(pair, func(a, b tc.Response) int { return a.Status - b.Status })
		require.Contains(t, history, pair[0].Want(t, http.StatusOK).Field(t, "commit"))
		wantProblem(t, pair[1], http.StatusConflict)
		answers[2*requests+i].Want(t, http.StatusCreated)
	}
	s.wantFile("shared.txt", text(0, 1, 2, 3, 4, 5))
	require.Len(t, strings.Fields(s.git("ls-tree", "-r", "--name-only", "main")), 1+2*requests)
	require.Len(t, strings.Fields(history), 1+2*requests)

	rivals := []proposal{s.propose(s.ana, rewrite("shared.txt", "one")), s.propose(s.ana, rewrite("shared.txt", "two"))}
	answers = together(2, func(i int) tc.Response { return rivals[i].merge(s.bob.On(i), "merge") })
	winner := slices.IndexFunc(answers, func(r tc.Response) bool { return r.Status == http.StatusOK })
	require.GreaterOrEqual(t, winner, 0, answers)
	require.Contains(t, answers[1-winner].Want(t, http.StatusConflict).Text(), `"conflicts":["shared.txt"]`)
	s.wantFile("shared.txt", []string{"one", "two"}[winner])
	s.fsck()
}

func TestClusterAMergeTakesOnlyWhatWasReviewedAndHeedsLocks(t *testing.T) {
	s := newScene(t)
	viewer := s.member("vic", "viewer")
	s.create("d/a.txt", "1")
	s.create("d/b.txt", "2")
	s.bob.Put(s.At("locks", "d/a.txt"), nil).Want(t, http.StatusOK)
	s.bob.Put(s.At("locks", "d/b.txt"), nil).Want(t, http.StatusOK)
	p := s.propose(s.ana, rewrite("d/a.txt", "one"), object{"op": "delete", "path": "d/b.txt"})
	waiting := func(as tc.Client) []string { return as.Get(api+"/requests").Column(t, "waiting", "source") }
	review := func(as tc.Client, verdict string) tc.Response {
		return as.Post(p.path+"/reviews", object{"verdict": verdict, "commit": p.commit})
	}
	wantProblem(t, s.ana.Patch(p.path, object{"reviewers": []string{viewer.Name}}), http.StatusBadRequest)
	s.ana.Patch(p.path, object{"reviewers": []string{s.bob.Name}}).Want(t, http.StatusOK)
	require.Equal(t, []string{p.branch}, waiting(s.bob))
	wantProblem(t, review(s.ana, "approve"), http.StatusForbidden)
	wantProblem(t, review(viewer, "approve"), http.StatusForbidden)
	review(s.bob, "changes").Want(t, http.StatusOK)
	require.Equal(t, []string{p.branch}, waiting(s.ana))
	review(s.bob, "approve").Want(t, http.StatusOK)
	require.Empty(t, append(waiting(s.ana), waiting(s.bob)...))
	require.Contains(t, s.ana.Get(p.path).Text(), `"approvals":1`)

	later := s.ana.Put(s.File("c.txt")+"?ref="+p.branch, "3").Field(t, "commit")
	require.Contains(t, s.bob.Get(p.path).Text(), `"approvals":0`)
	require.Equal(t, []string{p.branch}, waiting(s.bob))
	wantProblem(t, p.merge(s.bob, "merge"), http.StatusPreconditionFailed)
	wantProblem(t, review(s.bob, "approve"), http.StatusPreconditionFailed)

	p.commit = later
	require.Contains(t, s.ana.Get(p.path).Text(), "is locked by "+s.bob.Name)
	for _, method := range []string{"merge", "squash", "fast-forward"} {
		require.Equal(t, s.bob.Name, p.merge(s.ana, method).Want(t, http.StatusLocked).Field(t, "owner"))
	}
	s.wantFile("d/a.txt", "1")
	p.merge(s.bob, "merge").Want(t, http.StatusOK)
	require.Equal(t, []string{"d/a.txt"}, s.ana.Get(s.Path+"/locks").Column(t, "locks", "path"))
	wantProblem(t, s.ana.Post(p.path+"/revert", nil), http.StatusLocked)
}

func TestARefusedProposalLeavesNothing(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "1")
	s.bob.Put(s.At("locks", "a.txt")+"?ref=*", nil).Want(t, http.StatusOK)
	before := s.ana.Get(s.Path).Text()
	fresh := object{"op": "put", "path": "b.txt", "content": "2"}
	wantProblem(t, s.ana.Post(s.Path+"/proposals", object{"title": "Locked", "changes": []object{fresh, rewrite("a.txt", "2")}}), http.StatusLocked)
	wantProblem(t, s.ana.Post(s.Path+"/proposals", object{"title": " ", "changes": []object{fresh}}), http.StatusBadRequest)
	require.Equal(t, before, s.ana.Get(s.Path).Text())
	require.Equal(t, "refs/heads/main", s.git("for-each-ref", "--format=%(refname)"))
}

func TestRequestsAreInBackups(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	s.create("a.txt", "1\n")
	p := s.propose(s.ana, rewrite("a.txt", "2\n"))
	s.bob.Post(p.path+"/comments", object{"text": "Why?", "path": "a.txt", "line": 1}).Want(t, http.StatusCreated)
	s.bob.Post(p.path+"/merge", object{"method": "squash", "commit": p.commit, "delete_branch": true}).Want(t, http.StatusOK)

	backup, restored := filepath.Join(t.TempDir(), "backup"), tc.New(t, tc.Options{Nodes: 1})
	tc.NewShell(t).Must("backup", backup, "--git-dir", s.cluster.Path())
	tc.NewShell(t).Must("restore", backup, "--git-dir", restored.Path())
	require.NoError(t, restored.StartAll())
	for _, path := range []string{p.path, p.path + "/comments", s.Path + "/diff?to=" + p.commit} {
		require.Equal(t, s.ana.Get(path).Want(t, http.StatusOK).Text(), s.ana.Via(restored.Admin.URL()).Get(path).Text())
	}
}

func TestTheManualsChangeRequest(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "1")
	script := "R=" + s.ana.URL() + s.Path + "\n"
	for name, as := range map[string]tc.Client{"ana": s.ana, "admin": s.admin} {
		script += fmt.Sprintf("%s() { curl -sf -H 'Authorization: Bearer %s' \"$@\"; }\n", name, as.Token)
	}
	s.ana.Bash(t, script+tc.Examples(t, "api.md", "sh", "Change requests"))
	require.Equal(t, "Revert request 1: Add a fee\nAdd a fee (request 1)", s.git("log", "-2", "--format=%s", "main"))
}
