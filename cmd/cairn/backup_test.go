package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

// cairn runs the program with no git and no settings but those given, and wants an exit status.
func cairn(t *testing.T, status int, args ...string) string {
	t.Helper()
	binary, err := testcluster.Binary()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	out, err := cmd.CombinedOutput()
	require.Equal(t, status, cmd.ProcessState.ExitCode(), "%v\n%s", err, out)
	return string(out)
}

func TestANodeCarriesOnFromABackupMadeUnderLoad(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	ana, bob, r := c.AddUser(t, "ana", "default", "editor"), c.AddUser(t, "bob", "default", "editor"), c.AddRepo(t, "default", "loans")
	ana.Put(r.File("held"), "ana's").Want(t, http.StatusCreated)
	ana.Put(r.At("locks", "held"), nil).Want(t, http.StatusOK)
	c.Admin.Delete(c.AddRepo(t, "default", "old").Path).Want(t, http.StatusNoContent)
	original := ana.Get(r.Path)

	var saved [4]atomic.Int64
	var stop atomic.Bool
	var editors sync.WaitGroup
	defer editors.Wait()
	defer stop.Store(true)
	for i := range saved {
		editors.Go(func() {
			for !stop.Load() {
				name := fmt.Sprint(i, "/", saved[i].Load())
				if response := ana.On(i).Put(r.File(name), name); !assert.Equal(t, http.StatusCreated, response.Status, "%s", response) {
					return
				}
				saved[i].Add(1)
			}
		})
	}
	require.Eventually(t, func() bool { return saved[0].Load() >= 40 }, testcluster.Patience(), 10*time.Millisecond)
	var acknowledged [len(saved)]int64
	for i := range saved {
		acknowledged[i] = saved[i].Load()
	}
	backup := filepath.Join(t.TempDir(), "backup")
	require.Contains(t, cairn(t, 0, "backup", backup, "--git-dir", c.Nodes[1].Options.GitDir), "3 repositories")
	require.Contains(t, cairn(t, 0, "verify", "--git-dir", c.Path()), "Nothing is damaged.")
	require.Contains(t, cairn(t, 1, "restore", backup, "--git-dir", c.Path()), "in use")
	stop.Store(true)

	require.Contains(t, cairn(t, 0, "verify", backup), "Nothing is damaged.")
	next := testcluster.New(t, testcluster.Options{Nodes: 1})
	require.Contains(t, cairn(t, 0, "restore", backup, "--git-dir", next.Path()), "Nothing is damaged.")
	require.NoError(t, next.StartAll())
	ana, bob = ana.Via(next.Nodes[0].URL), bob.Via(next.Nodes[0].URL)
	for i, n := range acknowledged {
		for j := range n {
			name := fmt.Sprint(i, "/", j)
			require.Equal(t, name, ana.Get(r.File(name)).Want(t, http.StatusOK).Text())
		}
	}
	require.Equal(t, original.Field(t, "id"), ana.Get(r.Path).Field(t, "id"))
	ana.Get(r.Path+"/events?after=1&epoch="+original.Field(t, "epoch")).Want(t, http.StatusGone)
	require.Equal(t, "held", ana.Events(t, r.Path+"/events?after=1").Next(t).Path)
	bob.With("If-Match", "*").Put(r.File("held"), "bob's").Want(t, http.StatusLocked)
	bob.Put(r.File("after"), "the restore").Want(t, http.StatusCreated)
	require.Equal(t, []string{"old"}, next.Admin.Get(testcluster.API+"/tenants/default/trash").Column(t, "repos", "name"))
	gittest.Fsck(t, next.Repo("default", "loans").Dir)
	gittest.Fsck(t, next.Path(".cairn", "control.git"))
}

func TestVerifyNamesBadRecordsAndLostFiles(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	r := c.AddRepo(t, "default", "loans")
	c.Admin.Put(r.File("rates"), "4").Want(t, http.StatusCreated)
	require.NoError(t, c.Nodes[0].Stop())
	work := t.TempDir()
	gittest.Run(t, work, "clone", "-q", c.Path(".cairn", "control.git"), ".")
	for _, bad := range []struct{ path, record, want string }{
		{"tenants/02/acme", `{"id":"1","name":"acme","members":{"ghost":"admin"}}`, `tenants/02/acme has the member "ghost", who is no user`},
		{"tenants/02/acme", `{"name":"acme"}`, `tenants/02/acme holds the tenant "acme" with the id ""`},
		{"users/24/ana", `{"name":"bob"}`, `users/24/ana holds the user "bob"`},
		{"users/24/ana", `{"name":`, `control record users/24/ana`},
	} {
		gittest.Commit(t, work, "edit by hand", map[string]string{bad.path: bad.record})
		gittest.Run(t, work, "push", "-q")
		require.Regexp(t, `damaged  \.cairn/control\.git: .*`+bad.want, cairn(t, 1, "verify", "--git-dir", c.Path()))
	}

	require.NoError(t, os.RemoveAll(filepath.Join(r.Dir, "objects", "pack")))
	out := cairn(t, 1, "verify", "--git-dir", c.Path())
	require.Regexp(t, `damaged  default/loans\.git/refs/heads/main: .* is missing\n +Copy the repository's packs from a backup`, out)
	require.Contains(t, out, "has 2 problems")
}
