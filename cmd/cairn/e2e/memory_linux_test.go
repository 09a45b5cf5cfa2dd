package e2e

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestTransfersAreNotHeldInMemory(t *testing.T) {
	const size = 128 << 20
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	s.transfer(size)
	for _, node := range s.cluster.Nodes {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", node.PID()))
		require.NoError(t, err)
		peakKiB, err := strconv.Atoi(find(t, `VmHWM:\s*(\d+) kB`, string(status)))
		require.NoError(t, err)
		require.Less(t, peakKiB<<10, size)
	}
}
