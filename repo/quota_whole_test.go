package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/lfs"
)

func TestOfRacingCommitsWithLargeFilesOneIsKeptWholeAndTheOthersLeaveNothing(t *testing.T) {
	const writers, files, size = 4, 6, 1000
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
			changes = append(changes, create(fmt.Sprint(i, ".bin"), sized(size, fmt.Sprint(w, "-", i))))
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
