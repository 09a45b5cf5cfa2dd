package repo

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/disk"
)

func TestASettledJournalHidesNoChange(t *testing.T) {
	t.Parallel()
	writer := emptyRepo(t)
	writer.save(create("rate", "1"))
	reader := openNode(t, writer.root)
	reader.device = disk.DeviceOf(reader.root)
	settle := func() {
		require.Eventually(t, func() bool {
			r := reader.now().Repo()
			r.checking <- struct{}{}
			defer func() { <-r.checking }()
			r.settled.Store(new(r.calm)) // a busy machine may make no look quick enough
			return r.dir.device.Still(r.calm, string(r.Latest().journal))
		}, time.Minute, 10*time.Millisecond)
	}

	settle()
	require.Equal(t, "1", reader.read("", "rate"))
	writer.save(replace("rate", "2"))
	require.Equal(t, "2", reader.read("", "rate"))

	settle()
	require.NoError(t, os.Rename(writer.bare(), writer.bare()+".aside"))
	_, err := reader.Snapshot(t.Context(), loans)
	require.ErrorIs(t, err, ErrNotFound)
}
