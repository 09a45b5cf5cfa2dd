package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/fence"
	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/lfs"
)

func TestOfRacingCommitsWithLargeFilesOneIsKeptWholeAndTheOthersLeaveNothing(t *testing.T) {
	const writers, files, size = 4, 4, 300_000
	ceiling := int64(len(trackBins) + files*size + size/2)
	nodes, _ := limitedNodes(t, 2, writers, ceiling)
	for w := range writers {
		require.NoError(t, nodes[0].saveIn(numbered(w), create(lfs.AttributesName, trackBins)))
	}
	outcomes := make([]error, writers)
	var writing sync.WaitGroup
	for w := range writers {
		changes := []Change{create("a.txt", sized(size, w))}
		for i := range files - 1 {
			changes = append(changes, create(fmt.Sprint(i, ".bin"), noiseText(byte(w*files+i), size)))
		}
		writing.Go(func() { outcomes[w] = nodes[w%2].saveIn(numbered(w), changes...) })
	}
	writing.Wait()
	var saved int
	for _, err := range outcomes {
		if err == nil {
			saved++
		} else {
			require.ErrorIs(t, err, ErrOverQuota)
		}
	}
	require.Equal(t, 1, saved)
	require.EqualValues(t, len(trackBins)+files*size, nodes[0].retained())

	late := noiseText(99, size)
	r := nodes[0].now().Repo()
	c, err := r.receiveBlocks(strings.NewReader(late))
	require.NoError(t, err)
	require.ErrorIs(t, r.Keep(c), ErrOverQuota)
	require.Len(t, nodes[0].blockFiles(), files-1)
}

func TestALargeFileThatIsYetToBePaidForCanBeCopiedOutOfLFS(t *testing.T) {
	nodes, _ := limitedNodes(t, 1, 0, 1<<30)
	n, content := nodes[0], noiseText(1, 600_000)
	n.save(create(lfs.AttributesName, trackBins), create("a.bin", content), Change{Op: Copy, From: "a.bin", Path: "a.txt"})
	n.wantForm("a.bin", content, true)
	n.wantForm("a.txt", content, false)

	require.NoError(t, os.RemoveAll(filepath.Join(n.bare(), "cairn/lfs")))
	require.False(t, n.save(replace("a.bin", content)).Changed)
	n.wantForm("a.bin", content, true)
}

func TestATurnThatDiedMayHaveSpentTheAllowance(t *testing.T) {
	nodes, _ := limitedNodes(t, 2, 0, 4000)
	n := nodes[0]
	n.save(create("a", "a"))
	require.Positive(t, n.now().state.Quota.Left)
	require.NoError(t, os.WriteFile(n.now().Repo().stage.Path(), nil, 0o600))
	nodes[1].save(Change{Op: Delete, Path: "a"})
	require.Zero(t, n.now().state.Quota.Left)
}

func TestTheSameBytesCountOnceInGitAndLFS(t *testing.T) {
	const size = 300_000
	want := int64(len(trackBins) + 2*size)
	nodes, _ := limitedNodes(t, 2, 1, want)
	n, inGit, inLFS := nodes[0], noiseText(1, size), noiseText(2, size)
	n.save(create(lfs.AttributesName, trackBins), create("a.txt", inGit), create("b.bin", inLFS))
	other, err := nodes[1].Snapshot(t.Context(), numbered(0))
	require.NoError(t, err)
	require.NoError(t, other.Repo().PutLarge(pointerTo(inGit), strings.NewReader(inGit)))
	n.save(moved("a.txt", "a.bin"), moved("b.bin", "b.txt"))
	for _, name := range []string{"c.txt", "c.bin"} {
		_, err = n.try(create(name, noiseText(3, size)))
		require.ErrorIs(t, err, ErrOverQuota, name)
	}
	for _, n := range append(nodes, openNode(t, n.root)) {
		require.Equal(t, want, n.retained())
	}
	require.NoError(t, n.Delete(t.Context(), loans, "ana"))
	trash, err := n.trashIDs(loans.Tenant)
	require.NoError(t, err)
	require.NoError(t, n.Purge(t.Context(), loans.Tenant, trash[0], "ana"))
	require.EqualValues(t, size, n.retained())
}

