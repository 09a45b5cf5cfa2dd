package repo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/lfs"
)

// collect returns how many packs stay in quarantine, and how many were deleted.
func (n node) collect(window time.Duration) [2]int {
	quarantined, deleted, err := CollectBlocks(n.t.Context(), n.root, "", window)
	require.NoError(n.t, err)
	return [2]int{quarantined.Packs, deleted.Packs}
}

// trashWith puts a repository into the trash that has some objects, and returns what purges it.
func (n node) trashWith(contents ...string) (purge func()) {
	ctx, name := n.t.Context(), Name{loans.Tenant, "old"}
	s, err := n.Create(ctx, name)
	require.NoError(n.t, err)
	for _, content := range contents {
		require.NoError(n.t, s.Repo().PutLarge(pointerTo(content), strings.NewReader(content)))
	}
	require.NoError(n.t, n.Delete(ctx, name, "ana"))
	return func() { require.NoError(n.t, n.Purge(ctx, name.Tenant, s.ID(), "ana")) }
}

func TestCollectFreesOnlyWhatNoRepositoryNeeds(t *testing.T) {
	n, shared, own := trackingRepo(t), noiseText(1, 1<<20), noiseText(2, 1<<20)
	purge := n.trashWith(shared, own)
	n.save(create("a.bin", shared))
	require.Equal(t, [2]int{0, 0}, n.collect(0), "the trash can be restored")
	purge()
	require.Equal(t, [2]int{1, 0}, n.collect(time.Hour))
	require.Equal(t, [2]int{1, 0}, n.collect(time.Hour))
	require.Equal(t, [2]int{0, 1}, n.collect(0))
	require.Len(t, n.blockFiles(), 1)
	n.wantForm("a.bin", shared, true)

	n.save(create("b.bin", own), create("c.bin", own+"."))
	n.wantForm("c.bin", own+".", true)
}

func TestCollectSparesCopiesImportsAndLateArrivals(t *testing.T) {
	n, content := trackingRepo(t), noiseText(1, 1<<20)
	_, err := n.Create(t.Context(), Control)
	require.NoError(t, err)
	n.save(create("a.bin", content))
	at := n.bare()
	moveTo := func(path string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.Rename(at, path))
		at = path
	}
	for _, path := range []string{filepath.Join(n.root, "other", "loans.git"), n.scratchPath()} {
		moveTo(path)
		require.Equal(t, [2]int{0, 0}, n.collect(0), path)
	}
	moveTo(filepath.Join(t.TempDir(), "away"))
	require.Equal(t, [2]int{1, 0}, n.collect(time.Hour))
	moveTo(n.bare())
	n.wantForm("a.bin", content, true)
	restoredNode(t, n.backup()).wantForm("a.bin", content, true)
	require.Equal(t, [2]int{0, 0}, n.collect(0))
	require.Len(t, n.blockFiles(), 1)

	records, err := filepath.Glob(filepath.Join(n.bare(), "cairn/lfs/*/*"))
	require.NoError(t, err)
	require.NoError(t, os.Truncate(records[0], 50))
	_, _, err = CollectBlocks(t.Context(), n.root, "", 0)
	require.ErrorContains(t, err, "cairn verify")
	require.Len(t, n.blockFiles(), 1)
}

func TestUploadThatSharesCollectedBlocksIsWholeOrRefused(t *testing.T) {
	n, early, late := trackingRepo(t), noiseText(1, 1<<20), noiseText(2, 1<<20)
	purge := n.trashWith(early, late)
	first, err := n.uploaded(early).Content()
	require.NoError(t, err)
	parts := n.uploaded(late)
	second, err := parts.Content()
	require.NoError(t, err)
	purge()
	require.Equal(t, [2]int{2, 0}, n.collect(time.Hour))
	n.save(Change{Op: Put, Path: "a.bin", Content: first})
	require.Len(t, n.blockFiles(), 1)
	require.Equal(t, [2]int{0, 1}, n.collect(0))
	n.wantForm("a.bin", early, true)
	require.ErrorIs(t, n.now().Repo().Keep(second), errCollected)
	_, err = parts.Content()
	require.ErrorIs(t, err, errCollected)
	_, err = n.now().Upload("ana", parts.ID)
	require.ErrorIs(t, err, ErrNotFound)
	_, _, err = n.now().Repo().shelf().Open(pointerTo(late).OID)
	require.ErrorIs(t, err, lfs.ErrMissing)
}

func TestCollectingBesideSavesLosesNoneThatWasAnswered(t *testing.T) {
	n := trackingRepo(t)
	ctx, stop := context.WithCancel(t.Context())
	var collectors errgroup.Group
	for _, window := range []time.Duration{0, time.Hour} {
		collectors.Go(func() (err error) {
			for err == nil && ctx.Err() == nil {
				_, _, err = CollectBlocks(t.Context(), n.root, "", window)
			}
			return err
		})
	}
	saved := map[string]string{}
	for i := 0; len(saved) < 10; i++ {
		path, content := fmt.Sprint(i, ".bin"), noiseText(byte(i), 300_000)
		if _, err := n.try(create(path, content)); err == nil {
			saved[path] = content
		} else {
			require.ErrorIs(t, err, ErrConflict)
		}
	}
	stop()
	require.NoError(t, collectors.Wait())
	n.collect(0)
	for path, content := range saved {
		n.wantForm(path, content, true)
	}
}
