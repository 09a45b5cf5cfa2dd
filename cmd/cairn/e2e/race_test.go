package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestClusterRacingSavesLoseNothing(t *testing.T) {
	const editors, each = 6, 8
	s := newScene(t)
	s.create("log.txt", "")
	appendLine := func(as tc.Client, line string) error {
		for {
			read := as.Get(s.File("log.txt"))
			if read.Status != http.StatusOK {
				return fmt.Errorf("read: %s", read)
			}
			switch saved := s.save(as, "log.txt", read.ETag(), read.Text()+line+"\n"); saved.Status {
			case http.StatusOK:
				return nil
			case http.StatusPreconditionFailed:
			default:
				return fmt.Errorf("save: %s", saved)
			}
		}
	}
	for _, err := range together(editors, func(i int) (err error) {
		for n := 0; n < each && err == nil; n++ {
			err = appendLine(s.ana.On(i), strconv.Itoa(i*each+n))
		}
		return err
	}) {
		require.NoError(t, err)
	}

	var want []string
	for n := range editors * each {
		want = append(want, strconv.Itoa(n))
	}
	stored := s.git("show", "main:log.txt")
	require.ElementsMatch(t, want, strings.Fields(stored))
	s.wantFile("log.txt", stored+"\n")
	require.Equal(t, strconv.Itoa(1+editors*each), s.git("rev-list", "--count", "main"))
	s.fsck()
}

func TestClusterExactlyOneWriterWins(t *testing.T) {
	const rivals = 6
	s := newScene(t)
	first := s.create("old.txt", "version 1").ETag()
	for path, row := range map[string]struct {
		headers   []string
		won, lost int
	}{
		"old.txt":   {[]string{"If-Match", first}, http.StatusOK, http.StatusPreconditionFailed},
		"new.txt":   {nil, http.StatusCreated, http.StatusPreconditionRequired},
		"newer.txt": {[]string{"If-None-Match", "*"}, http.StatusCreated, http.StatusPreconditionFailed},
	} {
		answers := together(rivals, func(i int) tc.Response {
			return s.ana.On(i).With(row.headers...).Put(s.File(path), fmt.Sprint("rival ", i))
		})
		require.Equal(t, map[int]int{row.won: 1, row.lost: rivals - 1}, statuses(answers), "%s", answers)
		s.wantFile(path, fmt.Sprint("rival ", slices.IndexFunc(answers, func(r tc.Response) bool { return r.Status == row.won })))
	}
	require.Equal(t, "4", s.git("rev-list", "--count", "main"))
}

func TestClusterExactlyOneClaimWins(t *testing.T) {
	s := newScene(t)
	users := []tc.Client{s.ana, s.bob}
	for round := range 5 {
		answers := together(2, func(i int) tc.Response { return s.lock(users[i], fmt.Sprint("f", round), "") })
		require.Equal(t, map[int]int{http.StatusOK: 1, http.StatusLocked: 1}, statuses(answers), "%s", answers)
	}
	for _, path := range []string{s.reposPath(), api + "/users", api + "/tenants"} {
		name := object{"name": unique("contested")}
		answers := together(4, func(i int) tc.Response { return s.admin.On(i).Post(path, name) })
		require.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusConflict: 3}, statuses(answers), "%s", answers)
	}
}

func TestClusterParallelSavesEachGetTheirCommit(t *testing.T) {
	s := newScene(t)
	users := []tc.Client{s.ana, s.bob}
	answers := together(20, func(i int) tc.Response {
		return users[i%2].Put(s.File(fmt.Sprint("d/", i))+fmt.Sprint("?message=save", i), strconv.Itoa(i))
	})
	var want []string
	for i, r := range answers {
		want = append(want, fmt.Sprintf("%s %s save%d", r.Want(t, http.StatusCreated).Field(t, "commit"), users[i%2].Name, i))
		s.wantFile(fmt.Sprint("d/", i), strconv.Itoa(i))
	}
	require.ElementsMatch(t, want, strings.Split(s.git("log", "--format=%H %an %s", "main"), "\n"))
	s.fsck()
}

func TestClusterReadsAreNeverStale(t *testing.T) {
	const rounds = 200
	s := newScene(t)
	s.create("n.txt", "0")
	for n := 1; n <= rounds; n++ {
		switch n {
		case 70:
			s.git("pack-refs", "--all")
		case 140:
			_, err := gittest.BesideUpkeep(s.Dir, "gc", "-q", "--prune=now")
			require.NoError(t, err)
		}
		read := s.ana.On(n).Get(s.File("n.txt")).Want(t, http.StatusOK)
		require.Equal(t, strconv.Itoa(n-1), read.Text())
		s.save(s.ana.On(n), "n.txt", read.ETag(), strconv.Itoa(n)).Want(t, http.StatusOK)
	}
	for _, c := range s.everywhere() {
		require.Len(t, c.Get(s.At("history", "n.txt")+"?limit=1000").Column(t, "commits", "id"), rounds+1)
	}
	require.Equal(t, strconv.Itoa(rounds+1), s.git("rev-list", "--count", "main"))
	s.fsck()
}

func TestClusterLocksAndAccessAreNeverStale(t *testing.T) {
	wantNothingStale(newScene(t))
}

// wantNothingStale makes each kind of change on one node, and at once relies on it on the other.
func wantNothingStale(s *scene) {
	t, membership := s.t, s.tenantPath()+"/members/"+s.bob.Name
	for i := range 4 {
		admin, ana, bob, name := s.admin.On(i), s.ana.On(i), s.bob.On(i+1), unique("f")
		s.lock(ana, name, "").Want(t, http.StatusOK)
		require.Equal(t, []string{name}, bob.Get(s.Path+"/locks").Column(t, "locks", "path"))
		wantLocked(t, bob.Put(s.File(name), "bob"), ana)
		s.unlock(ana, name, "").Want(t, http.StatusNoContent)
		bob.Put(s.File(name), name).Want(t, http.StatusCreated)
		s.wantFile(name, name)
		s.wantHits(name, name)

		admin.Put(membership, object{"role": "viewer"}).Want(t, http.StatusOK)
		wantProblem(t, bob.Delete(s.File(name)), http.StatusForbidden)
		admin.Delete(membership).Want(t, http.StatusNoContent)
		wantProblem(t, bob.Get(s.File(name)), http.StatusNotFound)
		admin.Put(membership, object{"role": "editor"}).Want(t, http.StatusOK)
		bob.Delete(s.File(name)).Want(t, http.StatusOK)

		tokens := api + "/users/" + bob.Name + "/tokens"
		issued := admin.Post(tokens, object{"name": name}).Want(t, http.StatusCreated)
		bob.Token = issued.Field(t, "token")
		bob.Get(s.Path).Want(t, http.StatusOK)
		admin.Delete(tokens+"/"+issued.Field(t, "id")).Want(t, http.StatusNoContent)
		wantProblem(t, bob.Get(s.Path), http.StatusUnauthorized)

		other := s.at(name)
		wantProblem(t, admin.On(i+1).Get(other.Path), http.StatusNotFound)
		admin.Post(s.reposPath(), object{"name": name}).Want(t, http.StatusCreated)
		admin.On(i+1).Get(other.Path).Want(t, http.StatusOK)
		admin.Delete(other.Path).Want(t, http.StatusNoContent)
		wantProblem(t, admin.On(i+1).Get(other.Path), http.StatusNotFound)
	}
}
