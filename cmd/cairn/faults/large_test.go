package faults

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

func largeContent(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it never fails
	return data
}

func (r *rig) trackBin() {
	r.users["ana"].Put(r.repo.File(".gitattributes"), "*.bin filter=lfs\n").Want(r.t, http.StatusCreated)
}

func mustVerify(t *testing.T, gitDir string) {
	t.Helper()
	report, err := repo.Verify(t.Context(), gitDir, repo.Checks{Records: tenant.VerifyRecords})
	require.NoError(t, err)
	require.Empty(t, report.Problems)
}

func TestPowerCutWhileLargeFilesArrive(t *testing.T) {
	t.Parallel()
	p := startMains(t)
	p.trackBin()
	ana, saved, pushed, parted := p.users["ana"], largeContent(1, 600_000), largeContent(2, 600_000), largeContent(3, 1_500_000)
	p.cutAt(step.changes)
	ana.Put(p.repo.File("saved.bin"), saved).Want(t, http.StatusCreated)
	object := fmt.Sprintf("/git/%s/info/lfs/objects/%x", repoFolder, sha256.Sum256(pushed))
	ana.Put(object, pushed).Want(t, http.StatusOK)
	id := ana.Post(p.repo.Path+"/uploads", testcluster.Object{"size": len(parted)}).Want(t, http.StatusCreated).Field(t, "id")
	ana.Put(p.repo.Path+"/uploads/"+id+"?offset=0", parted[:1_200_000]).Want(t, http.StatusOK)
	cuts, revived := p.end(), 0
	require.Greater(t, len(cuts), 10)
	for _, c := range cuts {
		if c.before != "the end" {
			dir := t.TempDir()
			require.NoError(t, c.image.write(dir))
			mustVerify(t, dir)
			continue
		}
		r := prepareRig(t, 1)
		require.NoError(t, c.image.write(r.nodes[0].Options.GitDir))
		r.nodes[0].start(t)
		ana := ana.Via(r.nodes[0].URL)
		ana.Put(p.repo.Path+"/uploads/"+id+"?offset=1200000", parted[1_200_000:]).Want(t, http.StatusOK)
		ana.Post(p.repo.Path+"/commits", `{"changes":[{"op":"put","path":"parted.bin","upload":"`+id+`"}]}`).Want(t, http.StatusCreated)
		for address, content := range map[string][]byte{p.repo.File("saved.bin"): saved, object: pushed, p.repo.File("parted.bin"): parted} {
			require.True(t, bytes.Equal(content, ana.Get(address).Want(t, http.StatusOK).Body), address)
		}
		revived++
	}
	require.Positive(t, revived)
}

func TestDiskFillsAtEveryStepOfALargeSave(t *testing.T) {
	t.Parallel()
	r := startRig(t, 2)
	r.trackBin()
	ana, file, old := r.users["ana"].With("If-Match", "*"), r.repo.File("a.bin"), []byte("old")
	r.users["ana"].Put(file, old).Want(t, http.StatusCreated)
	for steps := 1; ; steps++ {
		var left atomic.Int32
		left.Store(int32(steps))
		r.nodes[0].setHook(func(s step) syscall.Errno {
			if fullDisk.strikes(s) && left.Add(-1) == 0 {
				return fullDisk.errno
			}
			return 0
		})
		content := largeContent(byte(steps), 600_000)
		answer := ana.Put(file, content)
		r.nodes[0].setHook(nil)
		require.Contains(t, []int{http.StatusOK, http.StatusInsufficientStorage, http.StatusServiceUnavailable}, answer.Status, "%s", answer)
		r.mustSave(r.nodes[1], quietFile) // which settles any doubt
		got := ana.On(1).Get(file).Want(t, http.StatusOK).Body
		require.True(t, answer.Status != http.StatusOK && bytes.Equal(got, old) ||
			answer.Status != http.StatusInsufficientStorage && bytes.Equal(got, content), "step %d: %s", steps, answer)
		if old = got; left.Load() > 0 {
			require.Greater(t, steps, 20)
			break
		}
	}
	mustVerify(t, r.nodes[0].Options.GitDir)
}
