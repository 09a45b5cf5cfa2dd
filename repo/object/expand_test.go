package object

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestALargeDeltaIsNotHeldInMemory(t *testing.T) {
	first := make([]byte, maxPatchedInMemory+1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(first) // never fails
	// Each is nearest to the one before, so git makes a chain.
	second := slices.Concat(first[9<<20:], bytes.Repeat([]byte("new"), 100), first[:9<<20-500])
	third := slices.Concat(second[:1<<20], []byte("newer"), second[1<<20+100:])
	dir := gittest.Work(t, map[string]string{"f": "small"})
	gittest.Run(t, dir, "config", "core.compression", "0")
	for _, version := range [][]byte{first, second, third} {
		gittest.Commit(t, dir, "version", map[string]string{"f": string(version)})
	}
	gittest.Run(t, dir, "repack", "-adq")
	s, spool := NewStore(filepath.Join(dir, ".git", "objects"), NewCache(1<<20)), t.TempDir()
	t.Cleanup(s.cache.Clear)
	s.cache.SpoolIn(spool)
	for _, version := range [][]byte{second, third} {
		var before, after runtime.MemStats
		got := make([]byte, len(version))
		runtime.ReadMemStats(&before)
		content, size, err := s.OpenBlob(Hash(BlobKind, version))
		require.NoError(t, err)
		require.EqualValues(t, len(version), size)
		require.NotNil(t, content.(*blobStream).patched, "git has stored it whole")
		for _, part := range [][2]int{{5 << 20, len(got)}, {0, 5 << 20}} {
			_, err = content.Seek(int64(part[0]), io.SeekStart)
			require.NoError(t, err)
			_, err = io.ReadFull(content, got[part[0]:part[1]])
			require.NoError(t, err)
		}
		runtime.ReadMemStats(&after)
		require.NoError(t, content.Close())
		require.True(t, bytes.Equal(version, got))
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(len(version)/4))
	}
	left, err := os.ReadDir(spool)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestADeltaThatIsCutShortOrOverrunsItsBaseFails(t *testing.T) {
	base := bytes.Repeat([]byte("0123456789"), 100)
	result := slices.Concat(base[:300], []byte("middle"), base[400:])
	apply := func(base, delta []byte) ([]byte, error) {
		var out bytes.Buffer
		err := patch(&out, bytes.NewReader(base), bufio.NewReader(bytes.NewReader(delta)))
		return out.Bytes(), err
	}
	delta := splice(base, result)
	got, err := apply(base, delta)
	require.NoError(t, err)
	require.Equal(t, result, got)
	for length := range delta {
		_, err = apply(base, delta[:length])
		require.Error(t, err)
	}
	_, err = apply(base[:999], delta)
	require.Error(t, err)
	_, err = apply(base, append(delta, 1, 'x'))
	require.Error(t, err)
}
