package tenants

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// traces lists the paths in the git directory that have one of some words in them.
func (s scene) traces(words ...string) (found []string) {
	_ = filepath.WalkDir(s.Path(), func(path string, _ fs.DirEntry, _ error) error { // others' files come and go
		for _, word := range words {
			if strings.Contains(path, word) {
				found = append(found, path)
			}
		}
		return nil
	})
	return found
}

func TestAnErasedTenantLeavesNothingToItsSuccessor(t *testing.T) {
	s := newScene(t)
	neighbour, id, large := sceneIn(t, s.Cluster), s.set(`{"max_retained_bytes":999999}`).Field(t, "id"), strings.Repeat("large ", 50_000)
	object := fmt.Sprintf("/git/%s.git/info/lfs/objects/%x", s.loans.FullName(), sha256.Sum256([]byte(large)))
	for _, made := range []tc.Response{
		s.ana.Put(s.loans.File(".gitattributes"), "*.bin filter=lfs diff=lfs merge=lfs -text\n"), s.ana.Put(s.loans.File("a.bin"), large),
		s.ana.Get(object), s.ana.Delete(s.AddRepo(t, s.name, "old").Path), s.ana.Put(s.loans.At("locks", "rates"), nil),
		s.ana.Put(s.path+"/subscriptions/all", `{"topics":["cairn.>"]}`), s.ana.Post(s.path+"/groups", `{"name":"risk"}`),
	} {
		require.Less(t, made.Status, 300, "%s", made)
	}
	require.Contains(t, strings.Join(s.traces(id), " "), "blocks")

	s.set(`{"state":"suspended"}`)
	require.Equal(t, "deleted", s.Admin.Delete(s.path).Want(t, http.StatusOK).Field(t, "state"))
	require.Empty(t, s.ana.Get(tc.API+"/users/"+s.ana.Name+"/tenants").Column(t, "tenants", "name"))
	s.Admin.On(1).Post(tc.API+"/tenants", tc.Object{"name": s.name}).Want(t, http.StatusConflict)
	s.Admin.Patch(s.path, `{"state":"active"}`).Want(t, http.StatusConflict)
	require.Equal(t, "suspended", s.Admin.Post(s.path+"/restore", nil).Field(t, "state"))
	s.Admin.Delete(s.path).Want(t, http.StatusOK)
	s.Admin.Post(s.path+"/erase", nil).Want(t, http.StatusAccepted)
	s.awaitErased()
	require.Empty(t, s.traces(s.name, id))

	operator := s.Admin.On(1)
	require.NotEqual(t, id, operator.Post(tc.API+"/tenants", tc.Object{"name": s.name}).Want(t, http.StatusCreated).Field(t, "id"))
	for _, field := range []string{"retained_bytes", "max_retained_bytes"} {
		require.Equal(t, "0", operator.Get(s.path).Field(t, field))
	}
	for path, list := range map[string]string{"/members": "members", "/trash": "repos", "/subscriptions": "subscriptions", "/groups": "groups"} {
		require.Empty(t, operator.Get(s.path+path).Column(t, list, "name"), path)
	}
	s.AddRepo(t, s.name, "loans")
	s.ana.Get(s.loans.Path).Want(t, http.StatusNotFound)
	operator.Get(s.loans.File("rates")).Want(t, http.StatusNotFound)
	operator.Get(object).Want(t, http.StatusNotFound)
	require.Equal(t, "0", operator.Get(tc.API+"/search?q=four&repo="+s.loans.FullName()).Field(t, "total"))
	require.NotContains(t, operator.Get(s.path+"/audit").Want(t, http.StatusOK).Text(), s.ana.Name)
	require.Equal(t, "four percent", neighbour.ana.Get(neighbour.loans.File("rates")).Text())
}

func TestUsageOutlivesANodeAndAnotherErasesWhenTheWindowEnds(t *testing.T) {
	t.Parallel()
	s := sceneIn(t, tc.Start(t, tc.Options{Args: []string{"--tenant-restore-window", "0"}}))
	for range 20 {
		s.ana.Get(s.loans.File("rates")).Want(t, http.StatusOK)
	}
	require.NoError(t, s.Nodes[1].Restart())
	for days, steps := range map[int]int{1: 24, 30: 30} {
		var usage struct {
			Points []struct {
				Requests int
				Out      int `json:"bytes_out"`
				Retained int `json:"retained_bytes"`
			}
		}
		s.ana.On(0).Get(fmt.Sprint(s.path, "/usage?days=", days)).Want(t, http.StatusOK).JSON(t, &usage)
		require.Len(t, usage.Points, steps)
		before, last := usage.Points[steps-2], usage.Points[steps-1] // the hour may just have turned
		require.InDelta(t, 25, before.Requests+last.Requests, 4)
		require.GreaterOrEqual(t, before.Out+last.Out, 20*12)
		require.Equal(t, 12, last.Retained)
	}

	s.Admin.On(1).Delete(s.path).Want(t, http.StatusOK)
	s.Nodes[1].Kill()
	s.awaitErased()
	require.Empty(t, s.traces(s.name))
	tc.NewShell(t).Must("verify", "--git-dir", s.Path())
}
