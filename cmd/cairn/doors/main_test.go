// Package doors tests that all the ways into Cairn lead to the same files and locks.
package doors

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// A visitor is one user at one door, on one node and branch. An error is a refusal, as the user is shown it.
type visitor interface {
	// save creates a file, or replaces its present version.
	save(path, content string) error
	read(path string) string
	list(folder string) []string
}

// A locker is a visitor whose door has locks.
type locker interface {
	lock(path string) error
	unlock(path string)
	// holders returns who is shown to have locked a file.
	holders(path string) []string
}

type door struct {
	name  string
	enter func(seat) visitor
	locks bool
}

var doors = []door{
	{"rest", func(s seat) visitor { return rest{s, ""} }, true},
	{"web", func(s seat) visitor { return rest{s, "&door=web&hold=tab"} }, true},
	{"cli", func(s seat) visitor { return commandLine{s, s.user.Shell(s.t)} }, true},
	{"git", func(s seat) visitor { return newClone(s, false) }, false},
	{"lfs", func(s seat) visitor { return lfsClone{newClone(s, true)} }, true},
	{"dav", func(s seat) visitor { return drive{s, map[string]string{}} }, true},
}

// A seat is where a visitor sits.
type seat struct {
	t      *testing.T
	user   tc.Client
	repo   tc.Repo
	branch string
}

var common struct {
	tc.Common
	users    sync.Once
	ana, bob tc.Client
}

func TestMain(m *testing.M) { common.Main(m) }

// seats returns ana on one node and bob on the other, in a new repository that keeps *.bin in LFS.
func seats(t *testing.T) (ana, bob seat) {
	t.Parallel()
	cluster := common.Cluster(t)
	common.users.Do(func() {
		common.ana = cluster.AddUser(t, "ana-lima", "default", "editor")
		common.bob = cluster.AddUser(t, "bob-berg", "default", "editor").On(1)
	})
	repo := cluster.AddRepo(t, "default", fmt.Sprint("r", common.Next()))
	common.ana.Put(repo.File(".gitattributes"), "*.bin filter=lfs diff=lfs merge=lfs -text\n").Want(t, http.StatusCreated)
	return seat{t, common.ana, repo, "main"}, seat{t, common.bob, repo, "main"}
}

// refusal returns the body of an answer that is no success.
func refusal(t *testing.T, r tc.Response) error {
	require.NoError(t, r.Err)
	if r.Status/100 == 2 {
		return nil
	}
	return fmt.Errorf("%d %s", r.Status, r.Body)
}
