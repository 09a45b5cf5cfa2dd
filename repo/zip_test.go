package repo

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFilesOfEverySizeAndStoredFormComeBackFromAZip(t *testing.T) {
	t.Parallel()
	n, random := emptyRepo(t), rand.NewChaCha8([32]byte{byte(testSeed(t))})
	files := map[string][]byte{}
	for _, size := range []int{0, 1, 399, 1025, 70_000, 1 << 20, 1<<20 + 1, 3 << 19} {
		noise := make([]byte, size)
		_, _ = random.Read(noise)
		files[fmt.Sprint("noise/", size)] = noise
		files[fmt.Sprint("text/", size)] = []byte(strings.Repeat("rate 4\n", size/7+1)[:size])
	}
	bundle, err := n.unzip(func(archive *zip.Writer) {
		for name, content := range files {
			w, err := archive.Create(name)
			require.NoError(t, err)
			_, err = w.Write(content)
			require.NoError(t, err)
		}
	})
	require.NoError(t, err)
	n.save(bundle.Changes()...)
	n.git("fsck", "--strict")

	for _, form := range []string{"as saved", "with git's deltas"} {
		view, err := openNode(t, n.root).now().At("")
		require.NoError(t, err)
		write, err := view.Zip("", nil)
		require.NoError(t, err)
		var out bytes.Buffer
		require.NoError(t, write(&out))
		archive, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
		require.NoError(t, err)
		for name, want := range files {
			f, err := archive.Open(name)
			require.NoError(t, err)
			got, err := io.ReadAll(f)
			require.NoError(t, err, "%s %s", name, form)
			require.True(t, bytes.Equal(want, got), "%s %s", name, form)
		}
		n.git("repack", "-adq", "--pack-kept-objects", "--window=2")
	}
}

func TestAZipBearsTheTimeOfItsCommit(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(Change{Op: Put, Path: "a", Content: Bytes([]byte("a"))})
	signed := "A <a@example.com> 1500000000 +0200"
	old := filepath.Join(t.TempDir(), "commit")
	text := fmt.Sprintf("tree %s\nauthor %s\ncommitter %s\n\nOld\n", strings.TrimSpace(n.git("rev-parse", "main^{tree}")), signed, signed)
	require.NoError(t, os.WriteFile(old, []byte(text), 0o600))
	n.git("branch", "old", strings.TrimSpace(n.git("hash-object", "-t", "commit", "-w", old)))
	_, err := n.now().Repo().Survey(t.Context())
	require.NoError(t, err)

	view, err := n.now().At("old")
	require.NoError(t, err)
	write, err := view.Zip("", nil)
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, write(&out))
	archive, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	require.EqualValues(t, 1500000000, archive.File[0].Modified.Unix())
}

func TestARefusedZipLeavesNoScratchFile(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	bundle, err := n.unzip(func(archive *zip.Writer) {
		for _, name := range []string{"first", "../outside", "third", "fourth"} {
			w, err := archive.Create(name)
			require.NoError(t, err)
			_, err = w.Write(make([]byte, 1<<20+1))
			require.NoError(t, err)
		}
	})
	require.ErrorIs(t, err, ErrInvalid)
	bundle.Close()
	left, err := os.ReadDir(n.ScratchDir())
	require.NoError(t, err)
	require.Empty(t, left)
}
