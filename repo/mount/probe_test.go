package mount

import (
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNodesTellAHeldLockFromOneThatDoesNotExclude(t *testing.T) {
	dir := t.TempDir()
	held, err := Ask[string](dir)
	require.NoError(t, err)
	lost, err := Ask[string](dir)
	require.NoError(t, err)
	require.NoError(t, lost.lock.Unlock()) // which is how a lock that is local to its host looks from another

	var node sync.WaitGroup
	t.Cleanup(node.Wait)
	node.Go(func() { AnswerProbes(t.Context(), dir, func() string { return "n0" }) })
	for probe, excluded := range map[*Probe[string]]bool{held: true, lost: false} {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			answers, err := probe.Answers()
			require.NoError(t, err)
			require.Equal(t, []Answer[string]{{Excluded: excluded, Node: "n0"}}, answers)
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, probe.Close())
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}
