package disk

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func awaitCalm(t *testing.T, d Device, dir string) (calm Calm) {
	t.Helper()
	require.Eventually(t, func() bool {
		calm, _ = d.Since(Calm{}, dir)
		return calm != Calm{}
	}, time.Minute, 5*time.Millisecond)
	_, unchanged := d.Since(calm, dir)
	require.True(t, unchanged)
	return calm
}

func TestEveryChangeOfNamesEndsACalm(t *testing.T) {
	for name, change := range map[string]func(dir, outside string) error{
		"rename into": func(dir, outside string) error { return Rename(outside, dir+"/2") },
		"link":        func(dir, outside string) error { return Link(outside, dir+"/2") },
		"remove":      func(dir, _ string) error { return Remove(dir + "/1") },
		"move away":   func(dir, _ string) error { return Rename(dir, dir+"-moved") },
		"a copy that puts the time back": func(dir, outside string) error {
			before, err := os.Stat(dir)
			if err == nil {
				err = Link(outside, dir+"/2")
			}
			if err != nil {
				return err
			}
			return os.Chtimes(dir, before.ModTime(), before.ModTime())
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			d, dir, outside := DeviceOf(root), filepath.Join(root, "journal"), filepath.Join(root, "outside")
			require.NoError(t, MkdirScratch(dir))
			require.NoError(t, os.WriteFile(dir+"/1", nil, FileMode))
			require.NoError(t, os.WriteFile(outside, nil, FileMode))
			calm := awaitCalm(t, d, dir)
			require.NoError(t, change(dir, outside))
			_, unchanged := d.Since(calm, dir)
			require.False(t, unchanged)
		})
	}
}

func TestChangesWithinOneTickAreNotMissed(t *testing.T) {
	dir := t.TempDir()
	d := DeviceOf(dir)
	var calm Calm
	for range 500 {
		require.NoError(t, MkdirScratch(filepath.Join(dir, UniqueName())))
		var unchanged bool
		calm, unchanged = d.Since(calm, dir)
		require.False(t, unchanged)
	}
}

func TestOnlyTheLocalDeviceIsEverCalm(t *testing.T) {
	dir := t.TempDir()
	calm := awaitCalm(t, DeviceOf(dir), dir)
	for _, other := range []Device{0, DeviceOf(dir) + 1} {
		now, unchanged := other.Since(calm, dir)
		require.False(t, unchanged)
		require.Zero(t, now)
	}
}
