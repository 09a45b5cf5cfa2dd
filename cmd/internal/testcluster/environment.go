package testcluster

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
)

var mounts = strings.Fields(os.Getenv("CAIRN_TEST_MOUNTS"))

// Binary returns the path of the program that nodes run unless they are given another.
func Binary() (string, error) {
	if binary := os.Getenv("CAIRN_BIN"); binary != "" {
		return binary, nil
	}
	return nodeproc.Build()
}

// Main is a TestMain that removes the binaries that the tests have built.
func Main(m *testing.M) {
	defer nodeproc.RemoveBuilds()
	m.Run()
}

// Stretch lengthens a time limit if the nodes are on mounts, where the machine may be emulated.
func Stretch(limit time.Duration) time.Duration {
	if len(mounts) > 0 {
		return 6 * limit
	}
	return limit
}

// Patience is the longest wait for anything that has no promised time.
func Patience() time.Duration { return Stretch(time.Minute) }

// Within repeats a check until it passes, and fails the test if that takes longer than Stretch(limit).
func Within(t testing.TB, limit time.Duration, check func(t *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, Stretch(limit), Stretch(25*time.Millisecond))
}
