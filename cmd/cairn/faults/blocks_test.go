package faults

import (
	"bytes"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const receipts = testcluster.API + "/blocks/receipts"

// spare leaves a pack that no repository needs, for each content.
func (r *rig) spare(contents ...[]byte) {
	admin, old := r.cluster.Admin, r.cluster.AddRepo(r.t, r.repo.Tenant, "old")
	admin.Put(old.File(".gitattributes"), "*.bin filter=lfs\n").Want(r.t, http.StatusCreated)
	for i, content := range contents {
		admin.Put(old.File(strings.Repeat("a", i+1)+".bin"), content).Want(r.t, http.StatusCreated)
	}
	id := admin.Get(old.Path).Field(r.t, "id")
	admin.Delete(old.Path).Want(r.t, http.StatusNoContent)
	admin.Delete(testcluster.API+"/tenants/"+r.repo.Tenant+"/trash/"+id).Want(r.t, http.StatusNoContent)
}

func packsIn(t *testing.T, gitDir, folder string) []string {
	paths, err := filepath.Glob(filepath.Join(gitDir, ".cairn/blocks/*", folder, "*/*"))
	require.NoError(t, err)
	return paths
}

func TestPowerCutWhileBlocksAreCollectedBesideAnUpload(t *testing.T) {
	t.Parallel()
	p := startMains(t)
	p.trackBin()
	admin, ana, wanted := p.cluster.Admin, p.users["ana"], largeContent(1, 300_000)
	p.spare(wanted, largeContent(2, 300_000))
	supervise, moving, saved := p.nodes[0].hook, make(chan struct{}), make(chan struct{})
	var held atomic.Bool
	p.nodes[0].setHook(func(s step) syscall.Errno {
		if strings.Contains(s.to, "/quarantine/") && held.CompareAndSwap(false, true) { // both marks are behind it
			close(moving)
			<-saved
		}
		return supervise(s)
	})
	collected := make(chan testcluster.Response)
	go func() { collected <- admin.Post(receipts, `{"window":0}`) }()
	<-moving
	answer := ana.Put(p.repo.File("a.bin"), wanted)
	p.cutAt(func(s step) bool { return s.changes() && strings.Contains(s.path, "/blocks/") })
	close(saved)
	answer.Want(t, http.StatusCreated)
	id := (<-collected).Want(t, http.StatusCreated).Field(t, "id")
	var purged struct{ Restored, Deleted struct{ Packs int } }
	admin.Post(receipts+"/"+id+"/purge", nil).Want(t, http.StatusOK).JSON(t, &purged)
	require.Equal(t, []int{1, 1}, []int{purged.Restored.Packs, purged.Deleted.Packs})
	require.True(t, bytes.Equal(wanted, ana.Get(p.repo.File("a.bin")).Want(t, http.StatusOK).Body))
	cuts := p.end()
	require.Greater(t, len(cuts), 4)
	for _, c := range cuts {
		dir := t.TempDir()
		require.NoError(t, c.image.write(dir))
		mustVerify(t, dir)
	}
}

func TestAnotherNodeEndsTheCollectionOfOneThatDied(t *testing.T) {
	t.Parallel()
	r := startRig(t, 2)
	r.spare(largeContent(1, 300_000), largeContent(2, 300_000))
	admin, gitDir := r.cluster.Admin.On(1), r.nodes[1].Options.GitDir
	var moves atomic.Int32
	r.nodes[0].setHook(func(s step) syscall.Errno {
		if s.op == "rename" && strings.Contains(s.to, "/quarantine/") && moves.Add(1) == 2 {
			r.nodes[0].kill()
		}
		return 0
	})
	require.Error(t, r.cluster.Admin.Post(receipts, `{"window":0}`).Err)
	require.Len(t, packsIn(t, gitDir, "packs"), 1)
	id := admin.Get(receipts).Column(t, "receipts", "id")[0]
	testcluster.Within(t, time.Minute, func(t *assert.CollectT) { assert.Contains(t, admin.Get(receipts+"/"+id).Text(), "The node stopped") })

	r.nodes[1].setHook(func(s step) syscall.Errno { // the disk is full until a pack has gone
		if fullDisk.strikes(s) && len(packsIn(t, gitDir, "quarantine")) > 0 {
			return fullDisk.errno
		}
		return 0
	})
	var purged struct{ Deleted struct{ Packs int } }
	admin.Post(receipts+"/"+id+"/purge", nil).Want(t, http.StatusOK).JSON(t, &purged)
	require.Equal(t, 1, purged.Deleted.Packs)
	r.nodes[1].setHook(nil)
	admin.Post(receipts+"/"+admin.Post(receipts, `{"window":0}`).Field(t, "id")+"/purge", nil).Want(t, http.StatusOK)
	require.Empty(t, packsIn(t, gitDir, "*"))
	mustVerify(t, gitDir)
}