func TestAPurgeSparesWhatWasOutsideItsFolderOrIsCurrentByStockGit(t *testing.T) {
	nodes, _ := limitedNodes(t, 1, 0, 0)
	n := nodes[0]
	n.save(create(lfs.AttributesName, trackBins), create("keep/a.bin", "one"))
	n.save(Change{Op: Copy, From: "keep", Path: "video"})
	both := n.save(Change{Op: Delete, Path: "keep"}).Commit
	n.save(Change{Op: Delete, Path: "video"})
	for _, folder := range []string{"keep", "video"} {
		old, err := n.now().OldVersions(t.Context(), Oldness{Path: folder})
		require.NoError(t, err)
		require.Empty(t, old, folder)
	}
	before := n.now()
	n.git("tag", "v1", both.String())
	purged, err := before.PurgeOldVersions(t.Context(), Oldness{})
	require.NoError(t, err)
	require.Empty(t, purged)
}

func TestAnOldVersionIsAsOldAsItsLastSaveOnAnyBranch(t *testing.T) {
	t.Parallel()
	for _, years := range [][]int{{2001, 2010}, {2010, 2001}} {
		n := emptyRepo(t)
		large, err := n.now().Repo().receiveBlocks(strings.NewReader("one"))
		require.NoError(t, err)
		require.NoError(t, n.now().Repo().Keep(large))
		pointer := large.large.Pointer().Text()
		var script strings.Builder
		for branch, year := range years { // two branches make the same changes
			commit := fmt.Sprintf("commit refs/heads/%d\ncommitter a <a@example.com> %d +0000\ndata 0\n", branch, time.Date(year, 6, 1, 0, 0, 0, 0, time.UTC).Unix())
			fmt.Fprintf(&script, "%sM 644 inline d/a.bin\ndata %d\n%s\n%[1]sD d/a.bin\n", commit, len(pointer), pointer)
		}
		cmd := gittest.Command(n.bare(), "fast-import", "--quiet")
		cmd.Stdin = strings.NewReader(script.String())
		require.NoError(t, cmd.Run())
		_, err = n.now().Repo().Survey(t.Context())
		require.NoError(t, err)

		old, err := n.now().OldVersions(t.Context(), Oldness{})
		require.NoError(t, err)
		require.Len(t, old, 1)
		require.Equal(t, 2010, old[0].Saved.Year())
	}
}

func TestADamagedRecordHoldsUpOnlyTheDomainsThatItsRepositoryMayUse(t *testing.T) {
	n, terms := sharingNode(t)
	n.save(create("a.bin", noiseText(1, 1<<20)))
	records, err := filepath.Glob(filepath.Join(n.bare(), "cairn/lfs/*/*"))
	require.NoError(t, err)
	require.NoError(t, os.Truncate(records[0], 0))
	terms.join("rival", "")
	n.repoWith(oldRepo, noiseText(2, 1<<20))
	require.NoError(t, n.EraseBlocks(t.Context(), "rival", "rival", func() error { return os.RemoveAll(filepath.Join(n.root, "rival")) }))
	require.Contains(t, n.collect().Error, "cairn verify")
	require.Len(t, n.blockFiles(), 1)
}

func TestAnImportThatHasLostItsTurnLeavesNoRepository(t *testing.T) {
	nodes, _ := limitedNodes(t, 1, 0, 4000)
	n := nodes[0]
	ledger, err := n.Ledger(t.Context(), loans.Tenant)
	require.NoError(t, err)
	arrive := func(name Name, meanwhile func()) error {
		scratch := n.scratchPath()
		gittest.Run(t, n.root, "init", "--bare", scratch)
		return ledger.repo.submit(t.Context(), arrivalOf(bill{}, func() error {
			meanwhile()
			return ledger.repo.placeFenced(scratch, name.home())
		}))
	}
	require.ErrorIs(t, arrive(numbered(0), func() {
		_, err := fence.New(filepath.Dir(filepath.Dir(ledger.repo.stage.Path()))).Enter()
		assert.NoError(t, err)
	}), ErrBusy)
	require.NoError(t, n.checkFree(numbered(0).home()))
	require.NoError(t, arrive(numbered(0), func() {}))
	require.ErrorIs(t, n.checkFree(numbered(0).home()), ErrExists)
}
